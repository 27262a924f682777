"""One scale for a bank, on sittings whose truth is known."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import as_upload, with_statistics
from linking import Design, run
from sittings import BANK, TRUE_B, scores, sitting, upload

from mcqlab import add_bank, add_responses, analyze, read_responses
from mcqlab.measure.linking.curves import pool
from mcqlab.workflows import scale
from mcqlab.workflows.decisions import Proposal, decide
from mcqlab.workflows.exports import project_files
from mcqlab.workflows.findings import get_findings

KEYS = {one.item_id: one.key for one in BANK}
IMPORTED = with_statistics(BANK, lambda one: {"difficulty": TRUE_B[one.item_id] + 2, "discrimination": 1.3})


def difficulties(project):
    return pd.read_csv(io.BytesIO(project_files(project)["difficulties.csv"]), index_col="item_id")


def error(project, ids, shift=0.0):
    names = [f"Q{n}" for n in ids]
    return (difficulties(project)["b"][names] - TRUE_B[names] - shift).mean(skipna=False)


def left_out(analysed):
    return dict(analysed.link.common.query("~is_anchor")[["item_id", "left_out"]].to_numpy())


@pytest.fixture
def first(project):
    upload(project)
    return add_responses(project, sitting(range(20), 1500, 7))


def test_a_later_administration_is_linked_without_its_drifted_and_miskeyed_items(project, first):
    before = project_files(project)
    second = add_responses(project, sitting(range(8, 30), 1500, 1, mean=1, shifts={"Q9": -1}, keys={"Q10": "A"}))
    assert left_out(second) == {"Q9": "drifted", "Q10": "suspect"}
    assert second.calibration.mean == pytest.approx(1, abs=0.1)
    assert error(project, range(20, 30)) == pytest.approx(0, abs=0.1)
    assert difficulties(project)["n"][["Q0", "Q8", "Q9", "Q10", "Q20"]].tolist() == [1500, 3000, 1500, 1500, 1500]
    assert get_findings(project).flags.query("rule == 'drift'")["item_id"].tolist() == ["Q9"]
    assert {name: data for name, data in project_files(project).items() if name.startswith("1/")} == {
        name: data for name, data in before.items() if name.startswith("1/")
    }


def test_anchors_can_be_ticked(project, first):
    second = add_responses(project, sitting(range(14, 30), 1500, 1, shifts={"Q15": -1.5}))
    scale.choose_anchors(project, 2, {"Q14", "Q15", "Q16"})
    ticked = scale.get_analysed(project, 2)
    assert left_out(ticked) == dict.fromkeys(["Q17", "Q18", "Q19"], "unticked")
    assert ticked.calibration.mean > second.calibration.mean + 0.1
    assert "Weak link" in ticked.describe_standing()[1]
    scale.choose_anchors(project, 2, {"Q14", "Q16", "Q17", "Q18"})
    assert left_out(scale.get_analysed(project, 2)) == {"Q15": "drifted", "Q19": "unticked"}
    scale.choose_anchors(project, 2, set())
    assert not scale.get_analysed(project, 2).is_on_scale
    scale.choose_anchors(project, 2, None)
    assert scale.get_analysed(project, 2).calibration.mean == second.calibration.mean


def test_without_a_link_an_administration_is_kept_apart_until_another_bridges_it(project, first):
    before = difficulties(project)["b"]
    apart = add_responses(project, sitting(range(20, 30), 1500, 1, mean=1))
    assert "None of its items is on the scale" in apart.describe_standing()[0]
    assert set(difficulties(project)["source"][20:]) == {"not on the scale"}
    pd.testing.assert_series_equal(difficulties(project)["b"], before)
    add_responses(project, sitting(range(12, 27), 1500, 2, mean=-0.5))
    assert scale.get_analysed(project, 2).calibration.mean == pytest.approx(1, abs=0.15)
    assert scale.describe_removal(project, 3)[-1].endswith("leave the scale: 2. The data frame.")
    assert "leave the scale" not in str(scale.describe_scale_change(project, 2))


def test_a_form_without_an_anchor_is_named(project, first):
    forms = pd.concat([sitting(range(10), 300, 1), sitting(range(20, 30), 300, 2)]).fillna("")
    assert "The form with Q20, Q21, Q22" in add_responses(project, forms).describe_standing()[0]


def test_large_sittings_do_not_shrink_the_error_of_a_small_one_that_set_the_scale(project):
    upload(project)
    add_responses(project, sitting(people=100))
    errors = [add_responses(project, sitting(people=3000, seed=seed)).scale_error for seed in (1, 2, 3)]
    assert min(*errors, difficulties(project)["se_b"].min()) > 0.1


@pytest.mark.parametrize(("leaked", "said"), [(3, "Doubtful link"), (6, "disagree too much"), (7, "disagree too much")])
def test_where_many_anchors_have_leaked_the_sound_ones_are_not_blamed(project, first, leaked, said):
    later = sitting(range(10, 30), 1500, 1, shifts={f"Q{n}": -1 for n in range(10, 10 + leaked)})
    assert said in str(add_responses(project, later).describe_standing())
    assert len(get_findings(project).flags.query("rule == 'drift'")) == (leaked if leaked < 5 else 0)
    scale.choose_anchors(project, 2, {"Q17", "Q18", "Q19"})
    assert scale.get_analysed(project, 2).calibration.mean == pytest.approx(0, abs=0.15)


@pytest.mark.parametrize(("people", "model"), [(2000, "3pl"), (500, "2pl")])
def test_a_bank_that_allows_for_guessing_goes_on_doing_so(project, people, model):
    truth = {"discrimination": 1.3, "guessing": 0.22}
    upload(project, with_statistics(BANK, lambda one: truth | {"difficulty": TRUE_B[one.item_id]}))
    added = add_responses(project, sitting(people=people, guessing=0.22))
    assert (added.calibration.model, "bank keeps its own" in str(added.describe_standing())) == (model, model == "2pl")
    assert (error(project, range(30)), difficulties(project)["c"].mean()) == pytest.approx((0, 0.22), abs=0.04)


def test_a_link_replaces_what_fixed_anchors_said_of_the_scale(project, first):
    fixed = pd.DataFrame({"item_id": TRUE_B.index, "a": 1.3, "b": TRUE_B + 2})[:10]
    added = add_responses(project, sitting(people=500, seed=1), anchors=fixed)
    assert (added.calibration.mean, added.analysis.notes) == (pytest.approx(0, abs=0.15), ())


def test_forms_that_share_no_item_are_each_linked_by_their_own_anchors(project, first):
    weak, able = (
        sitting(ids, 1000, seed, mean)
        for ids, seed, mean in (([*range(8), 20, 21], 1, -1), ([*range(8, 16), 22, 23], 2, 1))
    )
    theta = add_responses(project, pd.concat([weak, able]).fillna("")).analysis.persons["theta"]
    assert (theta[:1000].mean(), theta[1000:].mean()) == pytest.approx((-1, 1), abs=0.15)
    assert (error(project, [20, 21]), error(project, [22, 23])) == pytest.approx((0, 0), abs=0.25)


def test_the_scale_changes_only_on_purpose_and_no_score_with_it(project, first):
    add_responses(project, sitting(range(10, 30), 1500, 1, mean=1))
    before = scores(project)
    assert "difficulties are not used" in add_bank(project, as_upload(IMPORTED)).notes[-1]
    assert error(project, range(30)) == pytest.approx(0, abs=0.1)
    for source, shift in ((2, -1), ("imported", 2)):
        scale.set_scale_source(project, source)
        assert error(project, range(30), shift) == pytest.approx(0, abs=0.1)
    assert scores(project) == before


def test_imported_parameters_set_the_scale_and_outlast_a_file_without_them(project):
    upload(project, IMPORTED.with_items(IMPORTED.items[:20]))
    upload(project)
    added = add_responses(project, sitting(range(10, 30), 1500))
    assert (added.calibration.mean, error(project, range(20, 30))) == pytest.approx((2, 2), abs=0.1)
    assert difficulties(project)["source"][["Q0", "Q10", "Q20"]].tolist() == [
        "imported",
        "imported and updated",
        "calibrated",
    ]


def test_a_rekey_in_one_administration_takes_the_item_out_of_its_link(project, first):
    add_responses(project, sitting(range(20), 300, 1))
    decide(project, Proposal("Q1", "rekey", keys=("A", "B"), present=2, future=False))
    assert "Q1" not in set(scale.get_analysed(project, 2).link.common["item_id"])


def test_without_a_bank_equal_ids_are_linked_only_if_they_behave_as_the_same_items(project):
    def marked(table):
        return (table[list(KEYS)] == pd.Series(KEYS)).astype(int)

    add_responses(project, sitting(people=300), KEYS)
    assert add_responses(project, sitting(people=300, seed=1, mean=1), KEYS).calibration.mean == pytest.approx(
        1, abs=0.2
    )
    others = dict(zip(KEYS, np.random.default_rng(0).choice(list("ABCD"), 30), strict=True))
    assert not add_responses(project, sitting(people=300, seed=2, keys=others), others).is_on_scale
    scale.set_scale_source(project, add_responses(project, marked(sitting(people=300, seed=3))).administration.number)
    unrelated = marked(sitting(people=300, seed=4)).set_axis(list(KEYS)[::-1], axis=1)
    assert "disagree too much" in add_responses(project, unrelated).describe_standing()[0]


def test_pooling_worked_on_paper():
    """Heights of 0 and 1 at θ = 0, weighted 3 to 1, and slopes of 1 and 2, weighted equally."""
    columns = {"a": [1, 2], "b": [0, -0.5], "c": 0.0, "n": 10, "own_error": [0.3, 0.4], "centre": 0.0}
    columns |= {"of_stretch": 0.0, "of_both": 0.0, "of_shift": [0.01, 0.05]}
    curves = pd.DataFrame(columns | {"height_precision": [3, 1], "slope_precision": 1}, index=[7, 7])
    pooled = pool(curves).loc[7, ["a", "b", "own_error", "of_shift", "n"]]
    assert pooled.tolist() == pytest.approx([1.5, -0.25 / 1.5, 0.24, 0.02, 20])


@pytest.mark.parametrize(
    "design",
    [Design(500, 500, 20, 3), Design(1000, 60, 15), Design(250, 1000, 6, times=3)],
    ids=["leaks", "small Rasch pilot", "weak start"],
)
def test_links_in_simulation(design):
    figures = run(design, 15)
    assert (figures["linked"], abs(figures["bias of b"]) < 0.06, figures["95% coverage"] > 0.88) == (1, True, True)
    assert figures["sound items left out"] < 0.02
    assert not figures["leaks found"] < 0.9


@pytest.mark.parametrize("years", [("pilot", "op2025", "op2026"), ("op2025", "op2026")])
def test_three_years(cli, data, years):
    def exported(name, path):
        cli("project", "export", "exam.mcqlab", "--out", name)
        return pd.read_csv(Path(name) / path, index_col=0)

    files, last_year, this_year = data / "designs" / "three_years", len(years) - 1, len(years)
    cli("project", "add-bank", "exam.mcqlab", files / "bank.csv")
    for year in years[:-1]:
        cli("project", "add-responses", "exam.mcqlab", files / f"{year}.csv", "--cut", 0.6)
    before = exported("before", f"{last_year}/persons.csv")
    assert "H003: stem, option B, option D, key from C to A." in cli(
        "project", "add-bank", "exam.mcqlab", files / "bank_v2.csv"
    )
    cli("project", "add-responses", "exam.mcqlab", files / "op2026.csv")
    assert exported("after", f"{last_year}/persons.csv").equals(before)
    flags = pd.read_csv("after/flags.csv")
    assert set(flags.query("rule == 'drift'")["item_id"]) == {"H001", "H004", "H007"}
    assert set(flags.query("rule == 'miskey'")["item_id"]) <= {"H012"}

    truth = pd.read_csv(files / "truth.csv", index_col="item_id")
    sat = [pd.read_csv(f"after/{number}/items.csv", index_col=0) for number in range(1, this_year + 1)]
    # The scale's origin and unit are the first group's mean and spread, which the true parameters measure.
    first = read_responses(files / f"{years[0]}.csv", bank=files / "bank.csv")
    on_true_scale = analyze(first, anchors=truth.drop(["H012", "H020"]).reset_index()).calibration
    unit = analyze(first).calibration.total_sd / on_true_scale.total_sd
    new = sat[-1].index.difference(sat[-2].index)
    errors = pd.read_csv("after/difficulties.csv", index_col=0)["b"][new] - unit * (
        truth["b"][new] - on_true_scale.mean
    )
    assert (len(new), errors.count()) == (40, 40)
    assert abs(errors.mean()) < 0.1
