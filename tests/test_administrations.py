"""Each administration's own scoring, forms and settings; and that none can lock a project."""

import json

import numpy as np
import pandas as pd
import pytest
from builders import as_upload, csv_file
from sittings import BANK, as_file, edited, scores, sitting, upload

from mcqlab import InputError, add_bank, add_responses, analyze, read_responses
from mcqlab.core.administration import AnalysisSettings
from mcqlab.report.committee import report_html
from mcqlab.workflows import administrations, banks, scale
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.decisions import Proposal, decide, get_decisions, preview_decision, undo_decision
from mcqlab.workflows.exports import project_files
from mcqlab.workflows.findings import get_findings

KEYS = {one.item_id: one.key for one in BANK}


def marked(answers, keys=KEYS):
    return pd.DataFrame({name: answers[name].isin(list(keys[name])) for name in answers if name in keys}).astype(int)


def points(project, number):
    return [score for score, _ in scores(project)[number]]


def analysis(project, number=1):
    return scale.get_analysed(project, number).analysis


@pytest.fixture
def two(project):
    """Q1 is keyed B, and D is right."""
    upload(project)
    tables = [sitting(people=200, seed=seed, keys={"Q1": "D"}) for seed in range(2)]
    for table, cut in zip(tables, (None, 0.5), strict=True):
        add_responses(project, table, cut=cut)
    return tables


def test_a_rekey_touches_the_present_administration_and_the_future(project, two):
    before, proposal = scores(project), Proposal("Q1", "rekey", "Why.", ("D",), present=2)
    ((title, effect),) = preview_decision(project, proposal).items()
    decide(project, proposal)
    old, new = marked(two[1]).sum(axis=1), marked(two[1], KEYS | {"Q1": "D"}).sum(axis=1)
    assert (scores(project)[1], points(project, 2), get_bank(project)["Q1"].key) == (before[1], new.tolist(), "D")
    assert (title[:2], effect.scores_changed) == ("2.", (old != new).sum())
    assert (effect.now_pass, effect.now_fail) == (((new >= 15) & (old < 15)).sum(), ((new < 15) & (old >= 15)).sum())
    after = analysis(project, 2)
    assert (effect.p_value[1], effect.item_rest[1], effect.alpha[1]) == pytest.approx(
        (*after.item("Q1")[["p_value", "item_rest"]], after.summary["alpha"])
    )
    flags = get_findings(project).flags.query("rule == 'miskey'")
    assert [
        (row.administration[:2], "now has other words or another key" in row.evidence) for row in flags.itertuples()
    ] == [("1.", True)]
    (made,) = get_decisions(project)["Q1"]
    assert made.summary.endswith("rekey from B to D in 2. The data frame, future administrations. Why.")
    for _ in range(2):
        undo_decision(project, "Q1", made)
    assert (scores(project), get_bank(project)["Q1"].key) == (before, "B")


def test_a_rekey_reaches_the_same_option_under_another_letter_but_no_other_wording(project, two):
    backwards = edited(BANK, "Q1", options=list(BANK["Q1"].option_texts.values())[::-1], key="C")
    upload(project, backwards)
    add_responses(project, third := sitting(seed=3, bank=backwards))
    upload(project, edited(backwards, "Q1", stem="What is NOT of market number 1?"))
    add_responses(project, sitting(seed=4))
    with pytest.raises(InputError, match="do not all hold Q1 alike"):
        decide(project, Proposal("Q1", "rekey", keys=("D",), present=1, administrations=(1, 4)))
    decide(project, Proposal("Q1", "rekey", keys=("B", "D"), present=1, administrations=(1, 3)))
    assert points(project, 1) == marked(two[0], KEYS | {"Q1": "BD"}).sum(axis=1).tolist()
    assert points(project, 3) == marked(third, KEYS | {"Q1": "AC"}).sum(axis=1).tolist()
    assert get_bank(project)["Q1"].key == "C"
    assert get_decisions(project)["Q1"][-1].detail.endswith("3. The data frame (there A or C)")


