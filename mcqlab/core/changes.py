"""What an uploaded bank would change in a project's items."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from mcqlab.core.history import NOTHING_SUPPLIED, BankHistory, ItemHistory, ItemUpdate, Supplied, Tags
from mcqlab.core.identity import match_items
from mcqlab.core.items import Bank
from mcqlab.core.statistics import NO_STATISTICS, Statistics
from mcqlab.core.versions import Content, Version, describe_edit, quote_edit
from mcqlab.core.words import listing, note_on

# In the order in which a reader needs to see them. "kept" is an edit made in the project that the file lacks.
Kind = Literal["new key", "edited", "removed", "kept", "added", "statistics", "tags"]
KINDS: dict[Kind, str] = {
    "new key": "with a new key",
    "edited": "edited",
    "removed": "removed",
    "kept": "kept as edited here",
    "added": "added",
    "statistics": "with other statistics or estimates",
    "tags": "with other tags",
}


@dataclass(frozen=True)
class ItemChange:
    """`can_be_cosmetic` if it makes a version in new words. `words` quotes those that differ.

    A change that `undoes_rekey` is made only if the user asks for it.
    """

    item_id: str
    kind: Kind
    what: str = ""
    can_be_cosmetic: bool = False
    words: str = ""
    undoes_rekey: bool = False


@dataclass(frozen=True)
class UploadPlan:
    """`items` has the bank as it would then be: each item's history, by uid and in order."""

    changes: Sequence[ItemChange]
    updates: Sequence[ItemUpdate]
    items: Mapping[int, ItemHistory]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        kinds = Counter(change.kind for change in self.changes)
        same = len(self.items) - (len(self.changes) - kinds["removed"])
        parts = [f"{kinds[kind]:,} {label}" for kind, label in KINDS.items() if kinds[kind]]
        return ", ".join([*parts, f"{same:,} the same"] if same else parts)


def plan_upload(
    history: BankHistory,
    bank: Bank,
    next_uid: int,
    *,
    cosmetic: Collection[str] = (),
    overwritten: Collection[str] = (),
    is_reread: bool = False,
) -> UploadPlan:
    """The edits to the `cosmetic` ids keep their statistics. For the `overwritten`, the file beats edits made here.

    A file that `is_reread`, with its columns corrected, has the right statistics for whatever it now says.
    """
    known, unused, in_bank = _identify(history, bank), count(next_uid), set(history.order)
    changes, updates, items, outdated = [], [], {}, []
    for position, item in enumerate(bank):
        uid, item_id = known.get(position) or (next(unused), item.item_id)
        supplied, item = Supplied.of(item, bank.statistics_of(item)), replace(item, item_id=item_id)
        old = history.items.get(uid) or ItemHistory(Tags(""), {}, {}, 0, None)
        version = old.version_for(uid, item, item_id in cosmetic)
        if not bank.statistics:
            supplied = replace(supplied, statistics=old.supplied.get(version.number, NOTHING_SUPPLIED).statistics)
        elif not is_reread and (holding := _still_holding(old, version, supplied.statistics)) != supplied.statistics:
            supplied = replace(supplied, statistics=holding)
            outdated.append(item_id)
        is_kept = version.number == old.uploaded != old.current and item_id not in overwritten
        update = _update(old, version, Tags.of(item), supplied, is_kept)
        items[uid] = replace(old if is_kept else old.with_version(version), tags=Tags.of(item))
        updates += [update] if update != ItemUpdate(uid) else []
        changes += (
            _describe(old, version, update, is_kept, item_id, item_id in overwritten)
            if uid in in_bank
            else [ItemChange(item_id, "added")]
        )
    changes += [ItemChange(history.items[uid].tags.item_id, "removed") for uid in history.order if uid not in items]
    notes = note_on("Their statistics in the file are those of an earlier version, and stay with that", outdated, 10)
    if not bank.statistics and history.bank.statistics:
        notes += ("This file has no statistics, so items that are unchanged keep those that they have.",)
    return UploadPlan(sorted(changes, key=lambda change: list(KINDS).index(change.kind)), updates, items, notes)


