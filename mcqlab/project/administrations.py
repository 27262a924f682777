"""Sets of responses kept in a project. Each is tied to its items' identities, and none replaces another."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mcqlab import irt
from mcqlab.analysis import Analysis, analyze
from mcqlab.bank import Item
from mcqlab.bank.identity import has_new_key, letters_now
from mcqlab.errors import InputError
from mcqlab.matrix import Matrix
from mcqlab.project import decisions
from mcqlab.project.database import Project, derived, put_setting
from mcqlab.records import from_json, to_json
from mcqlab.responses import Blanks, ItemAnswers, Responses, read_responses
from mcqlab.responses.labels import AnswerFormat
from mcqlab.tables import Upload, listing

RESPONSE_TOPICS = (*decisions.KEY_TOPICS, "responses")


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
class _Link:
    """The bank item behind a column, as it stood when it was administered."""

    uid: int
    fingerprint: str
    options: dict[str, str]
    keys: tuple[str, ...]


@dataclass(frozen=True)
class _About:
    items: tuple[ItemAnswers, ...]
    links: tuple[_Link | None, ...]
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
    items = decisions.keyed_items(project)
    responses = read_responses(file, key, decisions.keyed_bank(project) if items else None, answer_format=answer_format)
    by_id = {
        item.item_id: _Link(
            uid, item.fingerprint, {o.letter: o.text for o in item.options}, tuple(key.letter for key in item.keys)
        )
        for uid, item in items.items()
    }
    links = tuple(by_id.get(item_id) for item_id in responses.item_ids)
    matrix, choices = responses.choices, io.BytesIO()
    about = _About(
        responses.items, links, responses.is_scored, matrix.is_sparse, responses.blank_reading, responses.notes
    )
    sparse.save_npz(choices, matrix.values) if matrix.is_sparse else np.savez(choices, matrix.values)
    options = Options(group=next((name for name in responses.group_columns if name.casefold() == "group"), None))
    saved = (to_json(options), to_json(about), choices.getvalue(), responses.people.to_parquet())
    with project.write("responses") as db:
        # Counting one set twice would halve every variance.
        twin = db.execute("SELECT name FROM administrations WHERE choices = ? AND people = ?", saved[2:]).fetchone()
        if twin:
            raise InputError(f"These responses are already in the project, as {twin[0]}.")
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
    return from_json(Options, _column(project, number, "options"))


def set_analysis_options(project: Project, number: int, options: Options) -> None:
    """Options that cannot be analysed are refused, so that a page never opens on an error."""
    _analysis(project, number, options)
    with project.write("responses") as db:
        db.execute("UPDATE administrations SET options = ? WHERE id = ?", (to_json(options), number))


def current_analysis(project: Project) -> Analysis | None:
    number = chosen_administration(project)
    return None if number is None else _lenient_analysis(project, number, analysis_options(project, number))


def all_responses(project: Project) -> list[Responses]:
    numbers = list_administrations(project)
    return [administration(project, n).responses.with_blanks(analysis_options(project, n).blanks) for n in numbers]


@derived(*decisions.KEY_TOPICS, keep=8)
def administration(project: Project, number: int) -> Administration:
    about, current = from_json(_About, _column(project, number, "about")), decisions.keyed_items(project)
    taken, decided = {item.item_id for item in current.values()}, decisions.by_subject(project)
    items, subjects, edited, unscorable, outdated = [], {}, [], [], []
    for answers, link in zip(about.items, about.links, strict=True):
        subject = str(link.uid) if link else f"{number}/{answers.item_id}"
        if link and (item := current.get(link.uid)):
            now = _as_now(answers, link, item, about.is_scored)
            edited += [item.item_id] * (link.fingerprint != item.fingerprint)
            unscorable += [item.item_id] * (not about.is_scored and now.key != item.key)
            outdated += [item.item_id] * (about.is_scored and has_new_key(link.options, link.keys, item))
        else:
            rekeys = [
                decision.new_keys for decision in decided.get(subject, ()) if decision.new_keys and not about.is_scored
            ]
            name = f"{answers.item_id} (not in the bank)" if answers.item_id in taken else answers.item_id
            now = replace(answers, item_id=name, keys=rekeys[-1] if rekeys else answers.keys)
        items.append(now)
        subjects[now.item_id] = subject
    notes = [f"Edited since these responses were given: {listing(edited)}."] * bool(edited)
    notes += [f"Scored by the key they had then, as today's was not on offer: {listing(unscorable)}."] * bool(
        unscorable
    )
    if current and not any(about.links):
        notes.append(
            "These responses are not tied to the bank. If they belong to it, delete them and upload them again."
        )
    blob = io.BytesIO(_column(project, number, "choices"))
    choices = Matrix(sparse.load_npz(blob) if about.is_sparse else np.load(blob)["arr_0"])
    if outdated:
        notes.append(f"Left out, since their 0s and 1s date from before a change of key: {listing(outdated)}.")
        choices = choices.recode([np.arange(256, dtype=np.uint8) * (item.item_id not in outdated) for item in items])
    people = pd.read_parquet(io.BytesIO(_column(project, number, "people")))
    name = _column(project, number, "name")
    responses = Responses(
        name, tuple(items), choices, people, about.is_scored, about.blank_reading, (*about.notes, *notes)
    )
    return Administration(responses, subjects)


@derived(*decisions.KEY_TOPICS)
def _analysis(project: Project, number: int, options: Options) -> Analysis:
    return analyze(
        administration(project, number).responses,
        options.model,
        priors=options.priors,
        group=options.group,
        reference=options.reference,
        anchors=Upload("The anchors", options.anchors.encode()) if options.anchors else None,
        blanks=options.blanks,
    )


@derived(*decisions.KEY_TOPICS)
def _lenient_analysis(project: Project, number: int, options: Options) -> Analysis:
    """Anchors that fitted once may not after a new upload or a rekey, and that must not lock the project."""
    try:
        return _analysis(project, number, options)
    except InputError as error:
        if not options.anchors:
            raise
        free = _analysis(project, number, replace(options, anchors=None))
        return replace(free, notes=(f"The anchors are not being used. {error.message}", *free.notes))


def _as_now(answers: ItemAnswers, link: _Link, item: Item, is_scored: bool) -> ItemAnswers:
    """Options that were reordered take their new letters, so that no answer lands on another option."""
    if is_scored:
        return replace(answers, item_id=item.item_id)
    now = letters_now(link.options, item)
    renamed = {old: now.get(old, f"{old} (then)") if old in link.options else old for old in answers.options}
    keys = tuple(key.letter for key in item.keys if key.letter in now.values()) or tuple(
        map(renamed.__getitem__, answers.keys)
    )
    return replace(answers, item_id=item.item_id, options=tuple(renamed.values()), keys=keys)


def _column(project: Project, number: int, column: str) -> Any:
    if not (found := project.rows(f"SELECT {column} FROM administrations WHERE id = ?", number)):
        raise InputError("These responses were deleted in another tab.")
    return found[0][0]
