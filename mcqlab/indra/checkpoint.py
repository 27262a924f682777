"""A trained INDRA model, and its folder of JSON, safetensors and a card."""

import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import nn

from mcqlab.device import best_device
from mcqlab.errors import InputError
from mcqlab.indra.encoding import WordEncoder
from mcqlab.indra.facts import FORMAT_VERSION, KIND, SHIPPED_CHECKPOINT, IndraFacts
from mcqlab.indra.layer import Indra
from mcqlab.records import CONFIG, read_config, to_json
from mcqlab.tables.write import write_checkpoint, write_folder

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
        folder = Path(folder)
        facts = read_config(folder, IndraFacts, KIND, FORMAT_VERSION)
        encoder = WordEncoder(facts.settings)
        model = cls(facts, encoder, Indra(encoder.width, facts.settings))
        try:
            model._trained().load_state_dict(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise InputError(f"The weights in {folder.name} are missing or damaged.") from error
        return model.to(best_device()).eval().requires_grad_(False)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "LevelModel":
        with tempfile.TemporaryDirectory() as scratch:
            write_folder(folder := Path(scratch) / "The upload", files)
            return cls.load(folder)

    def _trained(self) -> nn.Module:
        return self if self.facts.settings.fine_tune else self.indra


@lru_cache(maxsize=1)
def shipped_model() -> LevelModel:
    return LevelModel.load(SHIPPED_CHECKPOINT)
