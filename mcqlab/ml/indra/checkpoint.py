"""A trained INDRA model, and its folder of JSON, safetensors and a card."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Self

from torch import nn

from mcqlab.core.records import to_json
from mcqlab.formats.saved import Saved
from mcqlab.ml.device import to_best_device
from mcqlab.ml.indra.encoding import WordEncoder
from mcqlab.ml.indra.facts import FORMAT, SHIPPED_CHECKPOINT, WEIGHTS, IndraFacts
from mcqlab.ml.indra.layer import Indra
from mcqlab.ml.weights import read_weights, set_weights, write_weights


class LevelModel(nn.Module, Saved):
    FORMAT = FORMAT

    def __init__(self, facts: IndraFacts, encoder: WordEncoder, indra: Indra) -> None:
        super().__init__()
        self.facts, self.encoder, self.indra = facts, encoder, indra

    def files(self) -> dict[str, bytes]:
        return {
            WEIGHTS: write_weights(self._trained().state_dict()),
            "README.md": self.facts.card().encode(),
            FORMAT.header: to_json(self.facts, 1).encode(),
        }

    @classmethod
    def assemble(cls, facts: IndraFacts, files: Mapping[str, bytes]) -> Self:
        encoder = WordEncoder(facts.settings)
        model = cls(facts, encoder, Indra(encoder.width, facts.settings))
        set_weights(model._trained(), read_weights(files[WEIGHTS]))
        return to_best_device(model).eval().requires_grad_(False)

    def _trained(self) -> nn.Module:
        return self if self.facts.settings.fine_tune else self.indra


@lru_cache(maxsize=1)
def shipped_model() -> LevelModel:
    return LevelModel.load(SHIPPED_CHECKPOINT)
