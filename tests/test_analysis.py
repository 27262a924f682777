import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import answer, as_letters, simulate, true_items

from mcqlab import InputError, analyze, calibrate, flag, read_responses
from mcqlab.formats.anchors import read_anchors
from mcqlab.measure import irt
from mcqlab.measure.classical.dif import benjamini_hochberg, mantel_haenszel
from mcqlab.measure.irt import covariance


def analysed(scores, **options):
    return analyze(read_responses(pd.DataFrame(scores).add_prefix("Q")), **options)


def flagged(analysis, rule):
    flags = flag(analysis=analysis)
    return set(flags["item_id"][flags["rule"] == rule])


def test_classical_figures_worked_on_paper():
    analysis = analysed([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]])
    assert analysis.items["item_rest"].tolist() == pytest.approx([0.243, 0.243, 0], abs=5e-4)
    # Item variances sum to 13/18, and the total's is 8/9.
    assert analysis.summary["alpha"] == pytest.approx(1.5 * (1 - 13 / 16))
    assert analysis.items["alpha_without"][2] == pytest.approx(0.5)
    assert analysis.items["upper_lower"].tolist() == [1, 1, 0.5]


@pytest.mark.parametrize("priors", [True, False])
def test_items_that_all_got_right_or_wrong_are_undefined(priors):
    analysis = analysed(simulate(300, 8)[0].assign(I9=1, I10=0), priors=priors)
    assert analysis.items["note"][8:].tolist() == [
        "Undefined: everyone got it right.",
        "Undefined: everyone got it wrong.",
    ]
    assert analysis.items[["item_rest", "b"]].isna().all(axis=1).tolist() == [False] * 8 + [True] * 2
    json.dumps(analysis.summary, allow_nan=False)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 8), st.sampled_from(list(irt.MODELS)))
def test_the_order_of_people_and_items_changes_nothing(seed, people, count, model):
    scores = simulate(people, count, seed=seed)[0]
    first, second = (analysed(table, model=model) for table in (scores, scores.iloc[::-1, ::-1]))
    columns = ["p_value", "item_rest", "upper_lower", "alpha_without", "a", "b"]
    np.testing.assert_allclose(first.items[columns].astype(float), second.items[columns][::-1].astype(float), atol=0.02)
    assert flag(analysis=first).notna().all(axis=None)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("model", irt.MODELS)
def test_perfect_and_zero_scorers_are_top_and_bottom(seed, model):
    scores = simulate(40, 10, seed=seed)[0].to_numpy().copy()
    scores[:, 0] = 1 - scores[:, 0]
    scores[0], scores[1] = 1, 0
    theta = calibrate(scores, model).persons["theta"]
    assert np.isfinite(theta).all()
    assert (theta[0], theta[1]) == pytest.approx((theta.max(), theta.min()))


def test_a_miskeyed_item_shows_its_negative_slope():
    scores = simulate(500, 20)[0]
    assert calibrate(scores.assign(I1=1 - scores["I1"])).items["a"][0] < -0.3


def test_information_worked_on_paper():
    items = pd.DataFrame({"a": 1.0, "b": 0.0, "c": [0, 0.25]})
    assert irt.item_information(items, 0.0).ravel() == pytest.approx([0.25, 0.15])


def test_mantel_haenszel_and_its_correction_worked_on_paper():
    delta, error, _ = mantel_haenszel(np.array([[100.0, 200]]), np.array([[100.0, 100]]))
    assert (delta, error) == pytest.approx((-1.63, 2.35 * (3 / 100 + 1 / 200) ** 0.5), abs=0.005)
    assert benjamini_hochberg(pd.Series([0.04, 0.01, 0.03, 0.5])).tolist() == pytest.approx(
        [0.16 / 3, 0.04, 0.16 / 3, 0.5]
    )


def test_anchors_as_mirt_writes_them():
    assert read_anchors(pd.DataFrame({"item": ["x", "Total"], "a1": 2, "d": 1})).to_numpy().tolist() == [
        ["x", 2, -0.5, 0]
    ]


