"""A project's bank: reading it, editing an item, and taking a change back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mcqlab.core.decisions import now
from mcqlab.core.errors import InputError
from mcqlab.core.history import NOTHING_SUPPLIED, BankChange, BankHistory, ItemHistory, ItemUpdate
from mcqlab.core.items import LETTERS, Item, Option
from mcqlab.core.records import from_json
from mcqlab.core.versions import Version, describe_edit
from mcqlab.core.words import listing
from mcqlab.formats.banks import KeyFormat
from mcqlab.formats.tables import Problem, clean_text, limits
from mcqlab.store import Project, Transaction, administrations, banks, derived
from mcqlab.store.schema import put_setting


@dataclass(frozen=True)
class Corrections:
    """What the user has said about how a bank's file is to be read."""

    columns: dict[str, str] = field(default_factory=dict)
    key_format: KeyFormat | None = None
    encoding: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class UploadReceipt:
    name: str
    read_as: str
    columns: dict[str, str]
    key_format: KeyFormat
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    corrections: Corrections
    file_hash: str = ""


@derived("bank")
def get_receipt(project: Project) -> UploadReceipt | None:
    with project.read() as db:
        saved = banks.read_receipt(db)
    return from_json(UploadReceipt, saved) if saved else None


@derived("bank")
def get_history(project: Project) -> BankHistory:
    receipt = get_receipt(project)
    with project.read() as db:
        items, order = banks.read_items(db), banks.read_order(db)
    if not items.keys() >= set(order):
        raise InputError(f"{project.path.name} is damaged. Restore it from a copy.")
    return BankHistory(receipt.name if receipt else project.name, items, order)


def list_changes(project: Project) -> list[BankChange]:
    with project.read() as db:
        return banks.list_changes(db)


def edit_item(
    project: Project,
    seen: Version,
    *,
    passage: str,
    stem: str,
    options: Sequence[str],
    keys: Sequence[int],
    is_cosmetic: bool = False,
) -> None:
    """Make the next version. `keys` are positions among the `options`, of which empty ones are left out."""
    revision, item = project.revision("bank"), get_history(project).items.get(seen.uid)
    if item is None or item.version != seen:
        raise InputError("This item was changed elsewhere meanwhile, so your edit was not saved. Look at it again.")
    texts = {position: text for position, text in enumerate(map(clean_text, options)) if text}
    _check_edit(clean_text(stem), texts, keys, passage)
    made = tuple(
        Option(letter, text, position in keys) for letter, (position, text) in zip(LETTERS, texts.items(), strict=False)
    )
    edited = Item(item.tags.item_id, clean_text(stem), made, clean_text(passage))
    if (update := plan_edit(item, edited, is_cosmetic)).version == seen:
        raise InputError("Nothing was changed.")
    assert update.version
    summary = f"Edited {edited.item_id}: {describe_edit(seen.content, update.version.content)}"
    with project.write("bank", seen=revision) as db:
        banks.add_change(db, "edit", now(), summary, [update])


def plan_edit(item: ItemHistory, edited: Item, is_cosmetic: bool = False) -> ItemUpdate:
    """A new version in the same wording inherits the file's rationales and estimates."""
    old, version = item.version, item.version_for(item.version.uid, edited, is_cosmetic)
    carried = item.supplied.get(old.number, NOTHING_SUPPLIED).carried(old.content, version.content)
    inherits = version.number not in item.supplied and version.wording == old.wording
    # The statistics are not copied, so that they go again if the edit is no longer called cosmetic.
    supplied = {version.number: replace(carried, statistics=NOTHING_SUPPLIED.statistics)} if inherits else {}
    return ItemUpdate(old.uid, version, supplied=supplied)


def mark_cosmetic(project: Project, version: Version, is_cosmetic: bool) -> None:
    """Whether the edit that made this version keeps its parent's statistics."""
    with project.write("bank") as db:
        banks.set_cosmetic(db, version, is_cosmetic)


def last_undoable_change(project: Project) -> BankChange | None:
    """A rekey is undone with its decision."""
    return next((change for change in reversed(list_changes(project)) if change.kind != "rekey"), None)


def describe_undo(project: Project, change: BankChange) -> list[str]:
    with project.read() as db:
        _refuse_if_rekeyed(db, get_history(project), change)
        tied = administrations.tied_by(db, change.number)
        names = [header.name for header in administrations.list_headers(db) if header.number in tied]
    untied = f"These are no longer tied to the bank, and lose any keys that it gave them: {listing(names, 10)}."
    return [
        f"{change.time}: {change.summary}",
        "The bank goes back to what it was before. Answers keep the versions that they were given under.",
        *([untied] if names else []),
    ]


def undo_change(project: Project, change: BankChange) -> None:
    """Only the last upload or edit, and only the one that the user saw."""
    revision, history = project.revision("bank"), get_history(project)
    if change != last_undoable_change(project):
        raise InputError("This is no longer the bank's last change, so nothing was undone.")
    with project.write("bank", "administrations", "decisions", "upload", seen=revision) as db:
        _refuse_if_rekeyed(db, history, change)
        banks.delete_change(db, change.number)
        if change.kind == "upload":
            banks.delete_file(db)
            put_setting(db, "upload_pending", None)


def _refuse_if_rekeyed(db: Transaction, history: BankHistory, change: BankChange) -> None:
    if rekeyed := [history.items[uid].tags.item_id for uid in banks.items_changed_since(db, change.number)]:
        raise InputError(f"Since then, {listing(rekeyed)} was rekeyed. Undo that on the Review page first.")


def _check_edit(stem: str, texts: Mapping[int, str], keys: Sequence[int], passage: str) -> None:
    faults = {
        "The stem is empty.": not stem,
        f"An item needs 2 to {len(LETTERS)} options.": not 2 <= len(texts) <= len(LETTERS),
        "Choose a key among the options that have text, and leave at least one distractor.": not (
            keys and set(keys) < set(texts)
        ),
        f"A text is over {limits.CELL_CHARACTERS:,} characters long.": max(map(len, [stem, passage, *texts.values()]))
        > limits.CELL_CHARACTERS,
    }
    if fault := next((fault for fault, is_there in faults.items() if is_there), None):
        raise InputError(fault)
