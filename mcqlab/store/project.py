"""A project's file, and transactions on it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from mcqlab.core.errors import InputError
from mcqlab.store.schema import FORMAT_VERSION, create_tables, get_revision, get_setting, put_setting, renew_revisions

APPLICATION_ID = int.from_bytes(b"mcql")
# What the functions of this package work in. Others only pass it on.
Transaction = sqlite3.Connection
_WAIT_SECONDS = 60
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Project:
    """Holds no connection, so any thread or tab may use it. A file of an earlier format is upgraded on first use."""

    path: Path

    @property
    def name(self) -> str:
        """Listing a project does not upgrade it."""
        with self._connect("rw") as db:
            self._format_of(db)
            return get_setting(db, "name", str) or self.path.stem

    def initialise(self, name: str) -> None:
        with self._connect("rwc") as db:
            db.execute("BEGIN")
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            create_tables(db)
            put_setting(db, "name", name)
            db.commit()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the file."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self, *topics: str, seen: Mapping[str, str] | None = None) -> Iterator[sqlite3.Connection]:
        """All of it is saved or none. Results derived from the `topics` are then worked out anew.

        `seen` is the revision that the change was worked out from. If that has passed, nothing is written.
        """
        with self._transaction("BEGIN IMMEDIATE") as db:
            if seen and get_revision(db, seen) != tuple(seen.values()):
                raise InputError("The project was changed elsewhere meanwhile, so nothing was saved. Try again.")
            yield db
            renew_revisions(db, topics)
            db.commit()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self.read() as db:
            return db.execute(query, parameters).fetchall()

    def setting(self, name: str, kind: type[_Value]) -> _Value | None:
        with self.read() as db:
            return get_setting(db, name, kind)

    def set_setting(self, name: str, value: object) -> None:
        """Each setting is a topic of its own."""
        with self.write(name) as db:
            put_setting(db, name, value)

    def revision(self, *topics: str) -> dict[str, str]:
        with self.read() as db:
            return dict(zip(topics, get_revision(db, topics), strict=True))

    def is_intact(self) -> bool:
        with self._connect("rw") as db:
            self._format_of(db)
            return db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    def to_bytes(self) -> bytes:
        """A consistent copy, even while a job is writing. It is made beside the project, which is as private."""
        with tempfile.TemporaryDirectory(dir=self.path.parent) as scratch, self._connect("rw") as db:
            db.execute("VACUUM INTO ?", (os.fspath(copy := Path(scratch).absolute() / "copy"),))
            return copy.read_bytes()

    def _format_of(self, db: sqlite3.Connection) -> int:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(f"{self.path.name} is not an mcqlab project.")
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise InputError(f"{self.path.name} was saved by a newer mcqlab. Upgrade mcqlab to open it.")
        return version

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connect("rw") as db:
            # What is deleted is overwritten, since items are secret.
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF;")
            if self._format_of(db) < FORMAT_VERSION:
                self._upgrade(db)
            db.execute(begin)
            yield db

    def _upgrade(self, db: sqlite3.Connection) -> None:
        """One transaction, held in memory until its end, so that a kill leaves the old file as it was."""
        from mcqlab.store.format_1 import upgrade

        db.executescript("PRAGMA cache_spill = OFF; BEGIN IMMEDIATE;")
        # Another tab may have upgraded it while this one waited.
        if self._format_of(db) < FORMAT_VERSION:
            upgrade(db)
        db.commit()

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        # Not as_uri(): SQLite refuses the host that it makes of a Windows network share.
        address = f"file:{quote(os.fsencode(self.path.absolute()), safe='')}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)) as db:
                # The default reports text that is not UTF-8 as it does a fault in a query.
                db.text_factory = bytes.decode
                yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if cause := _explain(self.path.name, error):
                raise InputError(cause) from error
            raise


def _explain(name: str, error: Exception) -> str | None:
    """None for an error in mcqlab's own SQL, which is no fault of the file's."""
    causes = {
        "SQLITE_FULL": "The disk is full, so the last change was not saved. Free some space and try again.",
        "SQLITE_IOERR": "The disk is full or failing, so the last change was not saved.",
        "SQLITE_BUSY": "Another tab or program is writing to the project. Try again in a moment.",
        "SQLITE_READONLY": f"{name} is read-only, so it cannot be changed or upgraded. Work on a copy.",
        "SQLITE_CANTOPEN": f"{name} cannot be opened. It may have been deleted or moved.",
        "SQLITE_NOTADB": f"{name} is not an mcqlab project.",
        "SQLITE_TOOBIG": "This is too large to keep in a project.",
        "SQLITE_CORRUPT": f"{name} is damaged. Restore it from a copy.",
    }
    code = "SQLITE_CORRUPT" if isinstance(error, UnicodeDecodeError) else getattr(error, "sqlite_errorname", "")
    return causes.get("_".join(code.split("_")[:2]))
