import sqlite3
import threading
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from unittest.mock import Mock

import pytest
from builders import as_upload, bank_of, csv_file

from mcqlab import InputError, Settings
from mcqlab.core.progress import silent
from mcqlab.formats.tables import Upload
from mcqlab.project import Project, create_project, delete_project, jobs, list_projects, uploads
from mcqlab.project.administrations import Options
from mcqlab.project.analysing import set_analysis_options
from mcqlab.project.banks import current_bank
from mcqlab.project.benchmarking import own_benchmarks
from mcqlab.project.example import open_example
from mcqlab.project.fitting import current_backtest, run_backtest
from mcqlab.project.items import uploaded_items
from mcqlab.project.levelling import current_levels, run_levels
from mcqlab.project.predicting import current_predictions, run_prediction
from mcqlab.project.reviewing import current_findings, decide
from mcqlab.project.similar import near_duplicates
from mcqlab.project.transfer import open_project_file

UNNAMED = [
    ["stem", "A", "B", "C", "key"],
    ["Which planet is nearest to the Sun?", "Mercury", "Venus", "Mars", "A"],
    ["Which gas do plants give off?", "Oxygen", "Helium", "Argon", "A"],
]


def test_a_bank_comes_back_whole(project, example):
    uploads.import_bank(project, as_upload(example))
    assert current_bank(Project(project.path)).items == example.items


def test_items_keep_their_identity_through_sorting_editing_and_absence(project):
    def identities():
        return {one.keys[0].text: (uid, one.item_id) for uid, one in uploaded_items(project).items()}

    uploads.import_bank(project, csv_file(UNNAMED))
    before = identities()
    edited = [UNNAMED[0], UNNAMED[2], ["Which planet is closest to the Sun?", *UNNAMED[1][1:]]]
    uploads.import_bank(project, csv_file(edited))
    assert identities() == before
    assert "closest" in current_bank(project).items[1].stem
    uploads.import_bank(project, csv_file([UNNAMED[0], ["Other?", "x", "y", "z", "A"]]))
    assert identities()["x"][0] not in {uid for uid, _ in before.values()}
    uploads.import_bank(project, csv_file(edited))
    assert identities() == before


def test_an_unreadable_upload_leaves_the_bank_and_can_be_corrected(project):
    uploads.import_bank(project, csv_file(UNNAMED))
    with pytest.raises(InputError, match="no column for the stem"):
        uploads.import_bank(project, csv_file([["Frage", "A", "B", "key"], ["Wer?", "x", "y", "A"]]))
    assert len(current_bank(project)) == 2
    uploads.correct_reading(project, uploads.Reading({"Frage": "stem"}))
    uploads.read_upload(project)
    assert [one.stem for one in current_bank(project)] == ["Wer?"]


def test_only_edited_items_are_predicted_again(project, example):
    uploads.import_bank(project, as_upload(example))
    assert "Predicted 40 of 40 items on the" in run_prediction(project, silent)
    assert "up to date" in run_prediction(project, silent)
    uploads.import_bank(project, as_upload(bank_of(replace(example.items[0], stem="Edited?"), *example.items[1:])))
    assert "M01" not in current_predictions(project).by_id
    assert "Predicted 1 of 40" in run_prediction(project, silent)


