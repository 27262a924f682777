"""What an INDRA checkpoint records, and how that reads in plain words."""

from dataclasses import dataclass

import numpy as np

from mcqlab.core.matrix import Floats, Ints
from mcqlab.core.resources import resource
from mcqlab.formats.saved import SavedFormat
from mcqlab.ml.indra.settings import IndraSettings

FORMAT_VERSION = 1
KIND = "indra"
WEIGHTS = "indra.safetensors"
LEVELS = ("Easy", "Medium", "Hard")
SHIPPED_CHECKPOINT = resource("checkpoints") / "indra"
_RESAMPLES = 1000


@dataclass(frozen=True)
class LevelScores:
    """On held-out items of one script, beside always answering `majority`. `confusion` is true x predicted."""

    bank: str
    confusion: tuple[tuple[int, ...], ...]
    macro_f1: float
    accuracy: float
    majority: str
    majority_macro_f1: float
    majority_accuracy: float
    beats_majority: bool

    @property
    def items(self) -> int:
        return sum(map(sum, self.confusion))


@dataclass(frozen=True)
class IndraFacts:
    bank: str
    settings: IndraSettings
    by_script: dict[str, LevelScores]
    notes: tuple[str, ...] = ()
    kind: str = KIND
    format_version: int = FORMAT_VERSION

    def gives_level(self, script: str) -> bool:
        return script in self.by_script and self.by_script[script].beats_majority

    def describe(self, script: str) -> str:
        remedy = "so no level is given. That takes a model trained on more labelled items in this script."
        if (scores := self.by_script.get(script)) is None:
            return f"The model was not tested on {script} script, {remedy}"
        measured = (
            f"On {scores.items:,} held-out items in {script} script ({scores.bank}) it named the right level "
            f"{scores.accuracy:.0%} of the time, with a macro-F1 of {scores.macro_f1:.2f}. Always answering "
            f"{scores.majority} gives {scores.majority_accuracy:.0%} and {scores.majority_macro_f1:.2f}."
        )
        if not scores.beats_majority:
            return f"{measured} It does not clearly beat that, {remedy}"
        return f"{measured} So take a level as a hint, not a measurement." if scores.macro_f1 < 0.7 else measured

    def card(self) -> str:
        lines = [
            "# INDRA level model",
            "",
            f"Trained on {self.bank}, after `{self.settings.encoder}`. Its settings are in config.json.",
            "",
        ]
        return "\n".join([*lines, *(f"- {line}" for line in (*map(self.describe, self.by_script), *self.notes)), ""])


FORMAT = SavedFormat(KIND, FORMAT_VERSION, IndraFacts, (WEIGHTS,))


def confusion_of(truth: Ints, predicted: Ints) -> Ints:
    return np.bincount(3 * truth + predicted, minlength=9).reshape(3, 3)


def score_levels(bank: str, truth: Ints, predicted: Ints, majority: int) -> LevelScores:
    """Beating the majority means a higher macro-F1 in 97.5% of bootstrap samples."""
    confusion = confusion_of(truth, predicted)
    samples = (
        np.random.default_rng(0).multinomial(len(truth), confusion.ravel() / len(truth), _RESAMPLES).reshape(-1, 3, 3)
    )

    def of_majority(table: Ints) -> Floats:
        return macro_f1(table.sum(-1, keepdims=True) * (np.arange(3) == majority))

    return LevelScores(
        bank=bank,
        confusion=tuple(map(tuple, confusion.tolist())),
        macro_f1=float(macro_f1(confusion)),
        accuracy=float(np.mean(truth == predicted)),
        majority=LEVELS[majority],
        majority_macro_f1=float(of_majority(confusion)),
        majority_accuracy=float(np.mean(truth == majority)),
        beats_majority=bool(np.quantile(macro_f1(samples) - of_majority(samples), 0.025) > 0),
    )


def macro_f1(confusion: Ints) -> Floats:
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    return np.asarray((2 * hits / np.maximum(confusion.sum(-1) + confusion.sum(-2), 1)).mean(-1))
