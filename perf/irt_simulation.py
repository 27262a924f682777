"""Flags and 95% intervals against known truth: `python perf/irt_simulation.py`.

Each run has 500 simulated people in two groups half a logit apart, and 30 2PL items, of which two are miskeyed.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from mcqlab import analyze, flag, read_responses

PEOPLE, ITEMS, MISKEYED = 500, 30, 2


def sample(rng: np.random.Generator, a: np.ndarray, b: np.ndarray, people: int) -> tuple[np.ndarray, ...]:
    group = rng.random(people) < 0.5
    theta = rng.normal(0.5 * group - 0.25, (1 - 0.25**2) ** 0.5)
    return rng.random((people, ITEMS)) < expit(a * (theta[:, None] - b)), group, theta


def one_run(seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    a, b = rng.lognormal(0.1, 0.3, ITEMS), rng.normal(size=ITEMS).clip(-2.5, 2.5)
    right, group, theta = sample(rng, a, b, PEOPLE)
    ids = [f"Q{number}" for number in range(ITEMS)]
    answers = pd.DataFrame(np.where(right, "A", rng.choice(list("BCD"), right.shape)), columns=ids)
    responses = read_responses(answers.assign(group=group), dict.fromkeys(ids, "A"))
    flags = flag(analysis=analyze(responses.with_keys(dict.fromkeys(ids[:MISKEYED], "B")), group="group"))
    miskeys, difs = (set(flags["item_id"][flags["rule"] == rule]) for rule in ("miskey", "dif"))
    sound = analyze(responses)
    items, everyone = sound.items, sample(rng, a, b, 50_000)[0]
    true_r = [
        np.corrcoef(column, rest)[0, 1] for column, rest in zip(everyone.T, everyone.sum(1) - everyone.T, strict=True)
    ]
    return {
        "miskeys found": len(miskeys & set(ids[:MISKEYED])) / MISKEYED,
        "sound items flagged": len((miskeys | difs) - set(ids[:MISKEYED])) / (ITEMS - MISKEYED),
        "coverage of p": pd.Series(everyone.mean(0)).between(items["p_low"], items["p_high"]).mean(),
        "coverage of item-rest r": pd.Series(true_r).between(items["item_rest_low"], items["item_rest_high"]).mean(),
        "coverage of a": ((items["a"] - a).abs() < 1.96 * items["se_a"]).mean(),
        "coverage of b": ((items["b"] - b).abs() < 1.96 * items["se_b"]).mean(),
        "coverage of θ": ((sound.persons["theta"] - theta).abs() < 1.96 * sound.persons["se"]).mean(),
    }


def run(runs: int) -> pd.Series:
    return pd.DataFrame(map(one_run, range(runs))).mean()


if __name__ == "__main__":
    print(run(100).round(4).to_string())