def test_a_run_that_stopped_before_the_near_duplicates_is_finished_by_the_next(project, example, monkeypatch):
    uploads.import_bank(project, as_upload(example))
    with monkeypatch.context() as changes:
        changes.setattr("mcqlab.project.predicting.embed_items", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            run_prediction(project, silent)
    assert (len(current_predictions(project).by_id), near_duplicates(project, "M18")) == (40, None)
    run_prediction(project, silent)
    assert list(near_duplicates(project, "M18")) == ["M03"]


@pytest.mark.parametrize("run", [run_prediction, run_levels])
def test_results_are_saved_under_the_model_that_made_them(project, example, monkeypatch, run):
    uploads.import_bank(project, as_upload(example.subset(range(3))))
    with monkeypatch.context() as changes:
        # Another tab chooses a model as soon as the run has begun with the shipped one.
        changes.setattr("mcqlab.project.models.chosen_model", Mock(side_effect=chain([None], repeat("other"))))
        run(project, silent)
    assert [model == "other" for (model,) in project.rows("SELECT model FROM predictions")] == [False] * 3
    assert current_predictions(project) is not None or current_levels(project) is not None


def test_a_backtest_stands_until_what_it_tested_changes():
    project = open_example()
    run_backtest(project, ["estimate"], Settings(), silent)
    set_analysis_options(project, 1, Options(group=None))
    assert current_backtest(project) is not None
    set_analysis_options(project, 1, Options("rasch"))
    assert current_backtest(project) is None
    set_analysis_options(project, 1, Options())
    decide(project, "M11", "rekey", "", ["C"])
    assert current_backtest(project) is None


def test_projects_are_named_listed_and_deleted(home):
    first, second = create_project("../Año: 1"), create_project("../Año: 1")
    assert list_projects() == {first: "../Año: 1", second: "../Año: 1 2"}
    delete_project(first)
    assert list((home / "projects").iterdir()) == [second.path]


def test_a_newer_foreign_or_damaged_project_is_refused(project, tmp_path):
    with closing(sqlite3.connect(project.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with closing(sqlite3.connect(tmp_path / "foreign")) as db:
        db.execute("CREATE TABLE other (x)")
    (tmp_path / "text").write_text("not a database " * 100)
    (tmp_path / "cut").write_bytes(create_project("Cut").path.read_bytes()[:5000])
    causes = {project.path: "newer mcqlab", "foreign": "not an mcqlab", "text": "not an mcqlab", "cut": "damaged"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            current_bank(Project(tmp_path / name))


def wait_until_cancelled(started, progress):
    started.set()
    for _ in range(3000):
        progress(0.5, "Waiting")
        threading.Event().wait(0.01)
    return "never cancelled"


def test_a_job_runs_once_and_can_be_cancelled(project):
    work = partial(wait_until_cancelled, started := threading.Event())
    thread = jobs.start_job(project, "wait", work)
    started.wait()
    assert jobs.last_job(project, "wait").status == "running"
    with pytest.raises(InputError, match="already running"):
        jobs.start_job(project, "wait", work)
    with pytest.raises(InputError, match="Cancel it first"):
        delete_project(project)
    jobs.cancel_job(project, "wait")
    thread.join()
    assert jobs.last_job(project, "wait").status == "cancelled"


def test_a_failed_job_says_so_and_can_run_again(project):
    jobs.start_job(project, "work", lambda progress: 1 / 0).join()
    assert jobs.last_job(project, "work").status == "failed"
    jobs.start_job(project, "work", lambda progress: "Fine.").join()
    assert jobs.last_job(project, "work") == jobs.Job("done", 1.0, "Fine.")


def test_a_project_opens_in_a_folder_of_any_name(tmp_path, monkeypatch):
    monkeypatch.setenv("MCQLAB_HOME", str(tmp_path / "Zoë's 100%20 #1 & more"))
    assert list_projects() == {}
    assert create_project("Here").name == "Here"


def test_a_project_of_format_1_opens_whole():
    """The file holds 18 of the example's items, 120 simulated people and simulated benchmark results."""
    with zipfile.ZipFile(Path(__file__).parent / "reference" / "project-format-1.zip") as archive:
        project = open_project_file(Upload("old.mcqlab", archive.read("project.mcqlab")))
    findings = current_findings(project)
    assert (findings.title, len(findings.bank), findings.cut, findings.thresholds.long_key) == ("Format 1", 18, 0.5, 3)
    assert findings.decision_table()["decision"].tolist() == ["retire", "rekey"]
    assert (findings.bank["M11"].key, findings.bank["M03"].options[0].rationale) == ("C", "Edited.")
    assert (findings.analysis.summary["people"], findings.analysis.item("M11")["p_value"]) == (120, 0.625)
    assert findings.predictions.by_id["M01"].difficulty == pytest.approx(-3.2413, abs=1e-4)
    assert current_backtest(project).methods["r2"][0] == pytest.approx(-0.9827, abs=1e-4)
    assert [len(benchmark.models) for benchmark in own_benchmarks(project).values()] == [5]