@pytest.mark.parametrize(
    ("action", "credit", "is_calibrated"), [("credit", 1, False), ("drop", 0, False), ("pretest", 0, True)]
)
def test_an_item_can_be_taken_out_of_the_score(project, two, action, credit, is_calibrated):
    before, without = scores(project), analyze(read_responses(two[0].drop(columns="Q5"), bank=BANK))
    decide(project, Proposal("Q5", action, present=1))
    now = analysis(project)
    assert scores(project) == before | {1: [[score + credit, 29 + credit] for score in without.persons["score"]]}
    assert (now.summary["alpha"], now.summary["mean_score"]) == pytest.approx(
        (without.summary["alpha"], without.summary["mean_score"] + credit)
    )
    assert now.items["item_rest"].drop(5).tolist() == pytest.approx(without.items["item_rest"].tolist())
    assert now.item("Q5")["item_rest"] == pytest.approx(
        np.corrcoef(marked(two[0])["Q5"], without.persons["score"])[0, 1]
    )
    assert pd.notna(now.item("Q5")["b"]) == is_calibrated
    assert now.persons["theta"].tolist() == pytest.approx(
        without.persons["theta"].tolist(), abs=0.1 if is_calibrated else 1e-6
    )
    assert now.information["information"].max() == pytest.approx(without.information["information"].max(), rel=0.01)
    decide(project, Proposal("Q5", "score", present=1))
    assert scores(project) == before


def test_every_item_can_be_dropped(project):
    upload(project)
    add_responses(project, sitting(range(2)), cut=0.5)
    for name in ("Q0", "Q1"):
        decide(project, Proposal(name, "drop", present=1))
    assert scores(project)[1] == [[0, 0]] * 80
    assert b"Q0" in report_html(get_findings(project)) + project_files(project)["1/items.csv"]


def test_right_and_wrong_are_never_rescored_by_a_key(project):
    upload(project)
    add_responses(project, marked(sitting()))
    before = scores(project)
    decide(project, Proposal("Q1", "rekey", keys=("D",), present=1))
    assert (scores(project), get_bank(project)["Q1"].key) == (before, "D")
    assert get_findings(project).difficulties.item("Q1") is None


def test_an_item_outside_the_bank_can_be_given_a_key(project):
    upload(project, BANK.subset(range(28)))
    answers = sitting().assign(Teacher2=["Zebedee Ash", "Zebedee Elm"] * 40)
    add_responses(project, answers, {"Q28": "A"})
    assert points(project, 1) == marked(answers.drop(columns="Q29")).sum(axis=1).tolist()
    assert "Not scored, since they have no key: Q29." in analysis(project).notes
    assert b"Zebedee" not in project.path.read_bytes()
    decide(project, Proposal("Q29", "rekey", keys=("B",), present=1))
    assert points(project, 1) == marked(answers).sum(axis=1).tolist()


@pytest.mark.parametrize("written", ["letters", "numbers", "texts"])
@pytest.mark.parametrize("has_key", [True, False])
def test_responses_are_tied_to_a_bank_that_comes_later(project, written, has_key):
    def write(name, letter):
        return {"letters": letter, "numbers": str("ABCD".index(letter) + 1), "texts": BANK[name].option_texts[letter]}[
            written
        ]

    answers = sitting()
    typed = answers.assign(**{name: [write(name, letter) for letter in answers[name]] for name in KEYS})
    add_responses(project, typed, {name: write(name, key) for name, key in KEYS.items()} if has_key else None)
    before = scores(project)
    decide(project, Proposal("Q1", "revise", present=1))
    assert "is tied to the bank by 30 items" in add_bank(project, as_upload(BANK)).notes[0]
    assert points(project, 1) == marked(answers).sum(axis=1).tolist()
    assert analysis(project).options_of("Q0")["option"].tolist() == list("ABCD")
    assert get_findings(project).difficulties.item("Q1")["source"] == "calibrated"
    decide(project, Proposal("Q2", "rekey", keys=("A",), present=1, future=False))
    assert points(project, 1) == marked(answers, KEYS | {"Q2": "A"}).sum(axis=1).tolist()
    undo_decision(project, "Q2", get_decisions(project)["Q2"][0])
    banks.undo_change(project, banks.last_undoable_change(project))
    assert scores(project) == before
    upload(project)
    scale.remove_administration(project, 1)
    assert list(get_decisions(project)) == ["Q1"]


