"""All that is known of a bank or a set of responses, as exports need it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from mcqlab.core.decisions import Decision
from mcqlab.core.items import Bank
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.blending import Estimates
from mcqlab.ml.difficulty import Predictions
from mcqlab.review import Thresholds


@dataclass(frozen=True)
class Findings:
    """`decisions` has each item's in the order they were made. `cut` is a proportion correct."""

    title: str
    bank: Bank
    flags: pd.DataFrame
    thresholds: Thresholds
    predictions: Predictions | None = None
    analysis: Analysis | None = None
    estimates: Estimates | None = None
    decisions: Mapping[str, Sequence[Decision]] = field(default_factory=dict)
    cut: float | None = None
    levels: pd.DataFrame | None = None

    @property
    def item_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.bank.by_id, *(self.analysis.responses.item_ids if self.analysis else ())]))

    def decision_table(self) -> pd.DataFrame:
        """A row per decided item: the decision that stands, and all that led to it."""
        rows = [
            (item_id, made[-1].action, made[-1].note, " | ".join(decision.summary for decision in made))
            for item_id, made in self.decisions.items()
        ]
        return pd.DataFrame(rows, columns=["item_id", "decision", "decision_note", "decision_history"], dtype=object)
