"""A trained model, and its folder of JSON, safetensors and a card."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from torch import Tensor

from mcqlab.core.records import to_json
from mcqlab.formats.saved import Saved
from mcqlab.ml.difficulty.describe import model_card
from mcqlab.ml.difficulty.facts import ENCODER, FORMAT, HEADS, SHIPPED_CHECKPOINT, ModelFacts
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.students import SampledStudents
from mcqlab.ml.weights import read_weights, set_weights, write_weights

# A route, and the fold that the head was kept from; None for the head trained on every item.
HeadName = tuple[Route, int | None]


@dataclass(frozen=True)
class Checkpoint(Saved):
    FORMAT = FORMAT

    facts: ModelFacts
    heads: Mapping[HeadName, SampledStudents] = field(repr=False)
    encoder_weights: Mapping[str, Tensor] | None = field(default=None, repr=False)

    def files(self) -> dict[str, bytes]:
        weights = {
            _prefix(name) + key: tensor
            for name, head in self.heads.items()
            for key, tensor in head.state_dict().items()
        }
        files = {HEADS: write_weights(weights)}
        if self.encoder_weights:
            files[ENCODER] = write_weights(self.encoder_weights)
        return files | {"README.md": model_card(self.facts).encode(), FORMAT.header: to_json(self.facts, 1).encode()}

    @classmethod
    def assemble(cls, facts: ModelFacts, files: Mapping[str, bytes]) -> Self:
        names = [(route, fold) for route, known in facts.routes.items() for fold in {None, *known.folds.values()}]
        weights = read_weights(files[HEADS])
        heads = {head: _build_head(weights, head, ordered=facts.method == "students") for head in names}
        return cls(facts, heads, read_weights(files[ENCODER]) if facts.method == "paper" else None)


@lru_cache(maxsize=1)
def shipped_checkpoint() -> Checkpoint:
    return Checkpoint.load(SHIPPED_CHECKPOINT)


def _prefix(name: HeadName) -> str:
    route, fold = name
    return f"{route}/{'all' if fold is None else fold}/"


def _build_head(weights: Mapping[str, Tensor], name: HeadName, ordered: bool) -> SampledStudents:
    prefix = _prefix(name)
    state = {key.removeprefix(prefix): tensor for key, tensor in weights.items() if key.startswith(prefix)}
    head = SampledStudents(len(state["interaction.output.bias"]), ordered)
    set_weights(head, state)
    return head.requires_grad_(False)
