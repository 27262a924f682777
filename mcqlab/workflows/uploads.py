"""A bank's file: kept as it came, compared with the project's items, and applied."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from mcqlab.core.administration import Tie
from mcqlab.core.changes import UploadPlan, plan_upload
from mcqlab.core.decisions import ACTIONS, Decision, now
from mcqlab.core.errors import InputError
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank
from mcqlab.core.records import to_json
from mcqlab.core.words import listing
from mcqlab.formats.banks import AmbiguousKeysError, Receipt, parse_bank, read_bank_table
from mcqlab.formats.tables import Table, Upload, delimited, load
from mcqlab.measure.linking import usable_parameters
from mcqlab.store import Project, Transaction, administrations, banks, decisions, derived
from mcqlab.store.schema import put_setting
from mcqlab.workflows.administrations import TOPICS, plan_ties
from mcqlab.workflows.banks import Corrections, UploadReceipt, get_history, get_receipt


@dataclass(frozen=True)
class Preview:
    """What applying a file would do. `ties` are by administration; `revision` is the project's as it was compared."""

    file: Upload
    receipt: Receipt
    corrections: Corrections
    plan: UploadPlan
    ties: Mapping[int, Mapping[int, Tie]]
    notes: tuple[str, ...]
    is_first: bool
    revision: Mapping[str, str]


def preview_file(
    project: Project,
    file: Upload,
    corrections: Corrections,
    *,
    cosmetic: Collection[str] = (),
    overwritten: Collection[str] = (),
) -> Preview:
    receipt, corrections = _parse(project, _read_table(file, corrections), corrections)
    return _compare(project, file, receipt, corrections, cosmetic, overwritten)


def revise_preview(project: Project, seen: Preview, cosmetic: Collection[str], overwritten: Collection[str]) -> Preview:
    """With the user's choices. It still cannot be applied if the project has changed since it was seen."""
    revised = _compare(project, seen.file, seen.receipt, seen.corrections, cosmetic, overwritten)
    return replace(revised, revision=seen.revision)


def apply_preview(project: Project, preview: Preview) -> None:
    plan, read, file = preview.plan, preview.receipt, preview.file
    if undone := [change.item_id for change in plan.changes if change.undoes_rekey]:
        raise InputError(
            f"{file.name} would undo a rekey made in the project: {listing(undone, 10)}. "
            "Put the new key in the file, or choose to use the file's.",
            "Pass --overwrite ID for that.",
        )
    notes = (
        *read.notes,
        *([] if preview.is_first else [f"Against the bank before it: {plan.summary}."]),
        *preview.notes,
    )
    receipt = UploadReceipt(
        file.name,
        read.read_as,
        dict(read.columns),
        read.key_format,
        read.problems,
        notes,
        preview.corrections,
        _hash(file),
    )
    with project.write(*TOPICS, "decisions", "upload", seen=preview.revision) as db:
        summary = f"Uploaded {file.name}: {plan.summary}"
        change = banks.add_change(
            db, "upload", now(), summary, plan.updates, order=list(plan.items), receipt=to_json(receipt)
        )
        for number, ties in preview.ties.items():
            administrations.add_ties(db, number, ties, change)
        _adopt_exported_decisions(db, plan, change)
        _keep(db, file, preview.corrections, is_pending=False)


def carried_corrections(project: Project, file: Upload) -> Corrections:
    """The last upload's, as far as they fit this file."""
    last = receipt.corrections if (receipt := get_receipt(project)) else Corrections()
    if last == Corrections(key_format=last.key_format):
        return Corrections()
    try:
        table = read_bank_table(file)
        sheet = last.sheet if last.sheet in table.sheets else None
        encoding = last.encoding if delimited.is_a_guess(table.encoding) else None
        table = read_bank_table(file, encoding=encoding, sheet=sheet) if sheet or encoding else table
    except InputError:
        return Corrections(encoding=last.encoding)
    columns = {header: column for header, column in last.columns.items() if header in table.frame}
    return Corrections(columns, None, encoding, sheet)


def keep_upload(project: Project, file: Upload) -> None:
    """Save the file before reading it, so that a reading that fails can be corrected."""
    corrections = carried_corrections(project, file := load(file))
    with project.write("upload") as db:
        _keep(db, file, corrections, is_pending=True)


def correct_upload(project: Project, corrections: Corrections) -> None:
    with project.write("upload") as db:
        put_setting(db, "corrections", corrections)
        put_setting(db, "upload_pending", True)


