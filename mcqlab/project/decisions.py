"""Recorded decisions. Each item's form a stack: the last one stands, and undoing it brings back the one before."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mcqlab.bank import Bank, Item
from mcqlab.bank.identity import letters_now
from mcqlab.project.database import Project, derived
from mcqlab.project.uploads import uploaded_bank, uploaded_items
from mcqlab.records import from_json, to_json
from mcqlab.review.decisions import Decision

KEY_TOPICS = ("bank", "rekeys")


def record(project: Project, subject: str, decision: Decision) -> None:
    with project.write("decisions", *["rekeys"] * bool(decision.new_keys)) as db:
        db.execute("INSERT INTO decisions (subject, data) VALUES (?, ?)", (subject, to_json(decision)))


def undo(project: Project, subject: str, seen: Decision) -> None:
    """Only the decision that the user saw, in case another tab has added one since."""
    with project.write("decisions", *["rekeys"] * bool(seen.new_keys)) as db:
        last = "SELECT max(id) FROM decisions WHERE subject = ?"
        db.execute(f"DELETE FROM decisions WHERE data = ? AND id = ({last})", (to_json(seen), subject))


@derived("decisions")
def by_subject(project: Project) -> dict[str, list[Decision]]:
    found = defaultdict(list)
    for subject, data in project.rows("SELECT subject, data FROM decisions ORDER BY id"):
        found[subject].append(from_json(Decision, data))
    return dict(found)


@derived(*KEY_TOPICS)
def keyed_items(project: Project) -> dict[int, Item]:
    """The uploaded items by uid, with their rekeys applied."""
    decided = by_subject(project)
    return {uid: _rekeyed(item, decided.get(str(uid), ())) for uid, item in uploaded_items(project).items()}


def keyed_bank(project: Project) -> Bank:
    return Bank(tuple(keyed_items(project).values()), uploaded_bank(project).name)


def _rekeyed(item: Item, decisions: Sequence[Decision]) -> Item:
    for decision in (decision for decision in decisions if decision.new_keys and not decision.is_spent):
        now = letters_now(decision.options, item)
        if None not in (new := {now.get(letter) for letter in decision.new_keys}):
            options = tuple(replace(option, is_key=option.letter in new) for option in item.options)
            # Statistics that were imported describe the old key.
            item = replace(item, options=options, p_value=None, difficulty=None, discrimination=None, guessing=None)
    return item
