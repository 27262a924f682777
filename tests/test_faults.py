"""Kills, full disks, rival tabs, damage and no network."""

import os
import random
import sqlite3
import subprocess
import sys
import threading

import pytest
from builders import as_upload

from mcqlab import InputError, add_bank
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.ml.encoders import MINILM
from mcqlab.ml.encoders.frozen import frozen_encoder
from mcqlab.store import Project
from mcqlab.workflows import jobs, uploads
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.decisions import Proposal, decide, undo_decision
from mcqlab.workflows.example import open_example
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.scale import get_measured_bank

# The process dies without cleaning up, in the middle of a transaction or a job.
KILLED = """
import os, sys
from contextlib import contextmanager
from pathlib import Path
from mcqlab.store import Project
from mcqlab.workflows import jobs, uploads
from mcqlab.workflows.decisions import Proposal, decide

write = Project.write

@contextmanager
def dying(self, *topics, **options):
    with write(self, *topics, **options) as db:
        db.execute("PRAGMA cache_size = 1")
        yield db
        if "decisions" in topics:
            os._exit(9)

Project.write = dying
project = Project(Path(sys.argv[1]))
"""


def kill_during(project, code):
    assert subprocess.run([sys.executable, "-c", KILLED + code, project.path]).returncode == 9


def run_command(*arguments, before="", **environment):
    code = f"{before}\nfrom mcqlab.cli import main\nmain()"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=240)


def test_a_kill_during_an_import_a_decision_or_a_job_leaves_the_project_whole(project, example):
    add_bank(project, as_upload(example.subset(range(3))))
    uploads.keep_upload(project, as_upload(example))
    kill_during(project, "uploads.apply_preview(project, uploads.preview_upload(project))")
    kill_during(project, "decide(project, Proposal('M01', 'retire'))")
    kill_during(project, "jobs.start_job(project, 'work', lambda progress: os._exit(9)).join()")
    assert project.rows("PRAGMA integrity_check") == [("ok",)]
    assert (len(get_bank(project)), get_findings(project).decisions) == (3, {})
    assert jobs.last_job(project, "work").status == "interrupted"
    jobs.start_job(
        project, "work", lambda progress: uploads.apply_preview(project, uploads.preview_upload(project)) or "Read."
    ).join()
    assert (jobs.last_job(project, "work").status, len(get_bank(project))) == ("done", 40)


def test_two_tabs_lose_no_decision_and_undo_only_what_they_saw(project, example):
    add_bank(project, as_upload(example))
    tabs = [threading.Thread(target=decide, args=(project, Proposal(one.item_id, "keep"))) for one in example]
    for tab in tabs:
        tab.start()
    for tab in tabs:
        tab.join()
    seen = get_findings(project).decisions
    assert len(seen) == 40
    decide(project, Proposal("M01", "retire"))
    with pytest.raises(InputError, match="A later decision"):
        undo_decision(project, "M01", seen["M01"][-1])
    assert [made.action for made in get_findings(project).decisions["M01"]] == ["keep", "retire"]


def test_a_full_disk_is_named_and_spoils_nothing(project, example, monkeypatch):
    add_bank(project, as_upload(example.subset(range(3))))
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    monkeypatch.setattr(sqlite3, "connect", with_no_room)
    with pytest.raises(InputError, match="disk is full"):
        add_bank(project, as_upload(example))
    assert len(get_bank(project)) == 3


NO_NETWORK = """
import socket
def refuse(*arguments, **options):
    print("tried the network")
    raise OSError("no network")
socket.getaddrinfo = socket.socket.connect = refuse
"""


def test_without_a_network_a_cached_encoder_works_and_a_missing_one_is_explained(tmp_path):
    frozen_encoder(MINILM)
    arguments = ("predict", EXAMPLE_BANK, "--out", tmp_path / "out.csv")
    cached = run_command(*arguments, before=NO_NETWORK)
    assert (cached.returncode, cached.stdout) == (0, "")
    missing = run_command(*arguments, before=NO_NETWORK, HF_HUB_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    assert (missing.returncode, "could not be downloaded" in missing.stderr, "Traceback" in missing.stderr) == (
        2,
        True,
        False,
    )


def test_damage_anywhere_in_a_project_gives_a_message_or_does_no_harm(tmp_path):
    whole, rng, refused = open_example().path.read_bytes(), random.Random(0), []
    for number in range(40):
        start, damaged = rng.randrange(len(whole)), Project(tmp_path / f"{number}.mcqlab")
        damaged.path.write_bytes(whole[:start] + rng.randbytes(64) + whole[start + 64 :])
        try:
            assert len(get_measured_bank(damaged)) == 40
        except InputError as error:
            refused.append(error.message)
    assert refused
    assert all("damaged" in message for message in refused)


WHILE_TORCH_LOADS = """
import sys, types
from mcqlab.workflows.prefetch import prepare_for_torch
prepare_for_torch()
sys.modules["torch"] = types.ModuleType("torch")
from mcqlab.workflows import example, findings
print(len(findings.get_findings(example.open_example()).administrations[0].analysis.items))
"""


def test_an_analysis_survives_another_thread_being_halfway_through_importing_torch():
    assert subprocess.check_output([sys.executable, "-c", WHILE_TORCH_LOADS], text=True).strip() == "32"
