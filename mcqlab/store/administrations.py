"""Administrations: their answers, which are written once, and their items, ties and settings."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
import pandas as pd
from scipy import sparse

from mcqlab.core.administration import AdministeredItem, AnalysisSettings, Rescoring, Tie
from mcqlab.core.errors import InputError
from mcqlab.core.matrix import Matrix
from mcqlab.core.records import from_json, to_json
from mcqlab.core.responses import ItemAnswers, Responses
from mcqlab.store.banks import add_items

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Header:
    number: int
    name: str
    digest: str
    settings: AnalysisSettings
    cut: float | None


def list_headers(db: Connection) -> list[Header]:
    rows = db.execute("SELECT * FROM administrations ORDER BY id")
    return [
        Header(number, name, digest, from_json(AnalysisSettings, own), cut) for number, name, digest, own, cut in rows
    ]


def add_administration(
    db: Connection,
    responses: Responses,
    uids: Sequence[int],
    settings: AnalysisSettings,
    cut: float | None,
    number: int | None = None,
) -> int:
    header = (number, responses.name, responses.digest, to_json(settings), cut)
    number = int(db.execute("INSERT INTO administrations VALUES (?, ?, ?, ?, ?)", header).lastrowid or 0)
    matrix, choices = responses.choices, io.BytesIO()
    (sparse.save_npz if matrix.is_sparse else np.savez)(choices, matrix.values)
    forms = None if responses.form_names is None else pd.DataFrame({"form": responses.form_names}).to_parquet()
    reading = (responses.is_scored, matrix.is_sparse, responses.blank_reading, to_json(responses.notes))
    tables = (choices.getvalue(), responses.people.to_parquet(), forms)
    db.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (number, *reading, *tables))
    add_items(db, zip(uids, responses.item_ids, strict=True))
    rows = (
        (
            number,
            position,
            uid,
            item.item_id,
            to_json(item.options),
            to_json(item.keys),
            item.select_all,
            item.option_count,
            item.scoring,
        )
        for position, (uid, item) in enumerate(zip(uids, responses.items, strict=True))
    )
    db.executemany("INSERT INTO administered_items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", rows)
    return number


def read_answers(db: Connection, header: Header) -> Responses:
    """Without their items, which `read_items` gives."""
    if not (found := db.execute("SELECT * FROM answers WHERE administration = ?", (header.number,)).fetchone()):
        raise InputError(f"{header.name} was removed in another tab.")
    _, is_scored, is_sparse, blank_reading, notes, *tables = found
    choices, people, forms = decode_tables(header.name, is_sparse, *tables)
    return Responses(header.name, (), choices, people, bool(is_scored), blank_reading, from_json(Texts, notes), forms)


def decode_tables(
    name: str, is_sparse: bool, choices: bytes, people: bytes, forms: bytes | None = None
) -> tuple[Matrix, pd.DataFrame, pd.Categorical | None]:
    try:
        values = sparse.load_npz(io.BytesIO(choices)) if is_sparse else np.load(io.BytesIO(choices))["arr_0"]
        names = None if forms is None else pd.Categorical(pd.read_parquet(io.BytesIO(forms))["form"])
        return Matrix(values), pd.read_parquet(io.BytesIO(people)), names
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, KeyError, EOFError) as error:
        raise InputError(
            f"The saved responses {name} are damaged. Remove them, or restore the project from a copy."
        ) from error


def read_items(db: Connection, number: int) -> list[AdministeredItem]:
    query = "SELECT position, uid, version, letters, keys, scoring FROM ties WHERE administration = ?"
    ties = {
        position: Tie(uid, version, from_json(dict[str, str], letters), keys and from_json(Texts, keys), scoring)
        for position, uid, version, letters, keys, scoring in db.execute(query, (number,))
    }
    rescorings = defaultdict(list)
    query = "SELECT position, keys, scoring FROM rescorings WHERE administration = ? ORDER BY decision"
    for position, keys, scoring in db.execute(query, (number,)):
        rescorings[position].append(Rescoring(number, position, keys and from_json(Texts, keys), scoring))
    rows = db.execute("SELECT * FROM administered_items WHERE administration = ? ORDER BY position", (number,))
    return [
        AdministeredItem(
            uid,
            ItemAnswers(item_id, from_json(Texts, options), from_json(Texts, keys), bool(select_all), count, scoring),
            ties.get(position),
            tuple(rescorings[position]),
            None if is_anchor is None else bool(is_anchor),
        )
        for _, position, uid, item_id, options, keys, select_all, count, scoring, is_anchor in rows
    ]


def add_ties(db: Connection, number: int, ties: Mapping[int, Tie], change: int | None = None) -> None:
    """`ties` are by position."""
    rows = (
        (
            number,
            position,
            change,
            tie.uid,
            tie.version,
            to_json(tie.letters),
            tie.keys and to_json(tie.keys),
            tie.scoring,
        )
        for position, tie in ties.items()
    )
    db.executemany("INSERT INTO ties VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def tied_by(db: Connection, change: int) -> list[int]:
    return [number for (number,) in db.execute("SELECT DISTINCT administration FROM ties WHERE change = ?", (change,))]


def set_name(db: Connection, number: int, name: str) -> None:
    db.execute("UPDATE administrations SET name = ? WHERE id = ?", (name, number))


def set_settings(db: Connection, number: int, settings: AnalysisSettings) -> None:
    db.execute("UPDATE administrations SET settings = ? WHERE id = ?", (to_json(settings), number))


def set_cut(db: Connection, number: int, cut: float | None) -> None:
    db.execute("UPDATE administrations SET cut = ? WHERE id = ?", (cut, number))


def set_anchors(db: Connection, number: int, choices: Iterable[tuple[int, bool | None]]) -> None:
    """Each choice is a position, and whether that item is an anchor; None leaves it to the link."""
    query = "UPDATE administered_items SET is_anchor = ? WHERE administration = ? AND position = ?"
    db.executemany(query, ((choice, number, position) for position, choice in choices))


def delete_administration(db: Connection, number: int) -> None:
    db.execute("DELETE FROM administrations WHERE id = ?", (number,))
