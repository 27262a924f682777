"""Scores in, abilities out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import RIGHT, WRONG, Floats, Matrix
from mcqlab.measure.irt.posterior import Sample
from mcqlab.measure.irt.structure import NO_GUESSING


def as_scores(scores: Any, item_ids: Sequence[str] | None = None) -> tuple[Matrix, list[str]]:
    """A people x items array or DataFrame of 0, 1 and NaN as a matrix of scores, with its items' ids."""
    if isinstance(scores, pd.DataFrame):
        item_ids = item_ids or [str(column) for column in scores]
    if not isinstance(scores, Matrix):
        scores = Matrix.from_dense(_coded(scores))
    return scores, list(item_ids or map(str, range(1, scores.items + 1)))


def abilities(scores: Any, items: pd.DataFrame, mean: float = 0.0, sd: float = 1.0) -> pd.DataFrame:
    """Each person's posterior mean `theta` and its `se`, given item parameters and the prior N(mean, sd²)."""
    usable = items[["a", "b"]].notna().all(axis=1).to_numpy()
    sample = Sample(as_scores(scores)[0].take(columns=np.flatnonzero(usable)))
    a, b, c = (items[name].to_numpy(float)[usable] for name in "abc")
    x = np.column_stack([a * sd, a * (mean - b), *guessing_column(c)])
    theta, se = sample.moments(without_negative_slopes(x), np.zeros(1), sample.grid(x))
    return pd.DataFrame({"theta": mean + sd * theta, "se": sd * se})


def without_negative_slopes(x: Floats) -> Floats:
    """A right answer must never lower a person's ability, so an item that runs backwards carries no weight."""
    return np.column_stack([np.maximum(x[:, 0], 0), x[:, 1:]])


def guessing_logits(c: Floats) -> Floats:
    return np.asarray(np.maximum(logit(c), NO_GUESSING))


def guessing_column(c: Floats) -> list[Floats]:
    """The third column of x, which is left out where no item has guessing."""
    return [guessing_logits(c)] if c.any() else []


def _coded(scores: Any) -> np.ndarray:
    try:
        values = scores.to_numpy(float, na_value=np.nan) if isinstance(scores, pd.DataFrame) else np.asarray(scores)
        values = values if values.dtype.kind in "biuf" else values.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError("Scores must be 0, 1 or NaN. For raw answers, use read_responses and analyze.") from error
    if values.ndim != 2 or not values.size:
        raise InputError("Scores must be a table with a row per person and a column per item.")
    coded = (values == 0).view(np.uint8) * np.uint8(WRONG) + (values == 1).view(np.uint8) * np.uint8(RIGHT)
    if not coded.all() and np.count_nonzero(coded) + np.count_nonzero(np.isnan(values)) < values.size:
        other = values[(coded == 0) & ~np.isnan(values)][0]
        raise InputError(f"Scores must be 0, 1 or NaN, and {other:g} is among them. Partial credit is not supported.")
    return np.asarray(coded)
