"""A project's file, to take to another machine and open there."""

import shutil
import tempfile
from pathlib import Path

from mcqlab.core.errors import InputError
from mcqlab.formats.tables import Upload, write_file
from mcqlab.project.database import Project, put_setting
from mcqlab.project.folder import new_path, projects_folder, unused_name


def project_bytes(project: Project) -> bytes:
    """A consistent copy, even while a job is writing."""
    with project.read() as db:
        return db.serialize()


def open_project_file(file: Upload) -> Project:
    """Add the file as a new project. It is checked aside, so a damaged one never joins the list."""
    with tempfile.TemporaryDirectory(dir=projects_folder()) as scratch:
        aside = Project(Path(scratch) / "The uploaded file")
        write_file(aside.path, file.data)
        if aside.rows("PRAGMA integrity_check") != [("ok",)]:
            raise InputError(f"{file.name} is damaged.")
        name = unused_name(aside.name)
        with aside.write() as db:
            put_setting(db, "name", name)
            db.execute("DELETE FROM jobs")
        return Project(Path(shutil.move(aside.path, new_path(name))))
