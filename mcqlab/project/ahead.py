"""Work out what the other pages show while the user reads this one."""

import threading
from contextlib import suppress

from mcqlab.project.banks import annotation_table, bank_table
from mcqlab.project.database import Project
from mcqlab.project.jobs import running_jobs
from mcqlab.project.predicting import classroom, prediction_table
from mcqlab.project.reviewing import current_findings

_WORKING = threading.Lock()


def work_ahead(project: Project) -> None:
    threading.Thread(target=_work, args=(project,), daemon=True).start()


def _work(project: Project) -> None:
    """A page that needs a result waits for this thread's, and shows any error itself. A job would outdate them."""
    if not _WORKING.acquire(blocking=False):
        return
    try:
        with suppress(Exception):
            if not running_jobs(project):
                _fill_caches(project)
    finally:
        _WORKING.release()


def _fill_caches(project: Project) -> None:
    findings = current_findings(project)
    if findings.predictions:
        classroom(project, prediction_table(project)["item_id"].iloc[0])
    if len(findings.bank):
        bank_table(project)
        annotation_table(project)
