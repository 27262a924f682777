"""Predictions for a bank."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from mcqlab.core.items import Bank
from mcqlab.ml.difficulty.facts import ModelFacts
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.settings import FEWEST_TO_TRAIN
from mcqlab.ml.difficulty.targets import observed_difficulty

_SMALL_DISPLACEMENT = 0.15


@dataclass(frozen=True)
class ItemPrediction:
    """p and shares are None where the model was trained on IRT difficulties alone, and so never saw any.

    `fold` is set for a training item, which is predicted by the head that never met it.
    `terms` redraw the item's sampled students without the encoder.
    """

    route: Route
    difficulty: float
    low: float
    high: float
    p: float | None
    p_low: float | None
    p_high: float | None
    shares: tuple[float, ...] | None
    in_training: bool
    fold: int | None
    cautions: tuple[str, ...]
    terms: tuple[tuple[float, ...], ...] = field(repr=False)

    @property
    def is_validated(self) -> bool:
        """Whether the model's measured accuracy speaks for this item."""
        return not self.cautions


@dataclass(frozen=True)
class Predictions:
    bank: Bank
    model: ModelFacts
    by_id: Mapping[str, ItemPrediction] = field(repr=False)
    device: str

    @cached_property
    def fitted_to_bank(self) -> bool:
        """Whether the model learned its scale from items of this bank, and they are still on it."""
        known = sum(prediction.in_training for prediction in self.by_id.values())
        return not self.model.shipped and known >= FEWEST_TO_TRAIN and not self.displacement

    @cached_property
    def displacement(self) -> float:
        """How much harder than predicted the items that it was fitted on now are, if that is clear; else 0."""
        trained = [(self.bank[name], own.difficulty) for name, own in self.by_id.items() if own.in_training]
        observed = pd.Series(
            [observed_difficulty(self.bank, item, self.model.target) for item, _ in trained], dtype=float
        )
        errors = (observed - [predicted for _, predicted in trained]).dropna()
        is_clear = len(errors) >= FEWEST_TO_TRAIN and abs(errors.mean()) > max(_SMALL_DISPLACEMENT, 3 * errors.sem())
        return float(errors.mean()) if is_clear else 0.0

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item. `observed_difficulty` is on the model's kind of scale."""
        rows = []
        for item in self.bank:
            prediction = self.by_id[item.item_id]
            shares = prediction.shares or [None] * len(item.options)
            rows.append(
                {
                    "item_id": item.item_id,
                    "predicted_difficulty": prediction.difficulty,
                    "predicted_low": prediction.low,
                    "predicted_high": prediction.high,
                    "predicted_p": prediction.p,
                    "observed_difficulty": observed_difficulty(self.bank, item, self.model.target),
                    "predicted_from": prediction.route,
                    "predicted_scale": self.model.scale,
                    "predicted_held_out": not prediction.in_training or prediction.fold is not None,
                    "predicted_caution": " ".join(prediction.cautions),
                }
                | {f"predicted_share_{o.letter.lower()}": s for o, s in zip(item.options, shares, strict=True)}
            )
        frame = pd.DataFrame(rows)
        share_columns = sorted(frame.filter(like="predicted_share_"))
        frame = frame.astype(dict.fromkeys(["predicted_p", "observed_difficulty", *share_columns], float))
        return frame[[*frame.columns[:5], *share_columns, *frame.columns[5:10]]]

    def to_frame(self) -> pd.DataFrame:
        """The bank with its predictions."""
        return self.beside(self.bank.to_frame())

    def beside(self, items: pd.DataFrame) -> pd.DataFrame:
        """Add the predictions to a table of items, in place of any that an earlier export left in it."""
        predicted = self.items.drop(columns="observed_difficulty").round(4)
        stale = {*predicted.columns[1:], *items.filter(like="predicted_share_")}
        return items.drop(columns=list(stale), errors="ignore").merge(predicted, on="item_id", how="left")
