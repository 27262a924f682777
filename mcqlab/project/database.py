"""A project's file: transactions, settings, and a cache of what is derived from it."""

import os
import secrets
import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar
from urllib.parse import quote

from cachetools import LRUCache

from mcqlab.core.errors import InputError
from mcqlab.core.records import from_json, to_json

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"mcql")
_WAIT_SECONDS = 60

_Value = TypeVar("_Value")
_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True)
class Project:
    """Holds no connection, so any thread or tab may use it."""

    path: Path

    @property
    def name(self) -> str:
        return self.setting("name", str) or self.path.stem

    def initialise(self, name: str) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        with self._connect("rwc") as db:
            db.executescript(
                f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {schema}"
            )
            put_setting(db, "name", name)
            db.commit()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the file."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self, *topics: str) -> Iterator[sqlite3.Connection]:
        """All of it is saved or none. Results derived from the `topics` are then worked out anew."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db
            db.executemany("REPLACE INTO revisions VALUES (?, ?)", [(topic, secrets.token_hex(8)) for topic in topics])
            db.commit()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self.read() as db:
            return db.execute(query, parameters).fetchall()

    def setting(self, name: str, kind: type[_Value]) -> _Value | None:
        found = self.rows("SELECT value FROM settings WHERE name = ?", name)
        return from_json(kind, found[0][0]) if found else None

    def set_setting(self, name: str, value: object) -> None:
        """Each setting is a topic of its own."""
        with self.write(name) as db:
            put_setting(db, name, value)

    def revision(self, *topics: str) -> tuple[str, ...]:
        tokens = dict(self.rows("SELECT topic, token FROM revisions"))
        return tuple(tokens.get(topic, "") for topic in topics)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connect("rw") as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise InputError(f"{self.path.name} is not an mcqlab project.")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{self.path.name} was saved by a newer mcqlab. Upgrade mcqlab to open it.")
            # What is deleted is overwritten, since items are secret.
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF;")
            db.execute(begin)
            yield db

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        # Not as_uri(): SQLite refuses the host that it makes of a Windows network share.
        address = f"file:{quote(os.fsencode(self.path.absolute()), safe='')}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)) as db:
                yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise InputError(_explain(self.path, error)) from error


def put_setting(db: sqlite3.Connection, name: str, value: object) -> None:
    if value is None:
        db.execute("DELETE FROM settings WHERE name = ?", (name,))
    else:
        db.execute("REPLACE INTO settings VALUES (?, ?)", (name, to_json(value)))


class _Slot(Generic[_Value]):
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: list[_Value] = []


def derived(
    *topics: str, keep: int = 4
) -> Callable[[Callable[Concatenate[Project, _Arguments], _Value]], Callable[Concatenate[Project, _Arguments], _Value]]:
    """Keep a function's result until one of the project's `topics` is written. Callers must not change it."""

    def decorate(compute: Callable[..., _Value]) -> Callable[..., _Value]:
        results: LRUCache[Hashable, _Slot[_Value]] = LRUCache(keep)
        lock = threading.Lock()

        @wraps(compute)
        def cached(project: Project, *args: Hashable, **kwargs: Hashable) -> _Value:
            key = (project, project.revision(*topics), args, tuple(kwargs.items()))
            with lock:
                slot = results.setdefault(key, _Slot())
            # A second tab waits for the first one's result instead of working it out too.
            with slot.lock:
                if not slot.value:
                    slot.value.append(compute(project, *args, **kwargs))
            return slot.value[0]

        return cached

    return decorate


def _explain(path: Path, error: Exception) -> str:
    causes = {
        "SQLITE_FULL": "The disk is full, so the last change was not saved. Free some space and try again.",
        "SQLITE_IOERR": "The disk is full or failing, so the last change was not saved.",
        "SQLITE_BUSY": "Another tab or program is writing to the project. Try again in a moment.",
        "SQLITE_READONLY": f"{path.name} is read-only, so the last change was not saved.",
        "SQLITE_CANTOPEN": f"{path.name} cannot be opened. It may have been deleted or moved.",
        "SQLITE_NOTADB": f"{path.name} is not an mcqlab project.",
    }
    code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    return causes.get(code, f"{path.name} is damaged. Restore it from a copy.")
