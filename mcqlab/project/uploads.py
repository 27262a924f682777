"""Bring a bank file into a project, keeping each item's identity."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mcqlab.bank import Bank, Item, KeyFormat, match_items, parse_bank, read_bank_table
from mcqlab.bank.identity import has_new_key, letters_now
from mcqlab.errors import InputError
from mcqlab.project.database import Project, derived, put_setting
from mcqlab.records import from_json, to_json
from mcqlab.review.decisions import ACTIONS, Decision
from mcqlab.tables import Problem, Table, Upload, listing, load


@dataclass(frozen=True)
class Reading:
    """The user's corrections to how the file is read."""

    columns: dict[str, str] = field(default_factory=dict)
    key_format: KeyFormat | None = None
    encoding: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class SavedReceipt:
    name: str
    read_as: str
    columns: dict[str, str]
    key_format: KeyFormat
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]


def import_bank(project: Project, upload: Upload) -> None:
    keep_upload(project, upload)
    read_upload(project)


def keep_upload(project: Project, upload: Upload) -> None:
    """Save the file before reading it, so that a reading that fails can be corrected."""
    upload = load(upload)
    with project.write("upload") as db:
        db.execute("REPLACE INTO upload VALUES (1, ?, ?)", (upload.name, upload.data))
        put_setting(db, "reading", None)
        put_setting(db, "upload_pending", True)


def correct_reading(project: Project, reading: Reading) -> None:
    with project.write("upload") as db:
        put_setting(db, "reading", reading)
        put_setting(db, "upload_pending", True)


def discard_upload(project: Project) -> None:
    with project.write("upload") as db:
        db.execute("DELETE FROM upload")
        put_setting(db, "upload_pending", None)


def read_upload(project: Project) -> None:
    """Make the kept file's items the project's bank. If it cannot be read, the bank stays as it was."""
    table, reading = uploaded_table(project), last_reading(project)
    receipt = parse_bank(table, reading.columns, reading.key_format)
    with project.write("bank", "decisions") as db:
        notes = receipt.notes + _replace_items(db, receipt.bank.items)
        saved = SavedReceipt(
            table.name, table.read_as, dict(receipt.columns), receipt.key_format, receipt.problems, notes
        )
        put_setting(db, "receipt", saved)
        put_setting(db, "upload_pending", None)


def has_upload(project: Project) -> bool:
    return bool(project.rows("SELECT 1 FROM upload"))


def last_reading(project: Project) -> Reading:
    return project.setting("reading", Reading) or Reading()


def last_receipt(project: Project) -> SavedReceipt | None:
    return project.setting("receipt", SavedReceipt)


def is_pending(project: Project) -> bool:
    """Whether the last upload has not become the bank."""
    return bool(project.setting("upload_pending", bool))


@derived("upload")
def uploaded_table(project: Project) -> Table:
    if not (found := project.rows("SELECT name, data FROM upload")):
        raise InputError("The upload was discarded in another tab.")
    reading = last_reading(project)
    return read_bank_table(Upload(*found[0]), encoding=reading.encoding, sheet=reading.sheet)


@derived("bank")
def uploaded_items(project: Project) -> dict[int, Item]:
    """The current items as uploaded, in order, by the uid that responses and decisions hang on."""
    rows = project.rows("SELECT uid, data FROM items WHERE position IS NOT NULL ORDER BY position")
    return {uid: from_json(Item, data) for uid, data in rows}


def uploaded_bank(project: Project) -> Bank:
    receipt = last_receipt(project)
    return Bank(tuple(uploaded_items(project).values()), receipt.name if receipt else project.name)


def _replace_items(db: sqlite3.Connection, items: Sequence[Item]) -> tuple[str, ...]:
    rows = db.execute("SELECT uid, position IS NOT NULL, data FROM items").fetchall()
    known = [from_json(Item, data) for *_, data in rows]
    matches = match_items(known, items)
    db.execute("UPDATE items SET position = NULL")
    ids = {item.item_id for item in items}
    edited, overruled = [], []
    decided = {subject for (subject,) in db.execute("SELECT subject FROM decisions")}
    for position, item in enumerate(items):
        uid = None
        if position in matches:
            uid, before = rows[matches[position]][0], known[matches[position]]
            if item.item_id.startswith(item.derived_id) and before.item_id not in ids:
                ids.add(before.item_id)
                item = replace(item, item_id=before.item_id)
            edited += [item.item_id] * (before.fingerprint != item.fingerprint)
            overruled += [item.item_id] * (str(uid) in decided and _spend_rekeys(db, str(uid), before, item))
        uid = db.execute("REPLACE INTO items VALUES (?, ?, ?)", (uid, position, to_json(item))).lastrowid
        if str(uid) not in decided:
            _adopt_decision(db, str(uid), item)
    matched = set(matches.values())
    gone = sum(is_current and index not in matched for index, (_, is_current, _) in enumerate(rows))
    note = f"Rekeyed here earlier, and from now on keyed as in this file: {listing(overruled)}."
    return (*_describe_changes(len(items), len(matches), edited, gone), *[note] * bool(overruled)) if known else ()


def _spend_rekeys(db: sqlite3.Connection, subject: str, before: Item, item: Item) -> bool:
    """A file that changes an item's key, or replaces the option that a rekey chose, overrules that rekey for good."""
    texts = {option.letter: option.text for option in before.options}
    is_rekeyed = has_new_key(texts, [key.letter for key in before.keys], item)
    spent = False
    for number, data in db.execute("SELECT id, data FROM decisions WHERE subject = ?", (subject,)).fetchall():
        decision = from_json(Decision, data)
        is_on_offer = set(decision.new_keys) <= set(letters_now(decision.options, item))
        if decision.new_keys and not decision.is_spent and (is_rekeyed or not is_on_offer):
            db.execute(
                "UPDATE decisions SET data = ? WHERE id = ?", (to_json(replace(decision, is_spent=True)), number)
            )
            spent = True
    return spent


def _adopt_decision(db: sqlite3.Connection, subject: str, item: Item) -> None:
    """An exported bank brings decisions for items that have none here. Its keys are already the decided ones."""
    if (action := item.extra.get("decision")) in ACTIONS:
        decision = Decision(
            action, item.extra.get("decision_note", ""), "Imported", earlier=item.extra.get("decision_history", "")
        )
        db.execute("INSERT INTO decisions (subject, data) VALUES (?, ?)", (subject, to_json(decision)))


def _describe_changes(total: int, matched: int, edited: Sequence[str], gone: int) -> tuple[str, ...]:
    notes = [
        f"Against earlier uploads: {matched - len(edited):,} the same, {len(edited):,} edited, {total - matched:,} new."
    ]
    if edited:
        notes.append(f"Taken as edits of earlier items, whose responses and decisions they keep: {listing(edited)}.")
    if gone:
        notes.append(f"Earlier items not in this file: {gone:,}. Their records return if they are uploaded again.")
    return tuple(notes)
