"""A trained INDRA model, and its folder of JSON, safetensors and a card."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import nn

from mcqlab.core.errors import InputError
from mcqlab.core.records import CONFIG, to_json
from mcqlab.formats.tables import read_folder
from mcqlab.formats.tables.write import write_checkpoint
from mcqlab.ml.device import to_best_device
from mcqlab.ml.indra.encoding import WordEncoder
from mcqlab.ml.indra.facts import SHIPPED_CHECKPOINT, IndraFacts, read_facts
from mcqlab.ml.indra.layer import Indra

WEIGHTS = "indra.safetensors"
FILES = (CONFIG, WEIGHTS)


class LevelModel(nn.Module):
    def __init__(self, facts: IndraFacts, encoder: WordEncoder, indra: Indra) -> None:
        super().__init__()
        self.facts, self.encoder, self.indra = facts, encoder, indra

    def files(self) -> dict[str, bytes]:
        weights = {name: tensor.cpu().contiguous() for name, tensor in self._trained().state_dict().items()}
        return {
            WEIGHTS: safetensors.torch.save(weights),
            "README.md": self.facts.card().encode(),
            CONFIG: to_json(self.facts, 1).encode(),
        }

    def save(self, folder: str | Path) -> None:
        write_checkpoint(Path(folder), self.files(), WEIGHTS)

    @classmethod
    def load(cls, folder: str | Path) -> "LevelModel":
        return cls.from_files(Path(folder).name, read_folder(Path(folder), FILES))

    @classmethod
    def from_files(cls, name: str, files: Mapping[str, bytes]) -> "LevelModel":
        facts = read_facts(name, files)
        encoder = WordEncoder(facts.settings)
        model = cls(facts, encoder, Indra(encoder.width, facts.settings))
        try:
            model._trained().load_state_dict(safetensors.torch.load(files[WEIGHTS]))
        except (KeyError, SafetensorError, RuntimeError) as error:
            raise InputError(f"The weights in {name} are missing or damaged.") from error
        return to_best_device(model).eval().requires_grad_(False)

    def _trained(self) -> nn.Module:
        return self if self.facts.settings.fine_tune else self.indra


@lru_cache(maxsize=1)
def shipped_model() -> LevelModel:
    return LevelModel.load(SHIPPED_CHECKPOINT)
