"""A small bank, and simulated sittings of it with known truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
from builders import WORDS, as_upload, bank_of, item
from scipy.special import expit

from mcqlab import add_bank
from mcqlab.formats.tables import Upload, csv_bytes
from mcqlab.workflows.scale import get_scale

COUNT = 30
TRUE_B = pd.Series(np.random.default_rng(0).permutation(np.linspace(-1.5, 1.5, COUNT)), [f"Q{n}" for n in range(COUNT)])
BANK = bank_of(
    *(
        item(f"What of {WORDS[n % 16]} number {n}?", [f"{word} {n}" for word in WORDS[:4]], "ABCD"[n % 4], name)
        for n, name in enumerate(TRUE_B.index)
    )
)


def sitting(ids=range(COUNT), people=80, seed=0, mean=0.0, shifts=None, keys=None, bank=BANK, guessing=0.0):
    """Letters. `shifts` moves some items' difficulties, and `keys` names options that are right whatever is keyed."""
    rng = np.random.default_rng(seed)
    theta = rng.normal(mean, 1, people)
    table = {"student_id": [f"s{seed}-{n}" for n in range(people)]}
    for name in (f"Q{n}" for n in ids):
        key = (keys or {}).get(name) or bank[name].key_letters[0]
        knows = expit(1.3 * (theta - TRUE_B[name] - (shifts or {}).get(name, 0)))
        is_right = rng.random(people) < guessing + (1 - guessing) * knows
        table[name] = np.where(is_right, key, rng.choice([letter for letter in "ABCD" if letter != key], people))
    return pd.DataFrame(table)


def as_file(table, name="sitting.csv"):
    return Upload(name, csv_bytes(table))


def edited(bank, item_id, *, stem=None, options=None, key=None):
    old = bank[item_id]
    new = item(stem or old.stem, options or list(old.option_texts.values()), key or old.key, item_id)
    return bank.with_items(replace(old, stem=new.stem, options=new.options) if one is old else one for one in bank)


def upload(project, bank=BANK, **choices):
    """The plan's changes, as each item's kind."""
    return {change.item_id: change.kind for change in add_bank(project, as_upload(bank), **choices).plan.changes}


def scores(project):
    """Each administration's points and possible points, or None where it has no key yet."""
    return {
        number: each.analysis and each.analysis.persons[["score", "items_shown"]].to_numpy().tolist()
        for number, each in get_scale(project).administrations.items()
    }
