import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from blending import simulate, summarise
from builders import as_upload, bank_of, changed, csv_file, item, read_text, simulated_bank

from mcqlab import InputError, Settings, flag, predict, read_bank, read_responses, train
from mcqlab.core.items import LETTERS
from mcqlab.formats.tables import Upload, csv_bytes
from mcqlab.measure.blending import Estimates, estimate_difficulties, plan_pilot
from mcqlab.project import administrations, analysing, create_project, reviewing, transfer, uploads
from mcqlab.project.banks import current_bank
from mcqlab.project.example import open_example
from mcqlab.report import bank_with_results, flag_sheets


@pytest.mark.parametrize("people", [10, 50])
def test_a_skilful_prior_helps_and_a_useless_one_does_no_harm(people):
    skilful, useless = (summarise([simulate(seed, people, skill) for seed in range(12)]) for skill in (0.7, 0.0))
    assert skilful["blended"] < min(skilful["responses alone"], skilful["shrunk to the mean"])
    assert useless["blended"] <= 1.03 * useless["shrunk to the mean"]
    assert 0.85 <= skilful["coverage"] <= 0.95


def test_only_a_model_on_this_banks_scale_gives_a_prior(tiny_encoder):
    known = changed(simulated_bank(60), lambda one: replace(one, difficulty=4 * (0.5 - one.observed_p)))
    easy, fresh = (item(name, item_id=name, estimates=[0.91, 0.03, 0.03, 0.03]) for name in ("easy", "fresh"))
    bank = bank_of(*known, easy, fresh)
    scores = np.random.default_rng(0).random((200, 21)) < [*(one.observed_p for one in known.items[:20]), 0.1]
    pilot = read_responses(pd.DataFrame(scores.astype(int), columns=[*list(known.by_id)[:20], "easy"]), bank=bank)
    checkpoint = train(bank, Settings(encoder=tiny_encoder, use_rationales=False))

    def sources(version, model):
        return estimate_difficulties(version, version, [pilot], predict(version, model)).items["source"].tolist()[-2:]

    assert sources(bank, checkpoint) == ["blended", "predicted"]
    assert sources(bank, None) == ["calibrated", "unknown"]
    moved = bank_of(*changed(known, lambda one: replace(one, difficulty=one.difficulty + 2)), easy, fresh)
    assert sources(moved, checkpoint) == ["calibrated", "unknown"]
    predictions = predict(bank, checkpoint)
    flags = flag(bank, predictions, estimates=estimate_difficulties(bank, bank, [pilot], predictions))
    assert "contradict" in flags.query("item_id == 'easy' and rule == 'surprise'")["evidence"].iloc[0]


def test_the_planner_prefers_items_surely_near_the_target():
    table = pd.DataFrame(
        {"item_id": ["far", "unsure", "sure"], "estimate": [3.0, 0, 0], "estimate_se": [0.3, 1.5, 1e-3]}
    )
    table = table.assign(source="predicted", estimate_low=0.0, estimate_high=0.0, a=1.0, c=0.0)
    plan = plan_pilot(Estimates(table, "b", "", ""), slots=2, ability=0.0, precision=0.2)
    assert plan[["item_id", "chosen"]].to_numpy().tolist() == [["sure", True], ["unsure", True], ["far", False]]
    assert plan["expected_information"][0] == pytest.approx(0.25, abs=1e-4)
    assert plan["responses_needed"][0] == 0 < plan["responses_needed"][1] < plan["responses_needed"][2]


def rules(project, item_id):
    flags = reviewing.current_findings(project).flags
    return set(flags["rule"][flags["item_id"] == item_id])


def test_a_rekey_is_previewed_followed_everywhere_and_undone():
    project = open_example()
    assert ("miskey" in rules(project, "M11"), "dif" in rules(project, "S07")) == (True, True)
    before, effect = analysing.current_analysis(project), reviewing.rekey_effect(project, "M11", ["C"])
    reviewing.decide(project, "M11", "rekey", "It is the median.", ["C"])
    after = analysing.current_analysis(project)
    assert effect.figures["after"].tolist()[:3] == pytest.approx(
        [*after.item("M11")[["p_value", "item_rest"]], after.summary["alpha"]]
    )
    passed, passes = (each.persons["score"] >= 0.6 * 32 for each in (before, after))
    assert (effect.now_pass, effect.now_fail) == ((passes & ~passed).sum(), (passed & ~passes).sum())
    assert (current_bank(project)["M11"].key, "miskey" in rules(project, "M11")) == ("C", False)
    findings = reviewing.current_findings(project)
    assert flag_sheets(findings)["flags"].set_index("item_id").loc[["M11"], ["decision", "key"]].iloc[0].tolist() == [
        "rekey",
        "C",
    ]
    reviewing.undo_decision(project, "M11", findings.decisions["M11"][-1])
    assert "miskey" in rules(project, "M11")