def test_a_later_bank_changes_no_score_and_another_tests_is_not_tied(project):
    add_responses(project, sitting(), {name: key for name, key in KEYS.items() if name != "Q29"})
    before = scores(project)
    other = BANK.with_items(one.with_keys("ABCD"[(n * n + 1) % 4]) for n, one in enumerate(BANK))
    assert "many other keys" in add_bank(project, as_upload(other)).notes[0]
    _, late, own = add_bank(project, as_upload(edited(BANK, "Q1", key="A"))).notes
    assert (late.endswith("until you score them: Q29."), own.endswith("not the bank's: Q1.")) == (True, True)
    assert "Pretest items, which count in no score: Q29." in analysis(project).notes
    assert (scores(project), analysis(project).item("Q29")["scoring"]) == (before, "pretest")


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_forms_keep_their_names_however_many(project, layout):
    upload(project)
    answers = sitting(people=500).assign(form=[f"Booklet {n % 25 + 1}" for n in range(500)])
    for number in range(25):
        answers.loc[number::25, [f"Q{n}" for n in range(number, number + 5)]] = ""
    if layout == "long":
        answers = answers.melt(["student_id", "form"], var_name="item_id", value_name="response").query(
            "response != ''"
        )
    add_responses(project, answers)
    files = project_files(project)
    forms = json.loads(files["1/summary.json"])["forms"]
    assert {form["name"]: (form["people"], form["items"]) for form in forms} == {
        f"Booklet {n + 1}": (20, 25) for n in range(25)
    }
    assert all(0 < form["alpha"] < 1 for form in forms)
    assert analysis(project).persons.set_index("person_id")["form"]["s0-27"] == "Booklet 3"


def test_forms_of_the_same_items_are_named_and_make_one_test():
    summary = analyze(read_responses(sitting().assign(form=["Pink", "Blue"] * 40), bank=BANK)).summary
    assert [form["name"] for form in summary["forms"]] == ["Blue", "Pink"]
    assert summary["alpha"] == analyze(read_responses(sitting(), bank=BANK)).summary["alpha"]


def test_cuts_and_settings_belong_to_one_administration(project, two):
    administrations.set_settings(project, 2, AnalysisSettings("rasch"))
    with pytest.raises(InputError, match="not among the group columns"):
        administrations.set_settings(project, 1, AnalysisSettings(group="gender"))
    summaries = [json.loads(project_files(project)[f"{number}/summary.json"]) for number in (1, 2)]
    passing = int((marked(two[1]).sum(axis=1) >= 15).sum())
    assert [(each["model"], each["cut"], each["passing"]) for each in summaries] == [
        ("2pl", None, None),
        ("rasch", 0.5, passing),
    ]
    report = report_html(get_findings(project)).decode()
    assert (report.count("none set"), report.count(f"50%, reached by {passing}")) == (1, 1)


def test_the_same_answers_are_not_counted_twice_and_no_name_is_kept(project):
    rows = [["Name", "Q0", "Q1"], *([f"Zebedee {n}", "AB"[n % 2], "BC"[n % 3 == 0]] for n in range(30))]
    upload(project)
    add_responses(project, csv_file(rows))
    with pytest.raises(InputError, match=r"already in the project, as 1\."):
        add_responses(project, csv_file(rows, ";", "utf-16"))
    assert b"Zebedee" not in project.path.read_bytes()


@pytest.mark.parametrize(("items", "has_ids"), [(30, True), (30, False), (4, True)])
def test_a_sitting_exported_again_is_not_counted_twice(project, items, has_ids):
    first, late, others = (sitting(range(items), people, seed) for seed, people in enumerate((200, 3, 200)))
    columns = list(first)[not has_ids :]
    upload(project)
    add_responses(project, first[columns])
    with pytest.raises(InputError, match="200 of these people are already in the project"):
        add_responses(project, pd.concat([first, late]).sample(frac=1, random_state=0)[columns[::-1]])
    assert add_responses(project, others.assign(student_id=first["student_id"])[columns]).administration.number == 2


