"""Simulated responses with known truth."""

import numpy as np
import pandas as pd

from mcqlab.measure.irt import probability


def true_items(rng, count, model="2pl"):
    return pd.DataFrame(
        {
            "item_id": [f"I{number}" for number in range(1, count + 1)],
            "a": np.ones(count) if model == "rasch" else rng.lognormal(0.1, 0.3, count),
            "b": rng.normal(0, 1, count).clip(-2.5, 2.5),
            "c": rng.uniform(0.1, 0.25, count) if model == "3pl" else np.zeros(count),
        }
    )


def answer(rng, items, theta, filled=1.0):
    """People x items scores, with NaN for what was not shown."""
    p = probability(items, theta).T
    scores = (rng.random(p.shape) < p).astype(float)
    if filled < 1:
        scores[rng.random(p.shape) >= filled] = np.nan
    return pd.DataFrame(scores, columns=items["item_id"].tolist())


def simulate(people, count, model="2pl", seed=0, filled=1.0, mean=0.0, sd=1.0):
    # The legacy generator's stream is frozen, so figures recorded from other programs stay valid.
    rng = np.random.RandomState(seed)
    items, theta = true_items(rng, count, model), rng.normal(mean, sd, people)
    return answer(rng, items, theta, filled), items, theta


def as_letters(scores, seed=0):
    """A for a right answer, and B, C or D at random for a wrong one."""
    wrong = np.random.default_rng(seed).choice(list("BCD"), scores.shape)
    return pd.DataFrame(np.where(scores == 1, "A", np.where(scores == 0, wrong, "")), columns=scores.columns)
