"""The checkpoints that a project holds, and which one it uses."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from mcqlab.core.records import CONFIG
from mcqlab.formats.tables import read_folder
from mcqlab.ml.difficulty import SHIPPED_CHECKPOINT, ModelFacts, read_facts
from mcqlab.project.database import Project, derived, put_setting

if TYPE_CHECKING:
    from mcqlab.ml.difficulty.checkpoint import Checkpoint

IN_USE = "The model in use"


def list_models(project: Project, kind: str) -> dict[str, str]:
    """Names by id, oldest first. The shipped model is not among them."""
    return dict(project.rows("SELECT id, name FROM models WHERE kind = ? ORDER BY rowid", kind))


def chosen_model(project: Project, kind: str) -> str | None:
    """None stands for the shipped model."""
    return project.setting(f"{kind}_model", str)


def choose_model(project: Project, kind: str, model: str | None) -> None:
    with project.write("models") as db:
        put_setting(db, f"{kind}_model", model)


def add_model(project: Project, kind: str, name: str, files: Mapping[str, bytes]) -> str:
    """Keep a checkpoint's files, and use it from now on."""
    model = _identify(files)
    with project.write("models") as db:
        number = db.execute("SELECT coalesce(max(rowid), 0) + 1 FROM models").fetchone()[0]
        if db.execute("INSERT OR IGNORE INTO models VALUES (?, ?, ?)", (model, kind, f"{number}. {name}")).rowcount:
            db.executemany("INSERT INTO model_files VALUES (?, ?, ?)", [(model, *file) for file in files.items()])
        put_setting(db, f"{kind}_model", model)
    return model


def delete_model(project: Project, kind: str, model: str) -> None:
    with project.write("models") as db:
        db.execute("DELETE FROM models WHERE id = ?", (model,))
        db.execute("DELETE FROM predictions WHERE model = ?", (model,))
        put_setting(db, f"{kind}_model", None)


def model_files(project: Project, model: str) -> dict[str, bytes]:
    return dict(project.rows("SELECT name, data FROM model_files WHERE model = ?", model))


def model_config(project: Project, model: str | None, shipped: Path) -> dict[str, bytes]:
    """Without the weights, which may be large."""
    if model is None:
        return read_folder(shipped, [CONFIG])
    return dict(project.rows("SELECT name, data FROM model_files WHERE model = ? AND name = ?", model, CONFIG))


@derived()
def difficulty_facts(project: Project, model: str | None) -> ModelFacts:
    return read_facts(IN_USE, model_config(project, model, SHIPPED_CHECKPOINT))


@derived(keep=2)
def difficulty_checkpoint(project: Project, model: str | None) -> "Checkpoint":
    from mcqlab.ml.difficulty.checkpoint import Checkpoint, shipped_checkpoint

    return Checkpoint.from_files(IN_USE, model_files(project, model)) if model else shipped_checkpoint()


def model_key(model: str | None, shipped: Path) -> str:
    """What the model's predictions are saved under."""
    return model or _shipped_id(shipped)


@cache
def _shipped_id(folder: Path) -> str:
    """It changes with the shipped model, so that an upgrade never shows an older one's predictions."""
    return _identify(read_folder(folder, [CONFIG]))


def _identify(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()[:16]