@pytest.mark.parametrize("again", ["rescanned", "scored", "renamed", "overlapping"])
def test_nor_is_one_that_was_corrected_or_recoded(project, again):
    every = sitting(range(10), 300)
    first, keys = every[:250], pd.Series(KEYS)[:10]
    second = {
        "rescanned": first.assign(Q1=first["Q1"].replace({"A": "B", "B": "A"})),
        "scored": first.assign(**(first[keys.index] == keys).astype(int)),
        "renamed": first.assign(student_id=range(250))[:240],
        "overlapping": every[50:],
    }
    upload(project)
    add_responses(project, first)
    with pytest.raises(InputError, match="people are already in the project"):
        add_responses(project, second[again])


def test_classes_that_nearly_all_get_a_short_test_right_are_not_taken_for_one(project):
    for seed in range(8):
        add_responses(
            project, pd.DataFrame(np.random.default_rng(seed).random((25, 5)) < 0.97).astype(int).add_prefix("Q")
        )
    assert len(scores(project)) == 8


def test_groups_too_small_to_compare_are_not_reported_as_compared(project):
    upload(project)
    add_responses(project, sitting(people=30).assign(group=["a", "a", "b"] * 10))
    page = report_html(get_findings(project)).decode()
    assert ("Groups were compared" in page, "Not checked for DIF" in page) == (False, True)


def test_a_past_sitting_can_keep_the_key_that_it_was_sat_under(project):
    upload(project)
    answers, keys = sitting(keys={"Q1": "A"}), KEYS | {"Q1": "A"}
    with pytest.raises(InputError, match="--own-keys"):
        add_responses(project, answers, keys)
    assert "not the bank's: Q1." in add_responses(project, answers, keys, own_keys=True).analysis.notes[0]
    assert (points(project, 1), get_bank(project)["Q1"].key) == (marked(answers, keys).sum(axis=1).tolist(), "B")


def test_no_administration_can_lock_the_project(project):
    upload(project)
    add_responses(project, sitting().assign(group=["x", ""] * 40))
    add_responses(project, as_file(sitting(seed=1), "cut short.csv"))
    add_responses(project, sitting(seed=2), anchors=pd.DataFrame({"item_id": ["Q0", "Q1"], "b": 0}))
    with project.write("administrations") as db:
        db.execute("UPDATE answers SET choices = substr(choices, 1, 99) WHERE administration = 2")
        db.execute("UPDATE administrations SET digest = 'another' WHERE id = 2")
        db.execute("""UPDATE administrations SET settings = '{"group": "group"}' WHERE id = 1""")
    for name in ("Q0", "Q1"):
        decide(project, Proposal(name, "drop", present=3))
    findings = get_findings(project)
    first, damaged, anchored = findings.administrations
    assert first.analysis.notes[0].startswith("No groups are compared. A group column needs 2")
    assert anchored.analysis.notes[0].startswith("The anchors are not being used.")
    assert "are damaged" in damaged.problem
    assert b"are damaged" in report_html(findings)
    assert b"are damaged" in project_files(project)["administrations.csv"]
    scale.describe_removal(project, 2)
    scale.remove_administration(project, 2)
    assert list(administrations.list_administrations(project)) == [1, 3]


def test_a_removal_names_the_decisions_that_go_with_it(project, two):
    decide(project, Proposal("Q1", "rekey", keys=("D",), present=1))
    decide(project, Proposal("Q2", "credit", "Misprinted.", present=1))
    decide(project, Proposal("Q3", "drop", present=1, administrations=(1, 2)))
    before, said = scores(project), "\n".join(scale.describe_removal(project, 1))
    assert ("go too: 1." in said, "Misprinted." in said, "It sets the bank's scale" in said) == (True, True, True)
    scale.remove_administration(project, 1)
    assert (list(get_decisions(project)), scores(project), scale.get_scale(project).source) == (
        ["Q1", "Q3"],
        {2: before[2]},
        2,
    )
