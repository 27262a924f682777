"""What a checkpoint records about itself, as `config.json`."""

from dataclasses import dataclass, field

from mcqlab.core.items import Item, digest
from mcqlab.core.resources import resource
from mcqlab.formats.saved import SavedFormat
from mcqlab.ml.difficulty.metrics import Accuracy
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.settings import Preset
from mcqlab.ml.difficulty.targets import SCALES, Target
from mcqlab.ml.encoders import EncoderName

FORMAT_VERSION = 1
KIND = "difficulty"
HEADS, ENCODER = "heads.safetensors", "encoder.safetensors"
SHIPPED_CHECKPOINT = resource("checkpoints") / "difficulty"


@dataclass(frozen=True)
class RouteFacts:
    """What was measured of one route.

    `folds` has the training items, by their marks. Each was left out of one fold's head, which is the one that
    predicts it. None means that no such head was kept.
    """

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


FORMAT = SavedFormat(KIND, FORMAT_VERSION, ModelFacts, (HEADS, ENCODER))