def _identify(history: BankHistory, bank: Bank) -> dict[int, tuple[int, str]]:
    """The uid and id of each item that is known, by its position: as it stands now, or as an earlier version."""
    found: dict[int, int] = {}
    today = [item.version for item in history.items.values()]
    uploaded = [item.versions[item.uploaded] for item in history.items.values() if item.uploaded]
    first = [item.versions[min(item.versions)] for item in history.items.values()]
    for versions in (today, uploaded, first):
        taken, left = set(found.values()), [position for position in range(len(bank)) if position not in found]
        candidates = [version for version in versions if left and version.uid not in taken]
        as_items = [history.items[version.uid].as_item(version) for version in candidates]
        matches = match_items(as_items, [bank.items[position] for position in left]) if candidates else {}
        found |= {left[index]: candidates[match].uid for index, match in matches.items()}
    ids, identified = set(bank.by_id), {}
    for position, uid in sorted(found.items()):
        item, earlier_id = bank.items[position], history.items[uid].tags.item_id
        # An item that was named after its words keeps that name when they change.
        keeps_name = earlier_id not in ids and item.has_derived_id
        identified[position] = uid, earlier_id if keeps_name else item.item_id
        ids.add(identified[position][1])
    return identified


def _still_holding(old: ItemHistory, version: Version, given: Statistics) -> Statistics:
    """Whoever edits an item in a spreadsheet leaves its old statistics in the row."""
    if given != old.supplied.get(version.number, NOTHING_SUPPLIED).statistics:
        for number, earlier in old.supplied.items():
            other = old.versions[number]
            if earlier.statistics == given and other.variant() != version.variant():
                is_same_wording = other.wording == version.wording
                return earlier.carried(other.content, version.content).statistics if is_same_wording else NO_STATISTICS
    return given


def _update(old: ItemHistory, version: Version, tags: Tags, supplied: Supplied, is_kept: bool) -> ItemUpdate:
    new = {version.number: supplied} if supplied != old.supplied.get(version.number, NOTHING_SUPPLIED) else {}
    if new and is_kept and old.version.wording == version.wording:
        new[old.current] = supplied.carried(version.content, old.version.content)
    is_settled = is_kept or version.number == old.current == old.uploaded
    return ItemUpdate(version.uid, None if is_settled else version, None if tags == old.tags else tags, new)


def _describe(
    old: ItemHistory, version: Version, update: ItemUpdate, is_kept: bool, item_id: str, is_overwritten: bool
) -> list[ItemChange]:
    before: Content = old.version.content
    if is_kept:
        return [
            ItemChange(item_id, "kept", f"{describe_edit(version.content, before)}: made here, and not in the file")
        ]
    parts = [f"was {old.tags.item_id}"] if item_id != old.tags.item_id else []
    if version.number == old.current:
        parts += [listing(tags, 4)] if update.tags and (tags := update.tags.differences(old.tags)) else []
        kind: Kind = "statistics" if update.supplied else "tags"
        return [ItemChange(item_id, kind, "; ".join(parts))] if parts or update.supplied else []
    parts.append(describe_edit(before, version.content))
    if version.number in old.versions:
        parts.append(f"back to version {version.number}")
    if old.uploaded and old.uploaded != old.current:
        parts.append(f"in place of what was changed here ({describe_edit(old.versions[old.uploaded].content, before)})")
    has_new_key = before.ids_of(before.keys) != version.content.ids_of(version.content.keys)
    is_new_wording = (
        version.number not in old.versions and version.content.words != old.versions[version.parent or 1].content.words
    )
    return [
        ItemChange(
            item_id,
            "new key" if has_new_key else "edited",
            "; ".join(parts),
            is_new_wording,
            quote_edit(before, version.content),
            old.is_rekey_undone_by(version) and not is_overwritten,
        )
    ]
