"""Upgrade a project from format 1.

Format 1 kept one text for each item, and scored every administration by that item's latest key. Here each
administration gets the version that it was sat in, and as its own scoring the one that format 1 last showed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from sqlite3 import Connection
from typing import Any

import numpy as np
import pandas as pd

from mcqlab.core.administration import AnalysisSettings, Rescoring, Tie
from mcqlab.core.decisions import Action, Decision
from mcqlab.core.errors import InputError
from mcqlab.core.history import ItemHistory, ItemUpdate, Supplied, Tags
from mcqlab.core.items import Item, Option, squash
from mcqlab.core.matrix import Matrix
from mcqlab.core.records import from_json
from mcqlab.core.responses import ItemAnswers, Responses, Scoring
from mcqlab.core.statistics import Statistics
from mcqlab.core.words import note_on
from mcqlab.store import administrations, banks, decisions
from mcqlab.store.schema import create_tables, put_setting, renew_revisions

_REBUILT = ("items", "administrations", "decisions", "model_files")
_LOST_STEM = "(This wording was overwritten before mcqlab kept versions.)"
_TIME = "Before the upgrade"


@dataclass(frozen=True)
class _Link:
    """The bank's item behind a column, as it was when the answers were uploaded."""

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
class _OldDecision:
    """A rekey has the options' texts as they then stood. It `is_spent` if a later upload overruled it."""

    action: Action
    note: str
    time: str
    old_keys: tuple[str, ...]
    new_keys: tuple[str, ...]
    options: dict[str, str]
    earlier: str
    is_spent: bool


@dataclass(frozen=True)
class _OptionCounts:
    count: int | None
    share: float | None


@dataclass(frozen=True)
class _ItemCounts:
    options: tuple[_OptionCounts, ...]


@dataclass
class _OldItem:
    """`rekeyed` is the item after each decision that changed its key, by the decision's new number."""

    uploaded: Item
    statistics: Statistics
    is_in_bank: bool
    history: ItemHistory
    rekeyed: dict[int, Item] = field(default_factory=dict)


def upgrade(db: Connection) -> None:
    for table in _REBUILT:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(db)
    db.execute("INSERT INTO model_parts SELECT model, name, 0, data FROM old_model_files")
    settings = {name: from_json(object, value) for name, value in db.execute("SELECT * FROM settings")}
    sittings = {
        number: from_json(_About, about) for number, about in db.execute("SELECT id, about FROM old_administrations")
    }
    items = _upgrade_bank(db, settings, [link for about in sittings.values() for link in about.links if link])
    uids = _outside_uids(db, sittings)
    rekeys = _upgrade_decisions(db, items, uids)
    for number, about in sittings.items():
        _upgrade_administration(db, number, about, settings.get("cut"), items, uids, rekeys)
    _upgrade_settings(db, settings, list(sittings))
    for table in _REBUILT:
        db.execute(f"DROP TABLE old_{table}")
    renew_revisions(db, ["bank", "administrations", "decisions"])


def _upgrade_bank(db: Connection, settings: Mapping[str, Any], links: Sequence[_Link]) -> dict[int, _OldItem]:
    sat = defaultdict(list)
    for link in links:
        sat[link.uid].append(link)
    items, updates = {}, []
    for uid, position, data in db.execute("SELECT * FROM old_items ORDER BY position").fetchall():
        item = from_json(Item, data)
        history = ItemHistory(Tags.of(item), {}, {}, 0, None)
        for each in (*(_as_sat(link, item) for link in sat[uid]), item):
            history = history.with_version(history.version_for(uid, each))
        items[uid] = _OldItem(item, _statistics(data), position is not None, history)
        supplied = {history.current: Supplied.of(item, items[uid].statistics)}
        updates.append(ItemUpdate(uid, history.version, history.tags, supplied))
    if items:
        banks.add_items(db, ((uid, item.uploaded.item_id) for uid, item in items.items()))
        banks.add_versions(db, (version for item in items.values() for version in item.history.versions.values()))
        corrections = {} if settings.get("upload_pending") else settings.get("reading", {})
        receipt = settings["receipt"] | {"corrections": corrections}
        order = [uid for uid, item in items.items() if item.is_in_bank]
        banks.add_change(db, "upload", _TIME, receipt["name"], updates, order=order, receipt=json.dumps(receipt))
    return items


