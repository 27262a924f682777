"""What is believed of each item before its own responses are read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from mcqlab.core.identity import related_groups
from mcqlab.core.items import Bank
from mcqlab.core.statistics import Statistics
from mcqlab.measure.blending.blend import VAGUE_SD
from mcqlab.measure.linking.curves import IMPORTED_ERROR, TYPICAL_VARIANCE
from mcqlab.ml.difficulty import Predictions, Target
from mcqlab.ml.difficulty.metrics import beats
from mcqlab.ml.difficulty.settings import FEWEST_TO_TRAIN
from mcqlab.ml.difficulty.targets import observed_difficulties

# On the scale of -logit p, averaging over θ ~ N(0, 1) flattens a slope of √(1 + π/8) to 1.
_LOGIT_SLOPE = 1.18
# How far log slopes usually lie from a bank's middle, and from a value known for the item; a Rasch slope is fixed.
_SLOPE_SD, _KNOWN_SLOPE_SD, _FIXED_SLOPE_SD = 0.3, 0.05, 1e-3


def prior_beliefs(predictions: Predictions, imported: Mapping[str, Statistics]) -> pd.DataFrame:
    """By item id: the columns that `blend` needs, the prior's `source`, and any prediction that has shown skill.

    The predictions' bank holds all that was observed, and `imported` only what came in the bank's file.
    """
    bank, target = predictions.bank, predictions.model.target
    given = replace(bank, statistics=imported)
    known = pd.Series(observed_difficulties(bank, target), list(bank.by_id))
    table = _slopes(bank, given, target)
    noise = _sampling_variances(bank, table["slope"])
    has_spread = known.count() >= FEWEST_TO_TRAIN
    table["mean"] = known.mean() if known.count() else 0.0
    table["sd"] = _true_sd((known - known.mean()).dropna(), noise) if has_spread else VAGUE_SD
    table["source"], table["predicted"], table["predicted_sd"] = "bank", np.nan, np.nan
    # Difficulties that are not in logits cannot be blended with responses.
    for made, errors in _skilful_routes(bank, predictions, known) if known.std() <= VAGUE_SD else ():
        table.loc[made.index, "mean"] = table.loc[made.index, "predicted"] = made
        table.loc[made.index, ["sd", "predicted_sd", "source"]] = [_true_sd(errors, noise)] * 2 + ["prediction"]
    values = pd.Series(observed_difficulties(given, target), table.index)
    # A p-value from as many people as an administration holds is taken to be from that administration.
    is_repeat = [
        target == "logit" and bool(own.observed_in) and own.respondents == given.statistics_of(item).respondents
        for item, own in zip(bank, map(bank.statistics_of, bank), strict=True)
    ]
    errors = np.sqrt(_sampling_variances(given, table["slope"])).clip(IMPORTED_ERROR)
    is_imported = values.notna() & ~np.array(is_repeat)
    return table.assign(
        mean=table["mean"].mask(is_imported, values),
        sd=table["sd"].mask(is_imported, errors),
        source=table["source"].mask(is_imported, "imported"),
    )


def _column(bank: Bank, name: str) -> pd.Series:
    return pd.Series({item.item_id: getattr(bank.statistics_of(item), name) for item in bank}, dtype=float)


def _slopes(bank: Bank, given: Bank, target: Target) -> pd.DataFrame:
    own, seen = (_column(each, "discrimination").where(lambda a: a > 0) for each in (given, bank))
    if target == "logit":
        return pd.DataFrame({"slope": _LOGIT_SLOPE, "slope_sd": _FIXED_SLOPE_SD, "c": 0.0}, index=own.index)
    is_rasch = np.allclose(seen.dropna(), 1)
    slope_sd = _FIXED_SLOPE_SD if is_rasch else np.where(own.notna(), _KNOWN_SLOPE_SD, _SLOPE_SD)
    c = _column(bank, "guessing")
    usual_c = c.median() if 2 * c.count() > seen.count() else 0.0
    return pd.DataFrame(
        {"slope": own.fillna(1.0 if is_rasch else seen.median()), "slope_sd": slope_sd, "c": c.fillna(usual_c)}
    )


def _sampling_variances(bank: Bank, slopes: pd.Series) -> pd.Series:
    return (1 / (slopes**2 * TYPICAL_VARIANCE * _column(bank, "respondents"))).fillna(0.0)


def _true_sd(errors: pd.Series, noise: pd.Series) -> float:
    """The root mean square, less the sampling noise of what it was measured against, but never under half of it."""
    square = float((errors**2).mean())
    return float(np.sqrt(max(square - noise[errors.index].mean(), square / 4, IMPORTED_ERROR**2)))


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
