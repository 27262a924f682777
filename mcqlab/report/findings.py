"""All that is known of a bank and its administrations, as pages and exports need it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from mcqlab.core.decisions import SCORINGS, Decision
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank, Item
from mcqlab.core.versions import Content, Variant
from mcqlab.measure.blending import Difficulties
from mcqlab.measure.linking import AnalysedAdministration
from mcqlab.ml.difficulty import Predictions
from mcqlab.review import Thresholds


@dataclass(frozen=True)
class Findings:
    """`variants` says, by item id, which wording and key are current. `decisions` has each item's, oldest first."""

    title: str
    bank: Bank
    history: BankHistory
    flags: pd.DataFrame
    thresholds: Thresholds
    predictions: Predictions | None = None
    administrations: tuple[AnalysedAdministration, ...] = ()
    variants: Mapping[str, Variant] = field(default_factory=dict)
    difficulties: Difficulties | None = None
    decisions: Mapping[str, Sequence[Decision]] = field(default_factory=dict)
    levels: pd.DataFrame | None = None

    @property
    def item_ids(self) -> list[str]:
        administered = (item_id for each in self.administrations for item_id in each.administration.positions)
        return list(dict.fromkeys([*self.bank.by_id, *administered]))

    @property
    def retired(self) -> list[str]:
        """How an item was scored says nothing of its future, so those decisions do not bring it back."""
        on_future = {
            item_id: [each.action for each in made if each.action not in SCORINGS]
            for item_id, made in self.decisions.items()
        }
        return [item_id for item_id, actions in on_future.items() if actions[-1:] == ["retire"]]

    def holding(self, item_id: str) -> list[AnalysedAdministration]:
        return [each for each in self.administrations if item_id in each.administration.positions]

    def as_sat(self, analysed: AnalysedAdministration | None, item_id: str) -> Item | None:
        """The item in an administration's words and under its key: the bank's own, where those are the same."""
        in_bank = self.bank.by_id.get(item_id)
        if not (sat := analysed.administration.item_as_sat(self.history, item_id) if analysed else None):
            return in_bank
        return in_bank if in_bank and Content.of(in_bank) == Content.of(sat) else sat

    def most_telling(self, item_id: str) -> AnalysedAdministration | None:
        """The administration behind the item's worst flag, or else its latest."""
        holding = {each.administration.title: each for each in self.holding(item_id)}
        flagged = (
            self.flags.loc[self.flags["item_id"] == item_id, "administration"] if "administration" in self.flags else ()
        )
        return next((holding[title] for title in (*flagged, *reversed(holding)) if title in holding), None)

    def without_information(self) -> "Findings":
        return replace(self, flags=self.flags[self.flags["severity"] != "information"])

    def observations(self, item_id: str) -> pd.DataFrame:
        """A row per administration of the item, with the version that was sat and its statistics there."""
        rows = []
        for each in self.holding(item_id):
            answers, column = each.administration.item(item_id)
            row = each.analysis.item(item_id) if each.analysis else None
            figures = (
                {}
                if row is None
                else row[["n", "p_value", "p_low", "p_high", "item_rest", "a", "b", "se_b", "dif_class"]].to_dict()
            )
            is_scored = each.administration.responses.is_scored
            rows.append(
                {
                    "administration": each.administration.title,
                    "version": column.version.number if column.version else None,
                    "key": "" if is_scored else answers.key,
                    "scoring": answers.scoring if answers.keys else "no key",
                    "scale": "the bank's" if each.is_on_scale else "its own",
                    **figures,
                }
            )
        columns = [
            "administration",
            "version",
            "key",
            "scoring",
            "n",
            "p_value",
            "p_low",
            "p_high",
            "item_rest",
            "a",
            "b",
            "se_b",
            "scale",
            "dif_class",
        ]
        return pd.DataFrame(rows, columns=columns)

    def decision_table(self) -> pd.DataFrame:
        """A row per decided item: the decision that stands, and all that led to it."""
        rows = [
            (item_id, made[-1].action, made[-1].note, " | ".join(decision.summary for decision in made))
            for item_id, made in self.decisions.items()
        ]
        return pd.DataFrame(rows, columns=["item_id", "decision", "decision_note", "decision_history"], dtype=object)
