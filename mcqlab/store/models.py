"""Checkpoints and benchmark calibrations, as named files."""

from collections import defaultdict
from collections.abc import Mapping

from mcqlab.store.project import Project
from mcqlab.store.schema import put_setting

PART_BYTES = 64_000_000


def list_models(project: Project, kind: str) -> dict[str, str]:
    """Names by id, oldest first. The shipped model is not among them."""
    return dict(project.rows("SELECT id, name FROM models WHERE kind = ? ORDER BY rowid", kind))


def chosen_model(project: Project, kind: str) -> str | None:
    """None stands for the shipped model."""
    return project.setting(f"{kind}_model", str)


def choose_model(project: Project, kind: str, model: str | None) -> None:
    with project.write("models") as db:
        put_setting(db, f"{kind}_model", model)


def add_model(project: Project, kind: str, model: str, name: str, files: Mapping[str, bytes]) -> None:
    """It is the one in use from now on."""
    with project.write("models") as db:
        number = db.execute("SELECT coalesce(max(rowid), 0) + 1 FROM models").fetchone()[0]
        if db.execute("INSERT OR IGNORE INTO models VALUES (?, ?, ?)", (model, kind, f"{number}. {name}")).rowcount:
            parts = (
                (model, file, part, memoryview(data)[start : start + PART_BYTES])
                for file, data in files.items()
                for part, start in enumerate(range(0, len(data) or 1, PART_BYTES))
            )
            db.executemany("INSERT INTO model_parts VALUES (?, ?, ?, ?)", parts)
        put_setting(db, f"{kind}_model", model)


def delete_model(project: Project, kind: str, model: str) -> None:
    with project.write("models") as db:
        db.execute("DELETE FROM models WHERE id = ?", (model,))
        db.execute("DELETE FROM predictions WHERE model = ?", (model,))
        put_setting(db, f"{kind}_model", None)


def read_files(project: Project, model: str, only: str | None = None) -> dict[str, bytes]:
    query = "SELECT name, data FROM model_parts WHERE model = ? AND name = coalesce(?, name) ORDER BY name, part"
    parts = defaultdict(list)
    for name, data in project.rows(query, model, only):
        parts[name].append(data)
    return {name: b"".join(parts.pop(name)) for name in list(parts)}
