"""The projects in the user's data folder."""

import os
import re
import secrets
import shutil
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from mcqlab.core.errors import InputError
from mcqlab.core.words import checked_name
from mcqlab.formats.tables import Upload, write_file
from mcqlab.store import Project
from mcqlab.store.jobs import forget_jobs
from mcqlab.workflows.jobs import remove_locks, running_jobs

SUFFIX = ".mcqlab"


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


def rename_project(project: Project, name: str) -> None:
    if checked_name(name) != project.name:
        project.set_setting("name", unused_name(name))


def open_project_file(file: Upload) -> Project:
    """Add the file as a new project. It is checked and upgraded aside, so a damaged one never joins the list."""
    with tempfile.TemporaryDirectory(dir=projects_folder()) as scratch:
        aside = Project(Path(scratch) / "The uploaded file")
        write_file(aside.path, file.data)
        if not aside.is_intact():
            raise InputError(f"{file.name} is damaged.")
        aside.set_setting("name", name := unused_name(aside.name))
        forget_jobs(aside)
        return Project(Path(shutil.move(aside.path, new_path(name))))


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
    wanted = checked_name(wanted)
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