def discard_upload(project: Project) -> None:
    with project.write("upload") as db:
        banks.delete_file(db)
        put_setting(db, "upload_pending", None)


def has_upload(project: Project) -> bool:
    with project.read() as db:
        return banks.has_file(db)


def is_pending(project: Project) -> bool:
    """Whether the kept file has yet to be applied."""
    return bool(project.setting("upload_pending", bool))


def get_corrections(project: Project) -> Corrections:
    return project.setting("corrections", Corrections) or Corrections()


@derived("upload", keep=2)
def get_uploaded_table(project: Project) -> Table:
    return _read_table(_kept_file(project), get_corrections(project))


@derived("upload", *TOPICS, keep=2)
def preview_upload(project: Project) -> Preview:
    """Of the kept file."""
    receipt, corrections = _parse(project, get_uploaded_table(project), get_corrections(project))
    return _compare(project, _kept_file(project), receipt, corrections, (), ())


def _kept_file(project: Project) -> Upload:
    with project.read() as db:
        if not (found := banks.read_file(db)):
            raise InputError("The upload was discarded in another tab.")
    return Upload(*found)


def _keep(db: Transaction, file: Upload, corrections: Corrections, is_pending: bool) -> None:
    banks.keep_file(db, file.name, file.data)
    put_setting(db, "corrections", corrections)
    put_setting(db, "upload_pending", is_pending or None)


def _hash(file: Upload) -> str:
    return hashlib.sha256(file.data).hexdigest()


def _read_table(file: Upload, corrections: Corrections) -> Table:
    return read_bank_table(file, encoding=corrections.encoding, sheet=corrections.sheet)


def _parse(project: Project, table: Table, corrections: Corrections) -> tuple[Receipt, Corrections]:
    """What the user last said of the keys answers the same question again, but never overrules a clear column."""
    try:
        return parse_bank(table, corrections.columns, corrections.key_format), corrections
    except AmbiguousKeysError as error:
        if not (last := get_receipt(project)) or last.corrections.key_format not in error.candidates:
            raise
        return _parse(project, table, replace(corrections, key_format=last.corrections.key_format))


def _compare(
    project: Project,
    file: Upload,
    receipt: Receipt,
    corrections: Corrections,
    cosmetic: Collection[str],
    overwritten: Collection[str],
) -> Preview:
    revision, history, last = project.revision(*TOPICS), get_history(project), get_receipt(project)
    with project.read() as db:
        next_uid, has_answers = banks.next_uid(db), bool(administrations.list_headers(db))
    is_reread = last is not None and last.file_hash == _hash(file) and last.corrections != corrections
    plan = plan_upload(history, receipt.bank, next_uid, cosmetic=cosmetic, overwritten=overwritten, is_reread=is_reread)
    ties, notes = plan_ties(project, {item.tags.item_id: item.version for item in plan.items.values()})
    notes = (*plan.notes, *notes)
    if has_answers and _moves_parameters(project, plan):
        notes += ("This file changes the imported parameters. If they set the scale, administrations are linked anew.",)
    if isinstance(project.setting("scale", object), int) and _brings_parameters(receipt.bank):
        notes += (
            "An administration sets the bank's scale, so this file's difficulties are not used. "
            "To use them, change what sets the scale on the Responses page.",
        )
    return Preview(file, receipt, corrections, plan, ties, notes, not history.order, revision)


def _brings_parameters(bank: Bank) -> bool:
    return bool(usable_parameters(BankHistory.of(bank).imported_parameters)) if bank.statistics else False


def _moves_parameters(project: Project, plan: UploadPlan) -> bool:
    before = usable_parameters(get_history(project).imported_parameters)
    after = (
        (plan.items[update.uid].versions[number].variant(), supplied.statistics)
        for update in plan.updates
        for number, supplied in update.supplied.items()
    )
    return any(variant in before and before[variant].difficulty != given.difficulty for variant, given in after)


def _adopt_exported_decisions(db: Transaction, plan: UploadPlan, change: int) -> None:
    """An exported bank brings decisions for items that have none here. Its keys are already the decided ones."""
    decided = decisions.read_decisions(db)
    for uid, item in plan.items.items():
        if (action := item.tags.extra.get("decision")) in ACTIONS and uid not in decided:
            note, history = (item.tags.extra.get(column, "") for column in ("decision_note", "decision_history"))
            decisions.add_decision(db, uid, Decision(action, note, "Imported", earlier=history), change)
