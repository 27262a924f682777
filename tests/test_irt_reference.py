"""The engine against R mirt, without priors. tests/reference/mirt.R has the command that made the figures."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from simulation import simulate

from mcqlab import analyze, calibrate, read_responses
from mcqlab.measure.irt import information
from mcqlab.measure.irt.fit import item_fit
from mcqlab.measure.irt.scoring import as_scores

CASES = {
    "rasch": simulate(800, 12, "rasch", seed=1, sd=1.4),
    "2pl": simulate(1500, 10, seed=2),
    "3pl": simulate(20_000, 15, "3pl", seed=5),
    "missing": simulate(1500, 20, seed=4, filled=0.6),
    "anchored": simulate(1500, 14, seed=5, mean=0.6, sd=0.8),
}
ANCHORS = CASES["anchored"][1][:5]


def mirt(case):
    figures = json.loads((Path(__file__).parent / "reference" / "mirt.json").read_text())[case]
    return {name: np.array(values, dtype=float) for name, values in figures.items()}


def ours(case):
    model = case if case in ("rasch", "3pl") else "2pl"
    return calibrate(CASES[case][0], model, priors=False, anchors=ANCHORS if case == "anchored" else None)


@pytest.mark.parametrize("case", CASES)
def test_parameters_errors_and_abilities_match_mirt(case):
    theirs, fitted = mirt(case), ours(case)
    tolerance = 0.02 if case == "3pl" else 0.003
    assert fitted.converged
    # One 3PL item's c is 0 at the maximum. mirt was still creeping there after 20,000 cycles, so ours is higher.
    assert -0.01 < fitted.log_likelihood - theirs["log_likelihood"][0] < (0.05 if case == "3pl" else 0.01)
    inside = (theirs["c"] > 0.01) | (case != "3pl")
    assert (fitted.mean, fitted.sd**2) == pytest.approx(theirs["population"], abs=0.01)
    for name in "abc":
        assert fitted.items[name].to_numpy() == pytest.approx(theirs[name], abs=tolerance)
    for name in ("theta", "se"):
        assert fitted.persons[name][:20].to_numpy() == pytest.approx(theirs[name], abs=tolerance)
    for name in {"se_a", "se_b"} & set(theirs):
        assert fitted.items[name].to_numpy()[inside] == pytest.approx(theirs[name][inside], rel=0.05, nan_ok=True)
    if case == "anchored":
        assert fitted.items["se_b"][5:].to_numpy() == pytest.approx(theirs["free_se_b"], rel=0.05)


@pytest.mark.parametrize("case", ["rasch", "2pl"])
def test_fit_matches_mirt(case):
    theirs, fit = mirt(case), item_fit(as_scores(CASES[case][0])[0], ours(case))
    for name in ("infit", "outfit"):
        assert fit.items[name].to_numpy() == pytest.approx(theirs[name], abs=0.005)
    assert fit.items["s_x2"].to_numpy() == pytest.approx(theirs["s_x2"], rel=0.01)
    # mirt also takes a degree of freedom from each Rasch item for the shared variance.
    assert fit.items["s_x2_df"].tolist() == (theirs["s_x2_df"] + (case == "rasch")).tolist()
    assert fit.pairs["q3"][0] == pytest.approx(theirs["q3_with_first"].max(), abs=0.002)


@pytest.mark.parametrize(("name", "log_likelihood"), [("sat12", -9488.955), ("lsat7", -2658.805)])
def test_real_data_match_mirt(data, name, log_likelihood):
    folder = data / "responses"
    analysis = analyze(read_responses(folder / f"{name}.csv", folder / f"{name}_key.csv"), "2pl", priors=False)
    theirs = pd.read_csv(folder / f"{name}_mirt.csv")
    assert analysis.calibration.log_likelihood == pytest.approx(log_likelihood, abs=0.01)
    for column, tolerance in {"p_value": 1e-5, "item_rest": 1e-5, "a": 0.01, "b": 0.01}.items():
        assert analysis.items[column].to_numpy() == pytest.approx(theirs[column].to_numpy(), abs=tolerance)
    for column in ("se_a", "se_b"):
        assert analysis.items[column].to_numpy() == pytest.approx(theirs[column].to_numpy(), rel=0.05)
    if name == "sat12":
        assert analysis.summary["alpha"] == pytest.approx(0.7979, abs=1e-4)
        assert information(analysis.items, 0.0)[0] == pytest.approx(5.691, abs=0.002)


if __name__ == "__main__":
    for case, (scores, _, _) in CASES.items():
        scores.to_csv(Path(sys.argv[1]) / f"{case}.csv", index=False)
    ANCHORS.to_csv(Path(sys.argv[1]) / "anchors.csv", index=False)
