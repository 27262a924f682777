"""Does a prediction improve a small pilot? `python perf/blending.py DATA_FOLDER`"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from mcqlab import Settings, analyze, predict, read_bank, read_responses, train
from mcqlab.core.items import Bank, Item, Option
from mcqlab.core.responses import Responses
from mcqlab.measure.analysis.observed import with_observations
from mcqlab.measure.blending import estimate_difficulties
from mcqlab.ml.difficulty import ItemPrediction, Predictions
from mcqlab.ml.difficulty.checkpoint import shipped_checkpoint

KNOWN, PILOTED = 150, 30


def compare(bank: Bank, pilot: Responses, predictions: Predictions, truth: pd.Series) -> pd.DataFrame:
    """Each piloted item's error by each method, as the product works them out."""
    blended, shrunk = (
        estimate_difficulties(bank, bank, [pilot], given).items.set_index("item_id").loc[truth.index]
        for given in (predictions, None)
    )
    errors = {
        "responses alone": shrunk["observed"],
        "shrunk to the mean": shrunk["estimate"],
        "blended": blended["estimate"],
    }
    covered = truth.between(blended["estimate_low"], blended["estimate_high"])
    return pd.DataFrame(errors).sub(truth, axis=0).assign(coverage=covered)


def simulate(seed: int, people: int, skill: float) -> pd.DataFrame:
    """A 2PL bank, held-out predictions with an R² of `skill`, and a pilot of new items on an unusual group."""
    rng = np.random.default_rng(seed)
    count = KNOWN + PILOTED
    predicted = rng.normal(0, (skill or 0.1) ** 0.5, count)
    a, b = rng.lognormal(0, 0.3, count), predicted * bool(skill) + rng.normal(0, (1 - skill) ** 0.5, count)
    options = (Option("A", "right", is_key=True), Option("B", "wrong"))
    items = [Item(f"Q{n}", f"Item {n}", options) for n in range(count)]
    bank = Bank(
        tuple(
            replace(item, difficulty=b[n], discrimination=a[n]) if n < KNOWN else item for n, item in enumerate(items)
        )
    )
    made = {
        item.item_id: ItemPrediction("estimates", value, value - 1, value + 1, None, None, None, None, True, 0, (), ())
        for item, value in zip(items, predicted, strict=True)
    }
    # The model claims skill either way, so the check on this bank is what must catch a useless one.
    predictions = Predictions(bank, replace(shipped_checkpoint().facts, shipped=False, target="b"), made, "")
    theta = rng.normal(rng.normal(0, 0.5), 1, (people, 1))
    ids = [item.item_id for item in items[KNOWN:]]
    scores = pd.DataFrame(rng.random((people, PILOTED)) < expit(a[KNOWN:] * (theta - b[KNOWN:])), columns=ids)
    return compare(bank, read_responses(scores.astype(int)), predictions, pd.Series(b[KNOWN:], ids))


def physics(data: Path, seed: int, people: int) -> pd.DataFrame:
    """A third of the items are new. A few people take the test; the others calibrate the rest, and judge."""
    bank, rng = read_bank(data / "banks" / "physics_annotated.csv"), np.random.default_rng(seed)
    answers = pd.read_csv(data / "responses" / "physics_long.csv", dtype=str, keep_default_na=False)
    is_pilot = answers["student_id"].isin(rng.permutation(answers["student_id"].unique())[:people])
    judged = with_observations(bank, analyze(read_responses(answers[~is_pilot], bank=bank), "rasch"))
    piloted = set(rng.permutation(list(bank.by_id))[: len(bank) // 3])

    def unknown(item: Item) -> Item:
        return Item(item.item_id, item.stem, tuple(replace(option, count=None) for option in item.options))

    known = Bank(tuple(unknown(item) if item.item_id in piloted else item for item in judged))
    truth = pd.Series(
        {item.item_id: item.difficulty for item in judged if item.item_id in piloted}, dtype=float
    ).dropna()
    predictions = predict(known, train(known, Settings(target="b", use_rationales=False)))
    return compare(known, read_responses(answers[is_pilot], bank=bank), predictions, truth)


def summarise(errors: list[pd.DataFrame]) -> pd.Series:
    table = pd.concat(errors)
    return pd.concat([(table.drop(columns="coverage") ** 2).mean() ** 0.5, table[["coverage"]].mean()])


if __name__ == "__main__":
    rows = {
        (f"simulated, R² {skill}", people): summarise([simulate(seed, people, skill) for seed in range(40)])
        for skill in (0.7, 0.3, 0.0)
        for people in (10, 25, 50, 200)
    }
    rows |= {
        ("physics", people): summarise([physics(Path(sys.argv[1]), seed, people) for seed in range(20)])
        for people in (10, 25)
    }
    print(pd.DataFrame(rows).T.round(3).to_string())
