"""A project's items. Each keeps its uid from upload to upload, and responses and decisions hang on that."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from mcqlab.core.identity import match_items
from mcqlab.core.items import Item
from mcqlab.core.records import from_json, to_json
from mcqlab.core.words import note_on
from mcqlab.project import decisions
from mcqlab.project.database import Project, derived

KEY_TOPICS = ("bank", "rekeys")


@derived("bank")
def uploaded_items(project: Project) -> dict[int, Item]:
    """The current items as uploaded, in order, by uid."""
    rows = project.rows("SELECT uid, data FROM items WHERE position IS NOT NULL ORDER BY position")
    return {uid: from_json(Item, data) for uid, data in rows}


@derived(*KEY_TOPICS)
def keyed_items(project: Project) -> dict[int, Item]:
    """The same, with their rekeys applied."""
    decided = decisions.by_subject(project)
    return {uid: decisions.rekeyed(item, decided.get(str(uid), ())) for uid, item in uploaded_items(project).items()}


def replace_items(db: sqlite3.Connection, items: Sequence[Item]) -> tuple[str, ...]:
    """Make these the current items. The notes say how they differ from the earlier ones."""
    known = {uid: from_json(Item, data) for uid, data in db.execute("SELECT uid, data FROM items")}
    current = {uid for (uid,) in db.execute("SELECT uid FROM items WHERE position IS NOT NULL")}
    decided = {subject for (subject,) in db.execute("SELECT subject FROM decisions")}
    identified = _identify(known, items)
    db.execute("UPDATE items SET position = NULL")
    overruled = []
    for position, (earlier, item) in enumerate(identified):
        uid = db.execute("REPLACE INTO items VALUES (?, ?, ?)", (earlier, position, to_json(item))).lastrowid
        if str(uid) not in decided:
            decisions.adopt_exported(db, str(uid), item)
        elif earlier and decisions.spend_rekeys(db, str(uid), known[earlier], item):
            overruled.append(item.item_id)
    if not known:
        return ()
    matched = {uid: item for uid, item in identified if uid}
    edited = [item.item_id for uid, item in matched.items() if known[uid].fingerprint != item.fingerprint]
    return (
        *_describe_changes(len(items), len(matched), edited, len(current - set(matched))),
        *note_on("Rekeyed here earlier, and from now on keyed as in this file", overruled),
    )


def _identify(known: dict[int, Item], items: Sequence[Item]) -> list[tuple[int | None, Item]]:
    """Each item with its uid, if it has one. An item that was named after its words keeps that name when edited."""
    uids, ids = list(known), {item.item_id for item in items}
    identified: list[tuple[int | None, Item]] = [(None, item) for item in items]
    for position, index in sorted(match_items(list(known.values()), items).items()):
        item, earlier_id = items[position], known[uids[index]].item_id
        if item.item_id.startswith(item.derived_id) and earlier_id not in ids:
            ids.add(earlier_id)
            item = replace(item, item_id=earlier_id)
        identified[position] = uids[index], item
    return identified


def _describe_changes(total: int, matched: int, edited: Sequence[str], gone: int) -> list[str]:
    same = matched - len(edited)
    notes = [
        f"Against earlier uploads: {same:,} the same, {len(edited):,} edited, {total - matched:,} new.",
        *note_on("Taken as edits of earlier items, whose responses and decisions they keep", edited),
    ]
    if gone:
        notes.append(f"Earlier items not in this file: {gone:,}. Their records return if they are uploaded again.")
    return notes
