"""Small items, files and simulated banks for the tests."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from mcqlab.core.items import LETTERS, Bank, Item, Option
from mcqlab.formats.tables import Upload
from mcqlab.ml.indra import LEVELS

HEADER = ["item_id", "stem", "option_a", "option_b", "option_c", "option_d", "key"]
WORDS = (
    "river market atom voter angle prism enzyme treaty orbit ratio fossil tariff magnet poem glacier circuit".split()
)


def csv_file(rows, separator=",", encoding="utf-8", name="bank.csv"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return Upload(name, text.getvalue().encode(encoding))


def read_text(source):
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def item(stem="Which is it?", options=("one", "two", "three", "four"), key="A", item_id="Q1", **fields):
    per_option = {name: fields.pop(f"{name}s") for name in ("count", "share", "estimate") if f"{name}s" in fields}
    made = tuple(
        Option(LETTERS[n], text, LETTERS[n] in key, **{name: values[n] for name, values in per_option.items()})
        for n, text in enumerate(options)
    )
    return Item(item_id, stem, made, **fields)


def bank_of(*items):
    return Bank(tuple(items))


def simulated_bank(size, seed=0, noise=0.3):
    """Nonsense text, with true shares and estimates of them that are off by `noise` logits."""
    rng = np.random.default_rng(seed)
    items = []
    for number in range(size):
        key = rng.integers(4)
        logits = rng.normal(0, 0.5, 4) + (np.arange(4) == key) * rng.normal(1.3, 1.0)
        made = item(
            f"{' '.join(rng.choice(WORDS, 4))} {number}?",
            rng.choice(WORDS, 4, replace=False).tolist(),
            LETTERS[key],
            f"S{number:03}",
            shares=softmax(logits).tolist(),
            estimates=softmax(logits + rng.normal(0, noise, 4)).tolist(),
        )
        items.append(replace(made, options=tuple(replace(o, rationale=f"as {o.text}") for o in made.options)))
    return Bank(tuple(items), "simulated")


def levelled_bank(size):
    """The levels go round in turn, so the text says nothing of them."""
    return bank_of(*(replace(one, level=LEVELS[n % 3]) for n, one in enumerate(simulated_bank(size))))


def without(one, *names):
    """The item with the named fields of its options emptied."""
    empty = {name: "" if name == "rationale" else None for name in names}
    return replace(one, options=tuple(replace(option, **empty) for option in one.options))


def changed(bank, change):
    return Bank(tuple(change(one) for one in bank), bank.name)


def as_upload(bank, name="bank.csv"):
    return Upload(name, bank.to_frame().to_csv(index=False).encode())
