"""Recorded decisions. Each item's form a stack: the last one stands, and undoing it brings back the one before."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mcqlab.core.decisions import ACTIONS, Decision
from mcqlab.core.identity import has_new_key, letters_now
from mcqlab.core.items import Item
from mcqlab.core.records import from_json, to_json
from mcqlab.project.database import Project, derived


def record(project: Project, subject: str, decision: Decision) -> None:
    with project.write(*_topics(decision)) as db:
        _insert(db, subject, decision)


def undo(project: Project, subject: str, seen: Decision) -> None:
    """Only the decision that the user saw, in case another tab has added one since."""
    with project.write(*_topics(seen)) as db:
        last = "SELECT max(id) FROM decisions WHERE subject = ?"
        db.execute(f"DELETE FROM decisions WHERE data = ? AND id = ({last})", (to_json(seen), subject))


@derived("decisions")
def by_subject(project: Project) -> dict[str, list[Decision]]:
    found = defaultdict(list)
    for subject, data in project.rows("SELECT subject, data FROM decisions ORDER BY id"):
        found[subject].append(from_json(Decision, data))
    return dict(found)


def rekeyed(item: Item, decisions: Sequence[Decision]) -> Item:
    for decision in (decision for decision in decisions if decision.new_keys and not decision.is_spent):
        now = letters_now(decision.options, item)
        if None not in (new := {now.get(letter) for letter in decision.new_keys}):
            options = tuple(replace(option, is_key=option.letter in new) for option in item.options)
            # Statistics that were imported describe the old key.
            item = replace(item, options=options, p_value=None, difficulty=None, discrimination=None, guessing=None)
    return item


def spend_rekeys(db: sqlite3.Connection, subject: str, before: Item, item: Item) -> bool:
    """A file that changes an item's key, or replaces the option that a rekey chose, overrules that rekey for good."""
    is_rekeyed = has_new_key(before.option_texts, before.key_letters, item)
    spent = []
    for number, data in db.execute("SELECT id, data FROM decisions WHERE subject = ?", (subject,)):
        decision = from_json(Decision, data)
        is_on_offer = set(decision.new_keys) <= set(letters_now(decision.options, item))
        if decision.new_keys and not decision.is_spent and (is_rekeyed or not is_on_offer):
            spent.append((to_json(replace(decision, is_spent=True)), number))
    db.executemany("UPDATE decisions SET data = ? WHERE id = ?", spent)
    return bool(spent)


def adopt_exported(db: sqlite3.Connection, subject: str, item: Item) -> None:
    """An exported bank brings decisions for items that have none here. Its keys are already the decided ones."""
    if (action := item.extra.get("decision")) in ACTIONS:
        note, history = (item.extra.get(column, "") for column in ("decision_note", "decision_history"))
        _insert(db, subject, Decision(action, note, "Imported", earlier=history))


def _insert(db: sqlite3.Connection, subject: str, decision: Decision) -> None:
    db.execute("INSERT INTO decisions (subject, data) VALUES (?, ?)", (subject, to_json(decision)))


def _topics(decision: Decision) -> tuple[str, ...]:
    return ("decisions", "rekeys") if decision.new_keys else ("decisions",)
