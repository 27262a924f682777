"""A project's bank file: kept as it came, read, and read again when the user corrects how."""

from dataclasses import dataclass, field

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.formats.banks import KeyFormat, parse_bank, read_bank_table
from mcqlab.formats.tables import Problem, Table, Upload, load
from mcqlab.project.database import Project, derived, put_setting
from mcqlab.project.items import keyed_items, replace_items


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
        notes = receipt.notes + replace_items(db, receipt.bank.items)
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


def keyed_bank(project: Project) -> Bank:
    """The items under their file's name, with their rekeys and nothing else laid over them."""
    receipt = last_receipt(project)
    return Bank(tuple(keyed_items(project).values()), receipt.name if receipt else project.name)