def test_responses_and_decisions_follow_reordered_and_renamed_items(example):
    def reversed_options(one):
        options = tuple(replace(option, letter=LETTERS[n]) for n, option in enumerate(one.options[::-1]))
        return replace(one, item_id=f"new-{one.item_id}", options=options)

    project = open_example()
    reviewing.decide(project, "M11", "rekey", "", ["C"])
    before = analysing.current_analysis(project).items["p_value"].tolist()
    uploads.import_bank(project, as_upload(changed(example.subset(range(39, -1, -1)), reversed_options)))
    assert analysing.current_analysis(project).items["p_value"].tolist() == before
    assert current_bank(project)["new-M11"].keys[0].text == "8"
    assert list(reviewing.current_findings(project).decisions) == ["new-M11"]


def test_administrations_add_up_and_keep_no_names():
    project = open_example()
    rows = [
        ["Name", "M02", "M03"],
        *([f"Zebedee {n}", "D" if n % 3 else "A", "B" if n % 2 else "C"] for n in range(30)),
    ]
    administrations.import_responses(project, csv_file(rows))
    with project.write() as db:
        # As another version of pandas might have saved them.
        people = pd.read_parquet(
            io.BytesIO(db.execute("SELECT people FROM administrations WHERE id = 2").fetchone()[0])
        )
        db.execute("UPDATE administrations SET people = ? WHERE id = 2", (people.to_parquet(compression="gzip"),))
    with pytest.raises(InputError, match="already in the project"):
        administrations.import_responses(project, csv_file(rows))
    assert len(administrations.list_administrations(project)) == 2
    assert reviewing.current_estimates(project).item("M02")["n"] == 630
    assert b"Zebedee" not in project.path.read_bytes()


def test_the_whole_bank_and_the_project_file_load_back():
    project = open_example()
    reviewing.decide(project, "M11", "rekey", "=why", ["C"])
    findings = reviewing.current_findings(project)
    exported = csv_bytes(bank_with_results(findings))
    uploads.import_bank(other := create_project("Other"), Upload("bank.csv", exported))
    again = reviewing.current_findings(other)
    assert again.decision_table().equals(findings.decision_table())
    assert (
        changed(again.bank, lambda one: replace(one, extra={})).items
        == changed(findings.bank, lambda one: replace(one, extra={})).items
    )
    assert [one.extra["observed_b"] for one in again.bank] == [
        one.extra["observed_b"] for one in read_bank(Upload("b.csv", exported))
    ]
    copy = transfer.open_project_file(Upload("copy.mcqlab", transfer.project_bytes(project)))
    assert csv_bytes(bank_with_results(reviewing.current_findings(copy))) == exported
    with pytest.raises(InputError, match="not an mcqlab project"):
        transfer.open_project_file(Upload("other.mcqlab", b"junk" * 100))


def test_the_report_and_flags_from_the_command(cli, example):
    from mcqlab.examples.responses import simulate_example

    marked = bank_of(*(replace(one, stem=one.stem + " <script>alert(1)</script>") for one in example))
    Path("bank.csv").write_bytes(as_upload(marked).data)
    simulate_example(example).to_csv("answers.csv", index=False)
    for out in ("flags.csv", "report.html"):
        cli("flags", "bank.csv", "--responses", "answers.csv", "--group", "group", "--no-predict", "--out", out)
    flags, report = read_text("flags.csv"), Path("report.html").read_text(encoding="utf-8")
    assert flags.loc[0, ["item_id", "rule"]].tolist() == ["M11", "miskey"]
    assert report.count("<h2>Item ") == flags["item_id"].nunique()
    assert "&lt;script&gt;alert(1)" in report
    assert "<script>alert" not in report


def upload_cities(project, options=("Lyon", "Paris", "Nice"), key="A", prefix="Q"):
    others = (item(f"Filler {n}?", item_id=f"{prefix}{n}") for n in range(2, 7))
    uploads.import_bank(project, as_upload(bank_of(item("Capital of France?", options, key, f"{prefix}1"), *others)))


def test_an_upload_overrules_a_rekey_for_good_and_never_moves_it_to_another_option(project):
    upload_cities(project)
    reviewing.decide(project, "Q1", "rekey", "", ["B"])
    upload_cities(project, ("Lyon", "Pariss", "Nice"))
    assert current_bank(project)["Q1"].key == "B"
    upload_cities(project, ("Lyon", "Lille", "Nice"))
    assert "keyed as in this file: Q1" in uploads.last_receipt(project).notes[-1]
    assert current_bank(project)["Q1"].key == "A"
    upload_cities(project)
    assert current_bank(project)["Q1"].key == "A"


def test_scores_from_before_a_rekey_are_left_out_and_stale_anchors_lock_nothing(project):
    upload_cities(project)
    scores = np.random.default_rng(0).random((80, 6)) < np.linspace(0.1, 0.9, 80)[:, None]
    file = csv_file([[f"Q{n}" for n in range(1, 7)], *scores.astype(int)])
    number = administrations.import_responses(project, file)
    analysing.set_analysis_options(project, number, administrations.Options(anchors="item_id,b\nQ2,0\nQ3,0"))
    upload_cities(project, key="B", prefix="New")
    analysis = analysing.current_analysis(project)
    assert analysis.items["n"].tolist() == [0, *[80] * 5]
    assert "anchors are not being used" in analysis.notes[0]
    assert reviewing.current_findings(project).estimates.item("New1") is None
