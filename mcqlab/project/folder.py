"""The projects in the user's data folder."""

import os
import re
import secrets
from pathlib import Path

from platformdirs import user_data_path

from mcqlab.core.errors import InputError
from mcqlab.project.database import Project
from mcqlab.project.jobs import remove_locks, running_jobs

SUFFIX = ".mcqlab"
_LONGEST_NAME = 80


def projects_folder() -> Path:
    folder = Path(os.environ.get("MCQLAB_HOME") or user_data_path("mcqlab", appauthor=False)) / "projects"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot keep projects in {folder}: {error.strerror}. Set MCQLAB_HOME.") from error
    return folder


def list_projects() -> dict[Project, str]:
    """Each project with its name, the last changed first. One that cannot be opened goes by its file's name."""
    paths = sorted(projects_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime_ns)
    return {Project(path): _name_of(Project(path)) for path in paths}


def create_project(name: str) -> Project:
    """A new, empty project. A name that is taken gets a number."""
    name = unused_name(name)
    project = Project(new_path(name))
    try:
        project.initialise(name)
    except InputError:
        project.path.unlink(missing_ok=True)
        raise
    return project


def delete_project(project: Project) -> None:
    if running_jobs(project):
        raise InputError("A job is running in this project. Cancel it first.")
    try:
        project.path.unlink(missing_ok=True)
        Path(f"{project.path}-journal").unlink(missing_ok=True)
        remove_locks(project)
    except OSError as error:
        raise InputError(
            f"{project.path.name} cannot be deleted: {error.strerror}. It may be open elsewhere."
        ) from error


def unused_name(wanted: str) -> str:
    if not (wanted := " ".join(wanted.split())[:_LONGEST_NAME]):
        raise InputError("Give the project a name.")
    taken = set(list_projects().values())
    return next(name for n in range(1, len(taken) + 2) if (name := wanted if n == 1 else f"{wanted} {n}") not in taken)


def new_path(name: str) -> Path:
    stub = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "project"
    return projects_folder() / f"{stub}-{secrets.token_hex(3)}{SUFFIX}"


def _name_of(project: Project) -> str:
    try:
        return project.name
    except InputError:
        return project.path.name
