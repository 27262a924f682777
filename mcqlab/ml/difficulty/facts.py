"""What a checkpoint records about itself, as `config.json`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mcqlab.core.items import Item, digest
from mcqlab.core.records import read_config
from mcqlab.core.resources import resource
from mcqlab.ml.difficulty.metrics import Accuracy
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.settings import Preset
from mcqlab.ml.difficulty.targets import SCALES, Target
from mcqlab.ml.encoders import EncoderName

FORMAT_VERSION = 1
KIND = "difficulty"
SHIPPED_CHECKPOINT = resource("checkpoints") / "difficulty"


@dataclass(frozen=True)
class RouteFacts:
    """One head. `folds` maps each training item's marks to the fold whose head never met it, if one is kept."""

    accuracy: Accuracy
    half_width: float
    has_skill: bool
    predicts_shares: bool
    categories: tuple[str, ...] = ()
    rescaled: bool = False
    transfer: Accuracy | None = None
    folds: dict[str, int | None] = field(default_factory=dict, repr=False)

    def mark_of(self, item: Item) -> str | None:
        """The mark by which this head knows the item, if it was trained on it."""
        return next((mark for mark in marks(item) if mark in self.folds), None)


@dataclass(frozen=True)
class ModelFacts:
    method: Preset
    bank: str
    target: Target
    population: str
    encoder: EncoderName
    level: float
    alpha: float
    seed: int
    scripts: tuple[str, ...]
    annotators: tuple[str, ...]
    routes: dict[Route, RouteFacts]
    shipped: bool = False
    max_tokens: int | None = None
    notes: tuple[str, ...] = ()
    kind: str = KIND
    format_version: int = FORMAT_VERSION

    @property
    def scale(self) -> str:
        return f"{SCALES[self.target]} on {self.bank}"


def marks(item: Item) -> list[str]:
    """Hashes that recognise an item, also after an edit to its stem or to its options, and reveal neither.

    Ids such as 1 and 2, and options such as True and False, recur in unrelated banks, so those are not enough.
    """
    options = sorted(option.text for option in item.options)
    parts = [item.prompt, options] if len(options) > 2 else [item.prompt]
    return [item.fingerprint[:12], *(digest([item.item_id, part])[:12] for part in parts)]


def read_facts(name: str, files: Mapping[str, bytes]) -> ModelFacts:
    return read_config(name, files, ModelFacts, KIND, FORMAT_VERSION)