def _statistics(data: str) -> Statistics:
    options = from_json(_ItemCounts, data).options
    counts = tuple(option.count for option in options if option.count is not None)
    shares = tuple(option.share for option in options if option.share is not None)
    return replace(from_json(Statistics, data), counts=counts, shares=shares)


def _as_sat(link: _Link, item: Item) -> Item:
    """Format 1 kept an earlier wording's options, but of its stem only a hash."""
    sat = replace(
        item, options=tuple(Option(letter, text, letter in link.keys) for letter, text in link.options.items())
    )
    return (
        sat
        if sat.fingerprint == link.fingerprint
        else replace(sat, passage="", stem=f"{_LOST_STEM} {link.fingerprint[:6]}")
    )


def _outside_uids(db: Connection, sittings: Mapping[int, _About]) -> dict[str, int]:
    """An identity for each item that only an administration names, under the subject that its decisions had."""
    names = {
        f"{number}/{answers.item_id}": answers.item_id
        for number, about in sittings.items()
        for answers, link in zip(about.items, about.links, strict=True)
        if not link
    }
    uids = {subject: uid for uid, subject in enumerate(names, banks.next_uid(db))}
    banks.add_items(db, ((uid, names[subject]) for subject, uid in uids.items()))
    return uids


def _upgrade_decisions(
    db: Connection, items: Mapping[int, _OldItem], uids: Mapping[str, int]
) -> dict[int, dict[int, tuple[str, ...]]]:
    """Gives the keys that each rekey named, by uid and then by the decision's new number."""
    rekeys: dict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for subject, data in db.execute("SELECT subject, data FROM old_decisions ORDER BY id").fetchall():
        # The decisions of an administration that was removed stayed in the file, unseen.
        if (uid := int(subject) if subject.isdigit() else uids.get(subject)) is None:
            continue
        old = from_json(_OldDecision, data)
        detail = f"from {' or '.join(old.old_keys)} to {' or '.join(old.new_keys)}" if old.new_keys else ""
        detail += " (a later upload now sets the key)" if old.is_spent else ""
        number = decisions.add_decision(db, uid, Decision(old.action, old.note, old.time, detail, old.earlier))
        if old.new_keys:
            rekeys[uid][number] = old.new_keys
        if old.new_keys and not old.is_spent and uid in items:
            _rekey_in_bank(db, uid, items[uid], old, number)
    return rekeys


def _rekey_in_bank(db: Connection, uid: int, item: _OldItem, old: _OldDecision, decision: int) -> None:
    now = _letters_now(old.options, item.uploaded)
    if None in (keys := {now.get(letter) for letter in old.new_keys}):
        return
    item.rekeyed[decision] = item.uploaded.with_keys([key for key in keys if key])
    uploaded, version = (item.history.version_for(uid, each) for each in (item.uploaded, item.rekeyed[decision]))
    # Any rekey hid the imported p-value and parameters, even one that went back to the file's key.
    kept = Statistics(
        sample_size=item.statistics.sample_size, counts=item.statistics.counts, shares=item.statistics.shares
    )
    supplied = Supplied.of(item.uploaded, item.statistics if version == uploaded else kept)
    update = ItemUpdate(uid, version, supplied={version.number: supplied})
    banks.add_change(db, "rekey", old.time, f"Rekeyed {item.uploaded.item_id}", [update], decision=decision)
    item.history = item.history.with_version(version)


