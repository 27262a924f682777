"""Does a prediction improve a small pilot? `python perf/blending.py DATA_FOLDER`"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from mcqlab import Settings, analyze, predict, read_bank, read_responses, train
from mcqlab.core.administration import Administration, AnalysisSettings
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank, Item, Option
from mcqlab.core.responses import Responses
from mcqlab.core.statistics import Statistics
from mcqlab.measure.blending import Difficulties, combine_difficulties
from mcqlab.measure.linking import build_scale
from mcqlab.ml.difficulty import ItemPrediction, Predictions
from mcqlab.ml.difficulty.checkpoint import shipped_checkpoint
from mcqlab.workflows.analyses import run_analysis

KNOWN, PILOTED = 150, 30


def difficulties(bank: Bank, pilot: Responses, predictions: Predictions | None) -> Difficulties:
    """As the product works them out, on the scale of the bank's own parameters."""
    history = BankHistory.of(bank)
    analysed = run_analysis(Administration.of(pilot, history, AnalysisSettings()))
    scale = build_scale([analysed], history.imported_parameters)
    return combine_difficulties(history.variants, scale, predictions, bank.statistics)


def compare(bank: Bank, pilot: Responses, predictions: Predictions, truth: pd.Series) -> pd.DataFrame:
    blended, alone = (
        difficulties(bank, pilot, given).items.set_index("item_id").loc[truth.index] for given in (predictions, None)
    )
    covered = truth.between(blended["difficulty_low"], blended["difficulty_high"]).where(blended["difficulty"].notna())
    errors = pd.DataFrame({"responses alone": alone["difficulty"], "blended": blended["difficulty"]}).sub(truth, axis=0)
    return errors.assign(coverage=covered.astype(float), **{"withheld alone": alone["difficulty"].isna()})


def simulate(seed: int, people: int, skill: float, common: int = 10) -> pd.DataFrame:
    """A 2PL bank, held-out predictions with an R² of `skill`, and a pilot of new items on an unusual group."""
    rng = np.random.default_rng(seed)
    count = KNOWN + PILOTED
    predicted = rng.normal(0, (skill or 0.1) ** 0.5, count)
    a, b = rng.lognormal(0, 0.3, count), predicted * bool(skill) + rng.normal(0, (1 - skill) ** 0.5, count)
    options = (Option("A", "right", is_key=True), Option("B", "wrong"))
    ids = [f"Q{n}" for n in range(count)]
    known = {ids[n]: Statistics(difficulty=b[n], discrimination=a[n]) for n in range(KNOWN)}
    bank = Bank(tuple(Item(name, f"Item {name}", options) for name in ids), statistics=known)
    made = {
        name: ItemPrediction("estimates", value, value - 1, value + 1, None, None, None, None, True, 0, (), ())
        for name, value in zip(ids, predicted, strict=True)
    }
    # The model claims skill either way, so the check on this bank is what must catch a useless one.
    predictions = Predictions(bank, replace(shipped_checkpoint().facts, shipped=False, target="b"), made, "")
    theta, given = rng.normal(rng.normal(0, 0.5), 1, (people, 1)), slice(KNOWN - common, None)
    chances = expit(a[given] * (theta - b[given]))
    scores = pd.DataFrame(rng.random(chances.shape) < chances, columns=ids[given]).astype(int)
    return compare(bank, read_responses(scores, bank=bank), predictions, pd.Series(b[KNOWN:], ids[KNOWN:]))


def physics(data: Path, seed: int, people: int) -> pd.DataFrame:
    """A third of the items are new. A few people take the test; the others calibrate the rest, and judge."""
    bank, rng = read_bank(data / "banks" / "physics_annotated.csv"), np.random.default_rng(seed)
    answers = pd.read_csv(data / "responses" / "physics_long.csv", dtype=str, keep_default_na=False)
    is_pilot = answers["student_id"].isin(rng.permutation(answers["student_id"].unique())[:people])
    analysis = analyze(read_responses(answers[~is_pilot], bank=bank), "rasch")
    judged = analysis.items.set_index("item_id").query("se_b < 1")["b"]
    piloted = judged.index.intersection(rng.permutation(list(bank.by_id))[: len(bank) // 3])
    statistics = {
        name: replace(analysis.statistics[name], difficulty=b, observed_in="")
        for name, b in judged.drop(piloted).items()
    }
    known = replace(bank, statistics=statistics)
    predictions = predict(known, train(known, Settings(target="b", use_rationales=False)))
    return compare(known, read_responses(answers[is_pilot], bank=bank), predictions, judged[piloted])


def summarise(errors: list[pd.DataFrame]) -> pd.Series:
    """Root mean square errors, over the items that each method gives a difficulty."""
    table, shares = pd.concat(errors), ["coverage", "withheld alone"]
    return pd.concat([(table.drop(columns=shares) ** 2).mean() ** 0.5, table[shares].mean()])


if __name__ == "__main__":
    rows = {
        (f"simulated, R² {skill}, {common} anchors", people): summarise(
            [simulate(seed, people, skill, common) for seed in range(40)]
        )
        for skill, common in ((0.7, 10), (0.7, 0), (0.3, 10), (0.0, 10))
        for people in (10, 25, 50, 200)
    }
    rows |= {
        ("physics", people): summarise([physics(Path(sys.argv[1]), seed, people) for seed in range(20)])
        for people in (10, 25)
    }
    print(pd.DataFrame(rows).T.round(3).to_string())
