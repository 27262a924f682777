"""Projects and checkpoints that mcqlab 0.1.0 saved. `reference/make_format_1.py` wrote the larger one."""

import io
import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from builders import read_text
from sittings import scores

from mcqlab import add_responses, predict
from mcqlab.examples.responses import simulate_example
from mcqlab.formats.tables import Upload, write_folder
from mcqlab.store import Project
from mcqlab.workflows import administrations, models, uploads
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.benchmarks import get_benchmarks
from mcqlab.workflows.decisions import get_decisions, undo_decision
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.projects import create_project, list_projects, open_project_file
from mcqlab.workflows.scale import get_scale
from mcqlab.workflows.training import get_backtest


def saved(archive, name):
    with zipfile.ZipFile(Path(__file__).parent / "reference" / f"{archive}.zip") as opened:
        return opened.read(name)


SHOWN = json.loads(saved("project-format-1-sittings", "shown.json"))


@pytest.fixture
def old(home):
    (home / "projects").mkdir(parents=True)
    (path := home / "projects" / "old.mcqlab").write_bytes(saved("project-format-1-sittings", "project.mcqlab"))
    return Project(path)


def test_a_project_with_one_sitting_opens_whole():
    """The file holds 18 of the example's items, 120 simulated people and simulated benchmark results."""
    project = open_project_file(Upload("old.mcqlab", saved("project-format-1", "project.mcqlab")))
    findings = get_findings(project)
    (only,) = findings.administrations
    assert (findings.title, len(findings.bank), only.administration.cut, findings.thresholds.long_key) == (
        "Format 1",
        18,
        0.5,
        3,
    )
    assert findings.decision_table()["decision"].tolist() == ["retire", "rekey"]
    assert (findings.bank["M11"].key, findings.bank["M03"].options[0].rationale) == ("C", "Edited.")
    assert (only.analysis.summary["people"], only.analysis.item("M11")["p_value"]) == (120, 0.625)
    assert findings.predictions.by_id["M01"].difficulty == pytest.approx(-3.2413, abs=1e-4)
    assert get_backtest(project)[0].methods["r2"][0] == pytest.approx(-0.9827, abs=1e-4)
    assert [len(benchmark.models) for benchmark in get_benchmarks(project).values()] == [5]


def test_every_score_and_decision_is_as_it_was_shown(old):
    findings = get_findings(old)
    histories = findings.decision_table().set_index("item_id")["decision_history"].to_dict()
    for analysed, shown in zip(findings.administrations, SHOWN["administrations"].values(), strict=True):
        analysis, columns = analysed.analysis, ["person_id", "score", "items_shown"]
        assert analysis.persons[columns].to_dict("list") == {name: shown["persons"][name] for name in columns}
        assert (
            analysis.items.query("scoring == 'scored'").set_index("item_id")["p_value"].to_dict() == shown["p_values"]
        )
        assert np.corrcoef(analysis.persons["theta"], shown["persons"]["theta"])[0, 1] > 0.9999
        assert histories.items() >= shown["decisions"].items()
        assert analysed.administration.cut == 0.55
    assert len(histories) == len({name for shown in SHOWN["administrations"].values() for name in shown["decisions"]})


def test_the_bank_its_annotations_and_its_models_are_as_they_were_shown(old, tmp_path):
    findings = get_findings(old)
    assert read_text(io.StringIO(findings.bank.to_frame().to_csv(index=False))).equals(
        read_text(io.StringIO(SHOWN["bank"]))
    )
    assert {name: made.difficulty for name, made in findings.predictions.by_id.items()} == SHOWN["predictions"]
    assert (findings.levels["predicted_level"].tolist(), get_backtest(old)[0].verdict) == (
        SHOWN["levels"],
        SHOWN["backtest"],
    )
    assert (uploads.get_corrections(old).columns, len(get_benchmarks(old))) == ({"Frage": "stem"}, 1)
    write_folder(tmp_path / "model", models.read_files(old, models.chosen_model(old, "difficulty")))
    again = predict(findings.bank, tmp_path / "model").by_id
    assert {name: made.difficulty for name, made in again.items()} == pytest.approx(SHOWN["predictions"], abs=1e-3)


def test_the_scale_is_the_one_that_its_model_was_fitted_on(old):
    spring = get_scale(old).administrations[2]
    assert spring.analysis.persons["theta"].tolist() == pytest.approx(
        SHOWN["administrations"]["2"]["persons"]["theta"], abs=2e-3
    )
    assert [form["name"] for form in spring.analysis.summary["forms"]] == ["Blue", "Green"]
    assert any("M04 (sat with the key" in note for note in spring.analysis.notes)
    assert "M04" not in set(get_scale(old).administrations[4].link.common["item_id"])


def test_work_goes_on_after_the_upgrade(old, example):
    before = scores(old)
    undo_decision(old, "M11", get_decisions(old)["M11"][-1])
    after = scores(old)
    assert (get_bank(old)["M11"].key, [after[n] == before[n] for n in (1, 2, 3)]) == ("A", [True, False, False])
    administrations.tie_to_bank(old, 1)
    assert (scores(old), get_scale(old).administrations[1].is_on_scale) == (after, True)
    assert add_responses(old, simulate_example(get_bank(old), 50, 9)).administration.number == 5


def test_it_ends_with_the_tables_of_a_new_project(old):
    def tables(project):
        return sorted(project.rows("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"))

    assert tables(old) == tables(create_project("New"))
    assert (old.rows("PRAGMA foreign_key_check"), old.is_intact()) == ([], True)


KILLED = """
import os, sys
from pathlib import Path
from mcqlab.store import Project, format_1
setattr(format_1, sys.argv[2], lambda *arguments: os._exit(9))
Project(Path(sys.argv[1])).revision()
"""


@pytest.mark.parametrize("step", ["_upgrade_decisions", "renew_revisions"])
def test_listing_it_or_a_kill_while_upgrading_leaves_the_old_file_as_it_was(old, step):
    assert list(list_projects().values()) == ["Sittings"]
    assert subprocess.run([sys.executable, "-c", KILLED, old.path, step]).returncode == 9
    assert old.path.read_bytes() == saved("project-format-1-sittings", "project.mcqlab")
    assert len(scores(old)) == 4


def test_damaged_answers_do_not_stop_the_upgrade(old):
    with closing(sqlite3.connect(old.path)) as db, db:
        db.execute("UPDATE administrations SET people = x'00' WHERE id = 3")
    assert [bool(each.problem) for each in get_findings(old).administrations] == [False, False, True, False]
