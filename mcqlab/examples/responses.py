"""Simulated responses to the example bank, with a miskey and a DIF item to find."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mcqlab.core.items import Bank
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.formats.banks import read_bank
from mcqlab.formats.tables import csv_bytes

# The example bank keys the mode of M11's scores; the median is option C.
MISKEYED, TRUE_KEY = "M11", "C"
DIF_ITEM = "S07"
UNPILOTED = ("M01", "M13", "M18", "M19", "M20", "S03", "S14", "S20")


def example_responses_csv() -> bytes:
    return csv_bytes(simulate_example(read_bank(EXAMPLE_BANK)))


def simulate_example(bank: Bank, people: int = 600, seed: int = 0) -> pd.DataFrame:
    """2PL answers whose difficulties follow the items' estimates, with noise."""
    rng = np.random.default_rng(seed)
    theta, is_focal = rng.normal(size=people), rng.random(people) < 0.4
    table = {
        "student_id": [f"sim{n:04}" for n in range(1, people + 1)],
        "group": np.where(is_focal, "focal", "reference"),
    }
    for item in (item for item in bank if item.item_id not in UNPILOTED):
        key = TRUE_KEY if item.item_id == MISKEYED else item.key
        shares = pd.Series({option.letter: option.estimate for option in item.options})
        difficulty = -1.2 * logit(shares.pop(key)) + rng.normal(0, 0.4) + 0.7 * is_focal * (item.item_id == DIF_ITEM)
        is_right = rng.random(people) < expit(rng.lognormal(0.15, 0.2) * (theta - difficulty))
        answers = np.where(is_right, key, rng.choice(shares.index, people, p=shares / shares.sum()))
        table[item.item_id] = np.where(rng.random(people) < 0.005, "", answers)
    return pd.DataFrame(table)
