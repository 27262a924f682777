"""What is believed of each item before its own responses are read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcqlab.core.identity import related_groups
from mcqlab.core.items import Bank, Item
from mcqlab.measure.blending.blend import VAGUE_SD
from mcqlab.ml.difficulty import Predictions, Target, observed_difficulty
from mcqlab.ml.difficulty.metrics import beats
from mcqlab.ml.difficulty.settings import FEWEST_TO_TRAIN

# On the scale of -logit p, averaging over θ ~ N(0, 1) flattens a slope of √(1 + π/8) to 1.
_LOGIT_SLOPE = 1.18
# How far log slopes usually lie from a bank's middle, and from a value known for the item; a Rasch slope is fixed.
_SLOPE_SD, _KNOWN_SLOPE_SD, _FIXED_SLOPE_SD = 0.3, 0.05, 1e-3
_IMPORTED_SD = 0.1
# About p(1 - p), over the people who take an item of fitting difficulty.
TYPICAL_VARIANCE = 0.2


@dataclass(frozen=True)
class Beliefs:
    """`table` is indexed by item id, with the columns that `blend` needs, `source` and `predicted`."""

    table: pd.DataFrame
    why_unused: str


def prior_beliefs(bank: Bank, imported: Bank, predictions: Predictions | None, target: Target) -> Beliefs:
    """`bank` carries all that was observed, and `imported` only the statistics that were uploaded with it."""
    known = pd.Series({item.item_id: observed_difficulty(item, target) for item in bank}, dtype=float)
    table = _slopes(bank, imported, target)
    noise = pd.Series({item.item_id: _sampling_variance(item, table["slope"][item.item_id]) for item in bank})
    has_spread = known.count() >= FEWEST_TO_TRAIN
    table["mean"] = known.mean() if known.count() else 0.0
    table["sd"] = _true_sd((known - known.mean()).dropna(), noise) if has_spread else VAGUE_SD
    table["source"], table["predicted"], table["predicted_sd"] = "bank", np.nan, np.nan
    skilful = list(_skilful_routes(bank, predictions, known)) if predictions and predictions.fitted_to_bank else []
    for made, errors in skilful:
        table.loc[made.index, "mean"] = table.loc[made.index, "predicted"] = made
        table.loc[made.index, ["sd", "predicted_sd", "source"]] = [_true_sd(errors, noise)] * 2 + ["prediction"]
    for item in imported:
        # A p-value from as many people as the responses hold is taken to be those same responses.
        is_repeat = target == "logit" and item.respondents == bank[item.item_id].sample_size is not None
        if (value := observed_difficulty(item, target)) is not None and not is_repeat:
            error = max(np.sqrt(_sampling_variance(item, table["slope"][item.item_id])), _IMPORTED_SD)
            table.loc[item.item_id, ["mean", "sd", "source"]] = [value, error, "imported"]
    return Beliefs(table, "" if skilful else _why_unused(predictions))


def _slopes(bank: Bank, imported: Bank, target: Target) -> pd.DataFrame:
    own = pd.Series({item.item_id: item.discrimination for item in imported}, dtype=float).where(lambda a: a > 0)
    if target == "logit":
        return pd.DataFrame({"slope": _LOGIT_SLOPE, "slope_sd": _FIXED_SLOPE_SD, "c": 0.0}, index=own.index)
    seen = pd.Series({item.item_id: item.discrimination for item in bank}, dtype=float).where(lambda a: a > 0)
    is_rasch = (seen.dropna() == 1).all()
    slope_sd = _FIXED_SLOPE_SD if is_rasch else np.where(own.notna(), _KNOWN_SLOPE_SD, _SLOPE_SD)
    c = pd.Series({item.item_id: item.guessing for item in bank}, dtype=float)
    usual_c = c.median() if 2 * c.count() > seen.count() else 0.0
    return pd.DataFrame(
        {"slope": own.fillna(1.0 if is_rasch else seen.median()), "slope_sd": slope_sd, "c": c.fillna(usual_c)}
    )


def _sampling_variance(item: Item, slope: float) -> float:
    return 1 / (slope**2 * TYPICAL_VARIANCE * item.respondents) if item.respondents else 0.0


def _true_sd(errors: pd.Series, noise: pd.Series) -> float:
    """The root mean square, less the sampling noise of what it was measured against, but never under half of it."""
    square = float((errors**2).mean())
    return float(np.sqrt(max(square - noise[errors.index].mean(), square / 4, _IMPORTED_SD**2)))


def _skilful_routes(bank: Bank, predictions: Predictions, known: pd.Series) -> Iterator[tuple[pd.Series, pd.Series]]:
    """Each such route's predictions and held-out errors.

    Skill is judged against the bank's difficulties as they are now, so a model on another scale has none.
    """
    for route, facts in predictions.model.routes.items():
        own = {name: p.difficulty for name, p in predictions.by_id.items() if p.route == route and p.is_validated}
        made = pd.Series(own, dtype=float)
        errors = (made - known).dropna()
        if facts.has_skill and len(errors) >= FEWEST_TO_TRAIN:
            groups = related_groups([bank[name] for name in errors.index])
            if beats(errors.to_numpy(), (known.mean() - known[errors.index]).to_numpy(), groups):
                yield made, errors


def _why_unused(predictions: Predictions | None) -> str:
    if predictions is None or not predictions.fitted_to_bank:
        return "No prediction is blended in, since the model in use was not fitted to this bank's scale."
    return "No prediction is blended in, since the model shows no skill on this bank's difficulties as they now stand."
