import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from unittest.mock import Mock

import pytest
from builders import as_upload, bank_of, item

from mcqlab import InputError, Settings, add_bank
from mcqlab.core.administration import AnalysisSettings
from mcqlab.core.progress import silent
from mcqlab.store import Project, models
from mcqlab.workflows import jobs
from mcqlab.workflows.administrations import set_settings
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.decisions import Proposal, decide
from mcqlab.workflows.example import open_example
from mcqlab.workflows.levels import get_levels, run_levels
from mcqlab.workflows.predictions import get_predictions, run_prediction
from mcqlab.workflows.projects import create_project, delete_project, list_projects, rename_project
from mcqlab.workflows.similar import find_near_duplicates
from mcqlab.workflows.training import get_backtest, run_backtest


def test_a_bank_comes_back_whole(project, example):
    plain = example.with_items(replace(one, extra={}) for one in example)
    bank = bank_of(plain, item(counts=[5, 1, 2, 3], p_value=0.4), item("Another?", item_id="Q2", difficulty=1.5))
    add_bank(project, as_upload(bank))
    assert (get_bank(Project(project.path)).items, get_bank(project).statistics) == (bank.items, bank.statistics)


def test_only_edited_items_are_predicted_again(project, example):
    add_bank(project, as_upload(example))
    assert "Predicted 40 of 40 items on the" in run_prediction(project, silent)
    assert "up to date" in run_prediction(project, silent)
    add_bank(project, as_upload(bank_of(replace(example.items[0], stem="Edited?"), *example.items[1:])))
    assert "M01" not in get_predictions(project).by_id
    assert "Predicted 1 of 40" in run_prediction(project, silent)


def test_a_run_that_stopped_before_the_near_duplicates_is_finished_by_the_next(project, example, monkeypatch):
    add_bank(project, as_upload(example))
    with monkeypatch.context() as changes:
        changes.setattr("mcqlab.workflows.predictions.embed_items", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            run_prediction(project, silent)
    assert (len(get_predictions(project).by_id), find_near_duplicates(project, "M18")) == (40, None)
    run_prediction(project, silent)
    assert list(find_near_duplicates(project, "M18")) == ["M03"]


@pytest.mark.parametrize("run", [run_prediction, run_levels])
def test_results_are_saved_under_the_model_that_made_them(project, example, monkeypatch, run):
    add_bank(project, as_upload(example.subset(range(3))))
    with monkeypatch.context() as changes:
        # Another tab chooses a model as soon as the run has begun with the shipped one.
        changes.setattr("mcqlab.workflows.models.chosen_model", Mock(side_effect=chain([None], repeat("other"))))
        run(project, silent)
    assert [model == "other" for (model,) in project.rows("SELECT model FROM predictions")] == [False] * 3
    assert get_predictions(project) is not None or get_levels(project) is not None


def test_a_backtest_stands_until_what_it_tested_changes():
    project = open_example()
    run_backtest(project, ["estimate"], Settings(), silent)
    set_settings(project, 1, AnalysisSettings(group=None))
    assert get_backtest(project)[1]
    set_settings(project, 1, AnalysisSettings("rasch"))
    assert not get_backtest(project)[1]
    set_settings(project, 1, AnalysisSettings())
    assert get_backtest(project)[1]
    decide(project, Proposal("M11", "rekey", keys=("C",), present=1))
    assert not get_backtest(project)[1]


def test_projects_are_named_listed_and_deleted(home):
    first, second = create_project("../Año: 1"), create_project("../Año: 1")
    assert list_projects() == {first: "../Año: 1", second: "../Año: 1 2"}
    rename_project(first, "  Year\n2 ")
    rename_project(second, "Year 2")
    assert (first.name, second.name) == ("Year 2", "Year 2 2")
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
            get_bank(Project(tmp_path / name))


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


def test_a_model_is_kept_in_parts_below_sqlites_limit(project, monkeypatch):
    connect, files = sqlite3.connect, {"weights": bytes(range(256)) * 400, "empty": b""}

    def with_small_blobs(*arguments, **options):
        (db := connect(*arguments, **options)).setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 20_000)
        return db

    monkeypatch.setattr(sqlite3, "connect", with_small_blobs)
    with pytest.raises(InputError, match="too large"):
        models.add_model(project, "kind", "whole", "Whole", files)
    monkeypatch.setattr(models, "PART_BYTES", 10_000)
    models.add_model(project, "kind", "parts", "Parts", files)
    assert (models.list_models(project, "kind"), models.read_files(project, "parts")) == ({"parts": "1. Parts"}, files)


def test_a_fault_in_a_query_is_not_called_damage(project):
    with pytest.raises(sqlite3.OperationalError):
        project.rows("SELECT no_such_column FROM settings")
