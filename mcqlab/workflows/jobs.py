"""Work that outlives clicks and tabs. Its state is in the project's file.

A running job holds a file lock, which the system frees however the process ends. A job recorded
as running whose lock is free was therefore interrupted.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from mcqlab.core.errors import InputError, describe_fault
from mcqlab.core.progress import Progress
from mcqlab.store import Project
from mcqlab.store.jobs import Job, cancel_job, read_jobs, save_job, save_progress

__all__ = ["cancel_job"]

# Work returns a sentence on what it did.
Work = Callable[[Progress], str]

_REPORT_EVERY_SECONDS = 0.3


class _CancelledError(Exception):
    pass


def start_job(project: Project, kind: str, work: Work) -> threading.Thread:
    lock = _lock(project, kind)
    try:
        lock.acquire(timeout=0.5)
    except Timeout as error:
        raise InputError("This is already running, perhaps in another tab.") from error
    try:
        save_job(project, kind, Job("running", 0.0, "Starting"))
    except InputError:
        lock.release()
        raise
    thread = threading.Thread(target=_run, args=(project, kind, work, lock), daemon=True)
    thread.start()
    return thread


def last_job(project: Project, kind: str) -> Job | None:
    job = read_jobs(project).get(kind)
    if job and job.is_active:
        with suppress(Timeout), _lock(project, kind).acquire(timeout=0):
            # It may have ended properly since it was read.
            job = read_jobs(project).get(kind) or job
            return replace(job, status="interrupted") if job.is_active else job
    return job


def running_jobs(project: Project) -> list[str]:
    try:
        kinds = read_jobs(project)
    except InputError:
        return []
    return [kind for kind in kinds if (job := last_job(project, kind)) and job.is_active]


def remove_locks(project: Project) -> None:
    for path in _lock_folder(project).glob(f"{project.path.stem}.*"):
        path.unlink(missing_ok=True)


def _run(project: Project, kind: str, work: Work, lock: BaseFileLock) -> None:
    try:
        outcome = Job("done", 1.0, work(_reporter(project, kind)))
    except _CancelledError:
        outcome = Job("cancelled", 0.0, "")
    except InputError as error:
        outcome = Job("failed", 0.0, error.message)
    except Exception as error:
        logging.getLogger(__name__).exception("The job '%s' failed", kind)
        outcome = Job("failed", 0.0, f"{describe_fault(error)} The terminal that runs the server has the details.")
    try:
        # Where even this cannot be written, the job shows as interrupted.
        with suppress(InputError):
            save_job(project, kind, outcome)
    finally:
        lock.release()


def _reporter(project: Project, kind: str) -> Progress:
    last = 0.0

    def report(done: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last < _REPORT_EVERY_SECONDS:
            return
        last = time.monotonic()
        if not save_progress(project, kind, done, message):
            raise _CancelledError

    return report


def _lock_folder(project: Project) -> Path:
    return project.path.parent / "locks"


def _lock(project: Project, kind: str) -> BaseFileLock:
    return FileLock(_lock_folder(project) / f"{project.path.stem}.{kind}", thread_local=False)
