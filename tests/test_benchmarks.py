import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import csv_file
from irt_speed import log_likelihood
from simulation import simulate

from mcqlab import InputError, calibrate
from mcqlab.benchmarks import Results, calibrate_benchmark, engines, py_irt_engine, read_results, short_form
from mcqlab.benchmarks.files import flagged_items, load_benchmark
from mcqlab.formats.tables import Upload

EXPECTED = pd.DataFrame([[1.0, 0.0], [0.0, np.nan]], ["007", "7"], ["q1", "q2"])


def lines(name, *records):
    return Upload(name, "\n".join(map(json.dumps, records)).encode())


def simulated(models=40, items=200):
    return Results("simulated", simulate(models, items)[0].rename(index="model {}".format))


@pytest.mark.parametrize(
    "files",
    [
        [csv_file([["model", "q1", "q2", "accuracy"], ["007", 1, 0, 0.5], ["7", 0, "", 0]])],
        [csv_file([["item_id", "007", "7"], ["q1", "TRUE", "false"], ["q2", "0.0", "NA"]], ";")],
        [csv_file([["model", "q1", "q2"], ["007", "1.000e+00", "0.000e+00"], ["7", "0E+00", "nan"]])],
        [csv_file([["Model", "Item", "Correct"], ["007", "q1", 1], ["007", "q2", 0], ["7", "q1", 0]])],
        [
            lines("a.jsonl", {"subject_id": "007", "responses": {"q1": 1, "q2": 0}}),
            lines("b.jsonl", {"subject_id": "7", "responses": {"q1": 0}}),
        ],
    ],
)
def test_every_layout_reads_the_same_and_not_run_is_missing(files):
    pd.testing.assert_frame_equal(read_results(files).scores, EXPECTED)


def test_a_long_table_without_its_models_is_refused():
    with pytest.raises(InputError, match="needs a column named model"):
        read_results([csv_file([["item_id", "correct"], ["q1", 1], ["q1", 0]])])


def test_the_user_picks_among_filters_and_partial_credit_is_refused():
    rows = [
        {"doc_id": 0, "filter": name, "metrics": ["em", "f1"], "em": n, "f1": 0.5}
        for n, name in enumerate(["strict", "loose"])
    ]
    files = [
        lines("samples_task_2026-01-01T00-00-00.jsonl", *rows),
        lines("results_2026-01-01T00-00-00.json", {"model_name": "m"}),
    ]
    with pytest.raises(InputError, match="Choose a filter"):
        read_results(files, "em")
    assert read_results(files, "em", "loose").scores.to_dict() == {"0": {"m": 1.0}}
    with pytest.raises(InputError, match="neither right nor wrong"):
        read_results(files, "f1", "loose")


def test_real_logs(data):
    harness = read_results(sorted((data / "logs" / "lm_eval").glob("*/samples_*"))).scores
    assert (harness.shape, "gemma3:12b-u1" in harness.index) == ((2, 3), True)
    inspect = read_results([data / "logs" / "inspect"]).scores
    assert inspect.loc["ollama/qwen2.5:0.5b"].fillna(-1).tolist() == [1, 0, 0, -1, -1]
    assert len(read_results([data / "logs" / "py_irt.jsonlines"]).scores) == 8


@pytest.mark.parametrize(
    ("name", "peak", "median", "share"),
    [("gsm8k", -0.5, 2.8, 0.12), ("math_level5", 0.1, -0.5, 0.81), ("mathodyssey", 1.6, -0.6, 0.85)],
)
def test_the_posters_picture_comes_out_and_does_not_move_with_the_priors(data, name, peak, median, share):
    results = read_results([data / "llm" / f"{name}.csv"])
    fitted = calibrate_benchmark(results)
    assert fitted.summary.auc >= 0.9
    assert (fitted.summary.peak_theta, fitted.models["theta"].median()) == pytest.approx((peak, median), abs=0.15)
    assert fitted.summary.top_information_share == pytest.approx(share, abs=0.03)
    assert calibrate_benchmark(results, prior_width=2).summary.verdict == fitted.summary.verdict
    assert load_benchmark(Path(name)).items["b"].to_numpy() == pytest.approx(fitted.items["b"].to_numpy(), abs=0.01)


def test_the_likelihood_is_at_least_mirts_on_5041_models(data):
    scores = pd.read_csv(data / "llm" / "gsm8k_5041_models.csv", index_col=0).to_numpy(float)
    theirs, ours = pd.read_csv(data / "llm" / "gsm8k_5041_models_mirt.csv"), calibrate(scores, priors=False).items
    at_ours = log_likelihood(scores, ours["a"].to_numpy(), -(ours["a"] * ours["b"]).to_numpy())
    assert at_ours >= log_likelihood(scores, theirs["mirt_a1"].to_numpy(), theirs["mirt_d"].to_numpy())


def test_copies_few_models_and_odd_items_are_pointed_out():
    scores = simulated().scores
    scores = scores.assign(easy=1.0, hard=0.0, backwards=(scores.mean(axis=1) < 0.45) * 1.0)
    scores.loc["copy"] = scores.iloc[0]
    fitted = calibrate_benchmark(Results("x", scores))
    assert "copy (as model 0)" in fitted.summary.notes[0]
    rules = flagged_items(fitted).set_index("item_id")["rule"]
    assert rules[["easy", "hard", "backwards"]].tolist() == ["solved_by_all", "solved_by_none", "suspect_label"]
    few = calibrate_benchmark(simulated(5)).summary
    assert (few.model, "too few for a 2PL" in few.notes[0]) == ("rasch", True)


def test_auc_worked_on_paper():
    assert engines.auc(np.array([0.0, 0, 1, 1]), np.array([0.1, 0.5, 0.5, 0.9])) == 3.5 / 4


@pytest.mark.skipif(bool(py_irt_engine.unavailable_reason()), reason="py-irt is not installed")
def test_py_irt_really_runs_seeded_and_agrees():
    scores = simulated(30, 80).scores.to_numpy()
    ours, theirs = engines.fit(scores), engines.fit(scores, "py-irt")
    assert np.corrcoef(ours.theta, theirs.theta)[0, 1] >= 0.98
    assert np.abs(ours.chances - theirs.chances).mean() < 0.06
    assert (py_irt_engine.fit(scores, 1, epochs=5)[1] == py_irt_engine.fit(scores, 1, epochs=5)[1]).all()


def test_a_short_form_places_a_new_model(cli):
    scores = simulated(41, 400).scores.rename_axis("model")
    scores[:40].to_csv("known.csv")
    cli("benchmark", "known.csv", "--out", "out", "--short-form", 100)
    form = pd.read_csv("out/short_form.csv")
    scores[40:][form["item_id"]].to_csv("new.csv")
    cli("benchmark", "new.csv", "--out", "placed", "--place-on", "out")
    assert pd.read_csv("placed/placed.csv")["expected_accuracy"][0] == pytest.approx(scores.iloc[40].mean(), abs=0.08)
    items = load_benchmark(Path("out")).items
    assert short_form.informative_form(items, 20, 1, 2)["b"].mean() > 0.8


def test_one_path_or_a_data_frame_is_a_source(tmp_path):
    table = EXPECTED.rename_axis("model").reset_index()
    table.to_csv(path := tmp_path / "results.csv", index=False)
    for source in (str(path), table):
        pd.testing.assert_frame_equal(read_results(source).scores, EXPECTED)
