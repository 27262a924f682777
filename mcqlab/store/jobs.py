"""The state of each kind of job's last run."""

from dataclasses import dataclass
from typing import Literal

from mcqlab.store.project import Project

Status = Literal["running", "cancelling", "done", "cancelled", "failed", "interrupted"]


@dataclass(frozen=True)
class Job:
    status: Status
    done: float
    message: str

    @property
    def is_active(self) -> bool:
        return self.status in ("running", "cancelling")


def read_jobs(project: Project) -> dict[str, Job]:
    """By kind."""
    return {kind: Job(*state) for kind, *state in project.rows("SELECT * FROM jobs")}


def save_job(project: Project, kind: str, job: Job) -> None:
    with project.write() as db:
        db.execute("REPLACE INTO jobs VALUES (?, ?, ?, ?)", (kind, job.status, job.done, job.message))


def save_progress(project: Project, kind: str, done: float, message: str) -> bool:
    """False if the job is being cancelled."""
    with project.write() as db:
        query = "UPDATE jobs SET done = ?, message = ? WHERE kind = ? AND status = 'running'"
        return bool(db.execute(query, (done, message, kind)).rowcount)


def cancel_job(project: Project, kind: str) -> None:
    with project.write() as db:
        db.execute("UPDATE jobs SET status = 'cancelling' WHERE kind = ? AND status = 'running'", (kind,))


def forget_jobs(project: Project) -> None:
    with project.write() as db:
        db.execute("DELETE FROM jobs")
