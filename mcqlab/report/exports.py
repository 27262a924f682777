"""Flags beside their items."""

import pandas as pd

from mcqlab.bank import Bank
from mcqlab.difficulty import Predictions
from mcqlab.review import Thresholds


def items_with_results(bank: Bank, predictions: Predictions | None = None) -> pd.DataFrame:
    """A row per item of the bank, predicted or not."""
    items = bank.to_frame()
    return predictions.beside(items) if predictions else items


def flagged_items(flags: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """A row per flag, followed by the item's own columns."""
    return flags.merge(items, on="item_id", how="left", suffixes=("", " (as given)"))


def flag_sheets(flags: pd.DataFrame, items: pd.DataFrame, thresholds: Thresholds) -> dict[str, pd.DataFrame]:
    return {"flags": flagged_items(flags, items), "thresholds": thresholds.to_frame()}
