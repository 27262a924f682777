"""Items, their versions, the bank's changes, and the last uploaded file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from mcqlab.core.history import BankChange, ChangeKind, ItemHistory, ItemUpdate, Supplied, Tags
from mcqlab.core.records import from_json, to_json
from mcqlab.core.versions import Content, Version


def read_items(db: Connection) -> dict[int, ItemHistory]:
    """Every item that has a version. Rows are read in the order of their changes, so the latest one holds."""
    versions: dict[int, dict[int, Version]] = defaultdict(dict)
    for uid, number, parent, is_cosmetic, content in db.execute("SELECT * FROM versions ORDER BY uid, number"):
        wording = versions[uid][parent].wording if is_cosmetic else number
        versions[uid][number] = Version(uid, number, from_json(Content, content), parent, wording)
    supplied: dict[int, dict[int, Supplied]] = defaultdict(dict)
    for uid, version, data, _ in db.execute("SELECT uid, version, data, max(change) FROM supplied GROUP BY 1, 2"):
        supplied[uid][version] = from_json(Supplied, data)
    tags = {uid: data for uid, data, _ in db.execute("SELECT uid, data, max(change) FROM tags GROUP BY uid")}
    chosen = "SELECT uid, version FROM bank_versions JOIN bank_changes ON id = change {} ORDER BY uid, change"
    kinds = ("", "WHERE kind = 'upload'", "WHERE kind != 'upload'")
    current, uploaded, edited = (dict(db.execute(chosen.format(only))) for only in kinds)
    return {
        uid: ItemHistory(
            from_json(Tags, tags[uid]) if uid in tags else Tags(first_id),
            versions[uid],
            supplied[uid],
            current.get(uid) or max(versions[uid]),
            uploaded.get(uid),
            edited.get(uid),
        )
        for uid, first_id in db.execute("SELECT uid, first_id FROM items")
        if uid in versions
    }


def read_order(db: Connection) -> list[int]:
    found = db.execute("SELECT item_order FROM bank_changes WHERE kind = 'upload' ORDER BY id DESC LIMIT 1").fetchone()
    return from_json(list[int], found[0]) if found else []


def read_receipt(db: Connection) -> str | None:
    """The last upload's, as JSON."""
    found = db.execute("SELECT receipt FROM bank_changes WHERE kind = 'upload' ORDER BY id DESC LIMIT 1").fetchone()
    return found[0] if found else None


def list_changes(db: Connection) -> list[BankChange]:
    return [BankChange(*row) for row in db.execute("SELECT id, kind, time, summary FROM bank_changes ORDER BY id")]


def next_uid(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(uid), 0) + 1 FROM items").fetchone()[0])


def add_items(db: Connection, items: Iterable[tuple[int, str]]) -> None:
    """Each by its uid and id, unless it is there already."""
    db.executemany("INSERT OR IGNORE INTO items VALUES (?, ?)", items)


def add_versions(db: Connection, versions: Iterable[Version]) -> None:
    rows = ((each.uid, each.number, each.parent, each.is_cosmetic, to_json(each.content)) for each in versions)
    db.executemany("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?, ?)", rows)


def add_change(
    db: Connection,
    kind: ChangeKind,
    time: str,
    summary: str,
    updates: Sequence[ItemUpdate],
    *,
    order: Sequence[int] | None = None,
    receipt: str | None = None,
    decision: int | None = None,
) -> int:
    row = (kind, time, summary, None if order is None else to_json(list(order)), receipt, decision)
    change = db.execute("INSERT INTO bank_changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    versions = [update.version for update in updates if update.version]
    tags = [(update.uid, update.tags) for update in updates if update.tags]
    add_items(db, ((uid, own.item_id) for uid, own in tags))
    add_versions(db, versions)
    db.executemany("INSERT INTO bank_versions VALUES (?, ?, ?)", ((change, each.uid, each.number) for each in versions))
    db.executemany("INSERT INTO tags VALUES (?, ?, ?)", ((change, uid, to_json(own)) for uid, own in tags))
    supplied = ((change, each.uid, number, to_json(own)) for each in updates for number, own in each.supplied.items())
    db.executemany("INSERT INTO supplied VALUES (?, ?, ?, ?)", supplied)
    return int(change or 0)


def delete_change(db: Connection, number: int) -> None:
    db.execute("DELETE FROM bank_changes WHERE id = ?", (number,))
    delete_unused_versions(db)


def delete_unused_versions(db: Connection) -> None:
    """A version stays if anyone sat it, a later one was made from it, or it is all there is of a decided item."""
    db.execute(
        """DELETE FROM versions AS own
        WHERE NOT EXISTS (SELECT 1 FROM bank_versions WHERE uid = own.uid AND version = own.number)
        AND NOT EXISTS (SELECT 1 FROM ties WHERE uid = own.uid AND version = own.number)
        AND NOT EXISTS (SELECT 1 FROM versions WHERE uid = own.uid AND parent = own.number)
        AND NOT (number = 1 AND uid IN (SELECT uid FROM decisions))"""
    )


def items_changed_since(db: Connection, change: int) -> list[int]:
    """Of the items whose version this change set, those whose version a later one set too."""
    query = """SELECT DISTINCT uid FROM bank_versions
        WHERE change > ?1 AND uid IN (SELECT uid FROM bank_versions WHERE change = ?1)"""
    return [uid for (uid,) in db.execute(query, (change,))]


def set_cosmetic(db: Connection, version: Version, is_cosmetic: bool) -> None:
    query = "UPDATE versions SET is_cosmetic = ? WHERE uid = ? AND number = ? AND parent IS NOT NULL"
    db.execute(query, (is_cosmetic, version.uid, version.number))


def keep_file(db: Connection, name: str, data: bytes) -> None:
    db.execute("REPLACE INTO upload VALUES (1, ?, ?)", (name, data))


def read_file(db: Connection) -> tuple[str, bytes] | None:
    found: tuple[str, bytes] | None = db.execute("SELECT name, data FROM upload").fetchone()
    return found


def has_file(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM upload").fetchone())


def delete_file(db: Connection) -> None:
    db.execute("DELETE FROM upload")
