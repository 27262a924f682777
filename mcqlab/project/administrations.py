"""Sets of responses kept in a project. Each is tied to its items' identities, and none replaces another."""

import io
import zipfile
import zlib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mcqlab.core.decisions import Decision
from mcqlab.core.errors import InputError
from mcqlab.core.matrix import Matrix
from mcqlab.core.records import from_json, to_json
from mcqlab.core.responses import Blanks, ItemAnswers, Responses
from mcqlab.formats.responses import read_responses
from mcqlab.formats.responses.labels import AnswerFormat
from mcqlab.formats.tables import Upload
from mcqlab.measure import irt
from mcqlab.project import decisions, links
from mcqlab.project.database import Project, derived, put_setting
from mcqlab.project.items import KEY_TOPICS, keyed_items
from mcqlab.project.links import Link
from mcqlab.project.uploads import keyed_bank

RESPONSE_TOPICS = (*KEY_TOPICS, "responses")
_SAVED = "name, about, choices, people"
_NOT_TIED = "These responses are not tied to the bank. If they belong to it, remove them and upload them again."


@dataclass(frozen=True)
class Options:
    """How one administration is analysed. `anchors` is a CSV table."""

    model: irt.Model | None = None
    priors: bool = True
    group: str | None = None
    reference: str | None = None
    blanks: Blanks = "auto"
    anchors: str | None = None


@dataclass(frozen=True)
class _About:
    items: tuple[ItemAnswers, ...]
    links: tuple[Link | None, ...]
    is_scored: bool
    is_sparse: bool
    blank_reading: str
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Administration:
    """The responses under the items' current ids, letters and keys; and what decisions on each item hang on."""

    responses: Responses
    subjects: Mapping[str, str]


def import_responses(
    project: Project, file: Upload, key: Upload | None = None, answer_format: AnswerFormat | None = None
) -> int:
    items = keyed_items(project)
    responses = read_responses(file, key, keyed_bank(project) if items else None, answer_format=answer_format)
    by_id = {item.item_id: Link.to(uid, item) for uid, item in items.items()}
    matrix, choices = responses.choices, io.BytesIO()
    (sparse.save_npz if matrix.is_sparse else np.savez)(choices, matrix.values)
    tied = tuple(map(by_id.get, responses.item_ids))
    about = _About(
        responses.items, tied, responses.is_scored, matrix.is_sparse, responses.blank_reading, responses.notes
    )
    options = Options(group=next((name for name in responses.group_columns if name.casefold() == "group"), None))
    saved = (to_json(options), to_json(about), choices.getvalue(), responses.people.to_parquet())
    with project.write("responses") as db:
        # Counting one set twice would halve every variance.
        for earlier in db.execute(f"SELECT {_SAVED} FROM administrations"):
            if _are_the_same(twin := _decode(*earlier)[0], responses):
                raise InputError(f"These responses are already in the project, as {twin.name}.")
        number = db.execute("INSERT INTO administrations VALUES (NULL, ?, ?, ?, ?, ?)", (file.name, *saved)).lastrowid
        put_setting(db, "administration", number)
    return int(number or 0)


def list_administrations(project: Project) -> dict[int, str]:
    return {
        number: f"{number}. {name}" for number, name in project.rows("SELECT id, name FROM administrations ORDER BY id")
    }


def chosen_administration(project: Project) -> int | None:
    known, chosen = list_administrations(project), project.setting("administration", int)
    return chosen if chosen in known else max(known, default=None)


def choose_administration(project: Project, number: int) -> None:
    with project.write("responses") as db:
        put_setting(db, "administration", number)


def delete_administration(project: Project, number: int) -> None:
    with project.write("responses") as db:
        db.execute("DELETE FROM administrations WHERE id = ?", (number,))


def analysis_options(project: Project, number: int) -> Options:
    return from_json(Options, _row(project, number, "options")[0])


@derived(*KEY_TOPICS, keep=8)
def administration(project: Project, number: int) -> Administration:
    (saved, tied), current = _decode(*_row(project, number, _SAVED)), keyed_items(project)
    taken, decided = {item.item_id for item in current.values()}, decisions.by_subject(project)
    items, subjects, linked = [], {}, []
    for answers, link in zip(saved.items, tied, strict=True):
        subject = str(link.uid) if link else f"{number}/{answers.item_id}"
        if link and (item := current.get(link.uid)):
            items.append(links.as_now(answers, link, item, saved.is_scored))
            linked.append((link, item))
        else:
            items.append(_outside_the_bank(answers, taken, () if saved.is_scored else decided.get(subject, ())))
        subjects[items[-1].item_id] = subject
    notes = (*saved.notes, _NOT_TIED) if current and not any(tied) else saved.notes
    responses = replace(saved, items=tuple(items), notes=notes)
    return Administration(links.allowing_for_edits(responses, linked), subjects)


def _decode(name: str, record: str, blob: bytes, table: bytes) -> tuple[Responses, tuple[Link | None, ...]]:
    about = from_json(_About, record)
    try:
        choices = Matrix(sparse.load_npz(io.BytesIO(blob)) if about.is_sparse else np.load(io.BytesIO(blob))["arr_0"])
        people = pd.read_parquet(io.BytesIO(table))
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, KeyError, EOFError) as error:
        raise InputError(f"The saved responses {name} are damaged. Restore the project from a copy.") from error
    return Responses(name, about.items, choices, people, about.is_scored, about.blank_reading, about.notes), about.links


def _are_the_same(first: Responses, second: Responses) -> bool:
    """By content, since the saved bytes differ between versions of NumPy and pandas."""
    ours, theirs = first.choices.values, second.choices.values
    return (
        ours.shape == theirs.shape
        and first.people["person_id"].tolist() == second.people["person_id"].tolist()
        and not (ours != theirs).sum()
    )


def _outside_the_bank(answers: ItemAnswers, taken: Container[str], made: Sequence[Decision]) -> ItemAnswers:
    rekeys = [decision.new_keys for decision in made if decision.new_keys]
    name = f"{answers.item_id} (not in the bank)" if answers.item_id in taken else answers.item_id
    return replace(answers, item_id=name, keys=rekeys[-1] if rekeys else answers.keys)


def _row(project: Project, number: int, columns: str) -> Any:
    if not (found := project.rows(f"SELECT {columns} FROM administrations WHERE id = ?", number)):
        raise InputError("These responses were deleted in another tab.")
    return found[0]
