"""The tables of the current format, and the two that every format has: settings and revisions."""

import secrets
from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from mcqlab.core.records import from_json, to_json

FORMAT_VERSION = 2
_Value = TypeVar("_Value")


def create_tables(db: Connection) -> None:
    """Those that are missing. One statement at a time, since a script would end the transaction."""
    lines = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").splitlines()
    for statement in "\n".join(line for line in lines if not line.startswith("--")).split(";"):
        db.execute(statement.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def get_setting(db: Connection, name: str, kind: type[_Value]) -> _Value | None:
    found = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return from_json(kind, found[0]) if found else None


def put_setting(db: Connection, name: str, value: object) -> None:
    if value is None:
        db.execute("DELETE FROM settings WHERE name = ?", (name,))
    else:
        db.execute("REPLACE INTO settings VALUES (?, ?)", (name, to_json(value)))


def get_revision(db: Connection, topics: Iterable[str]) -> tuple[str, ...]:
    tokens = dict(db.execute("SELECT topic, token FROM revisions"))
    return tuple(tokens.get(topic, "") for topic in topics)


def renew_revisions(db: Connection, topics: Iterable[str]) -> None:
    db.executemany("REPLACE INTO revisions VALUES (?, ?)", [(topic, secrets.token_hex(8)) for topic in topics])