@pytest.mark.parametrize(("common", "note"), [(0, "No link"), (1, "Weak link"), (10, None)])
def test_two_groups_a_logit_apart(common, note):
    rng = np.random.default_rng(0)
    scores = answer(rng, true_items(rng, 30 + common, "rasch"), rng.normal(np.repeat([0, 1], 1000)))
    scores.iloc[:1000, :15] = scores.iloc[1000:, 15:30] = np.nan
    fitted = calibrate(scores, "rasch")
    assert [text.split(":")[0] for text in fitted.notes] == [note] * bool(note)
    if common == 10:
        assert fitted.persons["theta"][1000:].mean() - fitted.persons["theta"][:1000].mean() == pytest.approx(
            1, abs=0.1
        )


def test_anchors_set_the_scale_and_a_drifted_one_is_flagged():
    scores, items, _ = simulate(2000, 25, mean=1.0)
    anchors = items[:10].assign(b=items["b"][:10] - 0.8 * (np.arange(10) == 3))
    analysis = analyze(read_responses(scores), anchors=anchors)
    assert calibrate(scores, anchors=anchors.drop(3)).mean == pytest.approx(1, abs=0.1)
    assert analysis.items["b"][:10].tolist() == pytest.approx(anchors["b"].tolist())
    assert flagged(analysis, "drift") == {"I4"}
    with pytest.raises(InputError, match="Rasch model needs anchors with a = 1"):
        calibrate(scores, "rasch", anchors=anchors)


@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_errors_item_by_item_agree_with_the_full_matrix(model, monkeypatch):
    scores = simulate(1000, 40, model, filled=0.8)[0]
    full = calibrate(scores, model).items["se_b"].to_numpy()
    monkeypatch.setattr(covariance, "_MOST_PARAMETERS", 0)
    assert calibrate(scores, model).items["se_b"].to_numpy() == pytest.approx(full, rel=0.1)


def test_abilities_on_a_long_test_do_not_snap_to_nodes():
    scores, _, theta = simulate(200, 1500)
    fitted = calibrate(scores).persons["theta"]
    assert np.corrcoef(fitted, theta)[0, 1] > 0.997
    assert fitted.round(2).nunique() > 120


def test_a_copied_and_a_u_shaped_item_are_flagged():
    scores, _, theta = simulate(1500, 20)
    noise = np.random.default_rng(0).random(1500)
    scores = scores.assign(I2=scores["I1"].where(noise < 0.7, scores["I2"]), I3=(np.abs(theta) > noise * 2) * 1.0)
    analysis = analyze(read_responses(scores))
    assert flagged(analysis, "local_dependence") - {"I3"} == {"I1", "I2"}
    assert "I3" in flagged(analysis, "misfit")


def test_small_groups_are_too_few():
    scores = simulate(200, 10)[0].assign(group=["small"] * 20 + ["large"] * 180)
    assert set(analyze(read_responses(scores), group="group").items["dif_class"]) == {"too few"}


def test_flags_and_intervals_in_simulation():
    from irt_simulation import run

    figures = run(40)
    assert figures["miskeys found"] >= 0.9
    assert figures["sound items flagged"] <= 0.01
    assert all(0.92 <= value <= 0.98 for name, value in figures.items() if name.startswith("coverage"))


def test_a_part_of_a_select_all_key_is_no_rival():
    scores = simulate(500, 15)[0]
    answers = as_letters(scores).assign(I1=np.where(scores["I1"] == 1, "A", "AC"))
    key = dict.fromkeys(answers, "A")
    assert flagged(analyze(read_responses(answers, key | {"I1": "AC", "I2": "B"})), "miskey") == {"I2"}


def test_sat12s_miskey_through_the_command(cli, data):
    cli("analyze", data / "responses" / "sat12.csv", "--key", data / "responses" / "sat12_key.csv", "--out", "out")
    assert {path.stem for path in Path("out").iterdir()} == {
        "items",
        "options",
        "persons",
        "information",
        "flags",
        "summary",
    }
    miskeys = pd.read_csv("out/flags.csv").query("rule == 'miskey'")
    assert miskeys["item_id"].tolist() == ["Item.32"]
    assert "option 3" in miskeys["action"].iloc[0]


def test_planted_dif_and_select_all_answers_in_public_data(data):
    def read(name):
        return read_responses(data / "responses" / f"{name}.csv", data / "responses" / f"{name}_key.csv")

    gmat = analyze(read("gmat_simulated"), group="group")
    assert gmat.items.loc[0, ["dif_class", "dif_favours"]].tolist() == ["C", "reference"]
    assert flagged(gmat, "dif") == {"Item1", "Item2"}
    assert analyze(read("medical_admission"), group="group").summary["alpha"] == pytest.approx(0.9469, abs=1e-4)