def _upgrade_administration(
    db: Connection,
    number: int,
    about: _About,
    cut: Any,
    items: Mapping[int, _OldItem],
    uids: Mapping[str, int],
    rekeys: Mapping[int, Mapping[int, tuple[str, ...]]],
) -> None:
    query = "SELECT name, options, choices, people FROM old_administrations WHERE id = ?"
    name, settings, *tables = db.execute(query, (number,)).fetchone()
    try:
        choices, people, _ = administrations.decode_tables(name, about.is_sparse, *tables)
    except InputError:
        # Carried over as they are, to be named and removed.
        choices, people = Matrix(np.zeros((0, 0), np.uint8)), pd.DataFrame({"person_id": []})
    scored, owners, ties = [], [], {}
    rescorings: list[tuple[int, Rescoring]] = []
    for position, (answers, link) in enumerate(zip(about.items, about.links, strict=True)):
        owners.append(link.uid if link else uids[f"{number}/{answers.item_id}"])
        steps: dict[int, tuple[tuple[str, ...], Scoring]] = {}
        if link:
            item = items[link.uid]
            ties[position] = Tie(link.uid, item.history.version_for(link.uid, _as_sat(link, item.uploaded)).number)
        if link and item.is_in_bank:
            steps = {
                decision: _as_shown(answers, link, keyed, about.is_scored) for decision, keyed in item.rekeyed.items()
            }
            answers = answers.rescored(*_as_shown(answers, link, item.uploaded, about.is_scored))
        elif not about.is_scored:
            steps = {decision: (keys, "scored") for decision, keys in rekeys.get(owners[-1], {}).items()}
        scored.append(answers)
        rescorings += [(decision, Rescoring(number, position, *step)) for decision, step in steps.items()]
    changed = [
        f"{old.item_id} (sat with the key {link.keys[0] if about.is_scored else old.key})"
        for old, new, link in zip(about.items, scored, about.links, strict=True)
        if link and (set(old.keys), old.scoring) != (set(new.keys), new.scoring)
    ]
    lead = "The upgrade kept these as mcqlab 0.1.0 last scored them, after a change to the bank. Check them"
    form = next(
        (
            column
            for column in people
            if re.fullmatch(r"(test)?(form|booklet|version)(id)?", re.sub(r"[\W_]", "", column.casefold()))
        ),
        None,
    )
    notes = about.notes + note_on(lead, changed, 20)
    responses = Responses(
        name,
        tuple(scored),
        choices,
        people,
        about.is_scored,
        about.blank_reading,
        notes,
        people[form].array if form else None,
    )
    administrations.add_administration(db, responses, owners, from_json(AnalysisSettings, settings), cut, number)
    db.execute(
        "UPDATE answers SET choices = ?, people = ?, is_sparse = ? WHERE administration = ?",
        (*tables, about.is_sparse, number),
    )
    administrations.add_ties(db, number, ties)
    for decision, rescoring in rescorings:
        decisions.add_rescorings(db, decision, [rescoring])


def _as_shown(answers: ItemAnswers, link: _Link, item: Item, is_scored: bool) -> tuple[tuple[str, ...], Scoring]:
    """Answers were scored by the item's latest key if that option was on offer. Stale 0s and 1s were left out."""
    now = _letters_now(link.options, item)
    if is_scored:
        return answers.keys, "scored" if {now.get(key) for key in link.keys} == set(item.key_letters) else "dropped"
    return tuple(sorted(then for then, letter in now.items() if letter in item.key_letters)) or answers.keys, "scored"


def _letters_now(then: Mapping[str, str], item: Item) -> dict[str, str]:
    """How format 1 found an earlier option in the item: by its text, or by its place if only a spelling was mended."""
    now = {option.letter: squash(option.text) for option in item.options}
    found = {letter: letter for letter, text in then.items() if now.get(letter) == squash(text)}
    for letter, text in then.items():
        spare = [new for new in now if now[new] == squash(text) and new not in found.values()]
        if letter not in found and spare:
            found[letter] = spare[0]
    for letter in [letter for letter in then if letter in now and letter not in {*found, *found.values()}]:
        old, new = squash(then[letter]), now[letter]
        has_same_numbers = re.findall(r"-?\d+", old) == re.findall(r"-?\d+", new)
        if has_same_numbers and SequenceMatcher(None, old.casefold(), new.casefold()).ratio() >= 0.8:
            found[letter] = letter
    return found


def _upgrade_settings(db: Connection, settings: Mapping[str, Any], numbers: Sequence[int]) -> None:
    for name in ("receipt", "reading", "cut", "administration"):
        put_setting(db, name, None)
    put_setting(db, "corrections", settings.get("reading"))
    put_setting(db, "is_example", settings.get("receipt", {}).get("name") == "model-written example.csv" or None)
    # A model of the user's own was fitted on the scale of the administration that was selected.
    has_imported = db.execute("SELECT 1 FROM old_items WHERE json_extract(data, '$.difficulty') IS NOT NULL").fetchone()
    if numbers and settings.get("difficulty_model") and not has_imported:
        chosen = settings.get("administration")
        put_setting(db, "scale", chosen if chosen in numbers else max(numbers))
    # The number of an administration that was removed is not used again.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'administrations'")
    db.execute("UPDATE sqlite_sequence SET name = 'administrations' WHERE name = 'old_administrations'")
