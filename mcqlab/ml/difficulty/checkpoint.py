"""A trained model, and its folder of JSON, safetensors and a card."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from mcqlab.core.errors import InputError
from mcqlab.core.records import CONFIG, to_json
from mcqlab.formats.tables import read_folder
from mcqlab.formats.tables.write import write_checkpoint
from mcqlab.ml.difficulty.describe import model_card
from mcqlab.ml.difficulty.facts import SHIPPED_CHECKPOINT, ModelFacts, read_facts
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.students import SampledStudents

HEADS = "heads.safetensors"
ENCODER = "encoder.safetensors"
FILES = (CONFIG, HEADS, ENCODER)

# A route, and the fold that the head was kept from; None for the head trained on every item.
HeadName = tuple[Route, int | None]


@dataclass(frozen=True)
class Checkpoint:
    facts: ModelFacts
    heads: Mapping[HeadName, SampledStudents] = field(repr=False)
    encoder_weights: Mapping[str, Tensor] | None = field(default=None, repr=False)

    def files(self) -> dict[str, bytes]:
        weights = {
            _prefix(name) + key: tensor.cpu().contiguous()
            for name, head in self.heads.items()
            for key, tensor in head.state_dict().items()
        }
        files = {HEADS: safetensors.torch.save(weights)}
        if self.encoder_weights:
            files[ENCODER] = safetensors.torch.save(dict(self.encoder_weights))
        return files | {"README.md": model_card(self.facts).encode(), CONFIG: to_json(self.facts, 1).encode()}

    def save(self, folder: str | Path) -> None:
        write_checkpoint(Path(folder), self.files(), HEADS)

    @classmethod
    def load(cls, folder: str | Path) -> "Checkpoint":
        return cls.from_files(Path(folder).name, read_folder(Path(folder), FILES))

    @classmethod
    def from_files(cls, name: str, files: Mapping[str, bytes]) -> "Checkpoint":
        facts = read_facts(name, files)
        names = [(route, fold) for route, known in facts.routes.items() for fold in {None, *known.folds.values()}]
        try:
            weights = safetensors.torch.load(files[HEADS])
            heads = {head: _build_head(weights, head, ordered=facts.method == "students") for head in names}
            encoder = safetensors.torch.load(files[ENCODER]) if facts.method == "paper" else None
        except (SafetensorError, KeyError, RuntimeError, ValueError) as error:
            raise InputError(f"The weights in {name} are missing or damaged.") from error
        return cls(facts, heads, encoder)


@lru_cache(maxsize=1)
def shipped_checkpoint() -> Checkpoint:
    return Checkpoint.load(SHIPPED_CHECKPOINT)


def _prefix(name: HeadName) -> str:
    route, fold = name
    return f"{route}/{'all' if fold is None else fold}/"


def _build_head(weights: Mapping[str, Tensor], name: HeadName, ordered: bool) -> SampledStudents:
    prefix = _prefix(name)
    state = {key.removeprefix(prefix): tensor for key, tensor in weights.items() if key.startswith(prefix)}
    if not all(tensor.isfinite().all() for tensor in state.values()):
        raise ValueError("a weight is not a number")
    head = SampledStudents(len(state["interaction.output.bias"]), ordered)
    head.load_state_dict(state)
    return head.requires_grad_(False)
