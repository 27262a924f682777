"""Small items, files and simulated banks for the tests."""

import csv
import io
from dataclasses import dataclass, replace
from dataclasses import fields as fields_of

import numpy as np
import pandas as pd
from scipy.special import softmax

from mcqlab.core.items import LETTERS, Bank, Item, Option
from mcqlab.core.statistics import NO_STATISTICS, Statistics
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


@dataclass(frozen=True)
class _ItemWithStatistics(Item):
    statistics: Statistics = NO_STATISTICS


def item(stem="Which is it?", options=("one", "two", "three", "four"), key="A", item_id="Q1", estimates=(), **fields):
    """Any statistics among the fields ride along, for `bank_of` to put beside the item."""
    figures = {name: fields.pop(name) for name in vars(NO_STATISTICS) if name in fields}
    figures |= {name: tuple(figures[name]) for name in ("counts", "shares") if name in figures}
    shares = estimates or [None] * len(options)
    made = tuple(Option(LETTERS[n], text, LETTERS[n] in key, "", shares[n]) for n, text in enumerate(options))
    return _ItemWithStatistics(item_id, stem, made, **fields, statistics=Statistics(**figures))


def bank_of(*parts, name="bank"):
    """From items and whole banks."""
    items, statistics = [], {}
    for part in parts:
        if isinstance(part, Bank):
            items, statistics = [*items, *part], statistics | dict(part.statistics)
            continue
        items.append(Item(*(getattr(part, field.name) for field in fields_of(Item))))
        if (own := getattr(part, "statistics", NO_STATISTICS)) != NO_STATISTICS:
            statistics[part.item_id] = own
    return Bank(tuple(items), name, statistics)


def with_statistics(bank, statistics):
    """`statistics` gives the fields of an item's new ones, or None to keep its old ones."""
    new = {one.item_id: Statistics(**fields) for one in bank if (fields := statistics(one)) is not None}
    return replace(bank, statistics={**bank.statistics, **new})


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
    return bank_of(*items, name="simulated")


def levelled_bank(size):
    """The levels go round in turn, so the text says nothing of them."""
    bank = simulated_bank(size)
    return bank.with_items(replace(one, level=LEVELS[n % 3]) for n, one in enumerate(bank))


def without(one, *names):
    """The item with the named fields of its options emptied."""
    empty = {name: "" if name == "rationale" else None for name in names}
    return replace(one, options=tuple(replace(option, **empty) for option in one.options))


def changed(bank, change):
    return bank.with_items(map(change, bank))


def as_upload(bank, name="bank.csv"):
    return Upload(name, bank.to_frame().to_csv(index=False).encode())
