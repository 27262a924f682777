"""Decisions, and the rescorings that they made. Deleting a decision takes back all that it changed."""

from collections import defaultdict
from collections.abc import Iterable
from sqlite3 import Connection

from mcqlab.core.administration import Rescoring
from mcqlab.core.decisions import Decision
from mcqlab.core.records import to_json


def add_decision(db: Connection, uid: int, decision: Decision, change: int | None = None) -> int:
    row = (uid, decision.action, decision.note, decision.time, decision.detail, decision.earlier, change)
    return int(db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0)


def add_rescorings(db: Connection, decision: int, rescorings: Iterable[Rescoring]) -> None:
    rows = (
        (decision, each.administration, each.position, each.keys and to_json(each.keys), each.scoring)
        for each in rescorings
    )
    db.executemany("INSERT INTO rescorings VALUES (?, ?, ?, ?, ?)", rows)


def read_decisions(db: Connection) -> dict[int, list[Decision]]:
    """By uid, oldest first."""
    found = defaultdict(list)
    for uid, *fields in db.execute("SELECT uid, action, note, time, detail, earlier, id FROM decisions ORDER BY id"):
        found[uid].append(Decision(*fields))
    return dict(found)


def rescored_by(db: Connection, decision: int) -> list[int]:
    query = "SELECT DISTINCT administration FROM rescorings WHERE decision = ? ORDER BY 1"
    return [number for (number,) in db.execute(query, (decision,))]


def bank_change_of(db: Connection, decision: int) -> int | None:
    found = db.execute("SELECT id FROM bank_changes WHERE decision = ?", (decision,)).fetchone()
    return found[0] if found else None


def only_about(db: Connection, administration: int) -> list[int]:
    """The decisions that rescore it and change nothing else, or are on an item that nothing else holds."""
    query = """SELECT id FROM decisions WHERE (
            id IN (SELECT decision FROM rescorings WHERE administration = ?1)
            AND id NOT IN (SELECT decision FROM rescorings WHERE administration != ?1)
            AND id NOT IN (SELECT decision FROM bank_changes WHERE decision IS NOT NULL)
        ) OR (
            uid IN (SELECT uid FROM administered_items WHERE administration = ?1)
            AND uid NOT IN (SELECT uid FROM administered_items WHERE administration != ?1)
            AND uid NOT IN (SELECT uid FROM versions)
        )"""
    return [number for (number,) in db.execute(query, (administration,))]


def move_to_tied_items(db: Connection, administration: int) -> None:
    """Decisions made before the bank came go to the bank's items, so that they outlast the administration."""
    db.execute(
        """UPDATE decisions SET uid = ties.uid
        FROM administered_items AS own JOIN ties USING (administration, position)
        WHERE own.administration = ? AND decisions.uid = own.uid""",
        (administration,),
    )


def delete_decisions(db: Connection, numbers: Iterable[int]) -> None:
    db.executemany("DELETE FROM decisions WHERE id = ?", ((number,) for number in numbers))
