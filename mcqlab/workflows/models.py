"""The checkpoints that a project holds, and which one it uses."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from mcqlab.formats.saved import Saved, SavedFormat
from mcqlab.formats.tables import read_folder
from mcqlab.ml.difficulty import SHIPPED_CHECKPOINT, ModelFacts
from mcqlab.ml.difficulty.facts import FORMAT
from mcqlab.store import Project, derived, models
from mcqlab.store.models import choose_model, chosen_model, delete_model, list_models, read_files

if TYPE_CHECKING:
    from mcqlab.ml.difficulty.checkpoint import Checkpoint

__all__ = ["choose_model", "chosen_model", "delete_model", "list_models", "read_files"]

IN_USE = "The model in use"
_Facts = TypeVar("_Facts")


def add_model(project: Project, name: str, model: Saved) -> None:
    """Keep its files, and use it from now on."""
    files = model.files()
    models.add_model(project, model.FORMAT.kind, _identify(files), name, files)


def read_facts(project: Project, saved_as: SavedFormat[_Facts], model: str | None, shipped: Path) -> _Facts:
    """Without the weights, which may be large."""
    header = read_files(project, model, saved_as.header) if model else read_folder(shipped, [saved_as.header])
    return saved_as.read_facts(IN_USE, header)


@derived()
def get_difficulty_facts(project: Project, model: str | None) -> ModelFacts:
    return read_facts(project, FORMAT, model, SHIPPED_CHECKPOINT)


@derived(keep=2)
def get_difficulty_checkpoint(project: Project, model: str | None) -> "Checkpoint":
    from mcqlab.ml.difficulty.checkpoint import Checkpoint, shipped_checkpoint

    return Checkpoint.from_files(IN_USE, read_files(project, model)) if model else shipped_checkpoint()


def model_key(model: str | None, shipped: Path) -> str:
    """What the model's predictions are saved under."""
    return model or _shipped_id(shipped)


@cache
def _shipped_id(folder: Path) -> str:
    """It changes with the shipped model, so that an upgrade never shows an older one's predictions."""
    return _identify(read_folder(folder, [FORMAT.header]))


def _identify(files: Mapping[str, bytes]) -> str:
    hashed = hashlib.sha256()
    for name in sorted(files):
        hashed.update(files[name])
    return hashed.hexdigest()[:16]
