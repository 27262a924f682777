"""Work out what the other pages show while the user reads this one."""

import threading
from contextlib import suppress
from importlib import import_module

from mcqlab.store import Project
from mcqlab.workflows.annotations import get_annotation_table
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.jobs import running_jobs
from mcqlab.workflows.levels import get_bank_table
from mcqlab.workflows.predictions import get_classroom, get_prediction_table

_WORKING = threading.Lock()


def prepare_for_torch() -> None:
    """Call before anything that may import torch beside other threads.

    SciPy asks sys.modules["torch"] once whether NumPy's arrays are tensors, and fails if another thread is halfway
    through importing it. This import has SciPy ask now.
    """
    import_module("scipy.stats")


def prefetch(project: Project) -> None:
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
    prepare_for_torch()
    findings = get_findings(project)
    if findings.predictions:
        get_classroom(project, get_prediction_table(project)["item_id"].iloc[0])
    if len(findings.bank):
        get_bank_table(project)
        get_annotation_table(project)
