"""Each item's one difficulty: predicted at first, then blended with its responses as they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.core.proportions import Z_90
from mcqlab.core.responses import Responses
from mcqlab.measure.blending.blend import VAGUE_SD, Pilot, blend
from mcqlab.measure.blending.priors import TYPICAL_VARIANCE, prior_beliefs
from mcqlab.measure.classical import Totals, item_statistics
from mcqlab.ml.difficulty import SCALES, Predictions, Target, choose_target

WITHHELD = "withheld: check the key"
_SOURCES = {
    ("prediction", False): "predicted",
    ("prediction", True): "blended",
    ("imported", False): "imported",
    ("imported", True): "imported and updated",
    ("bank", False): "unknown",
    ("bank", True): "calibrated",
}


@dataclass(frozen=True)
class Estimates:
    """`items` has `estimate`, `predicted` and `observed`, each with `_se` and a 90% `_low` and `_high`.

    `surprise_z` is observed less predicted, in standard errors. `worth` is the prediction's value in responses.
    """

    items: pd.DataFrame = field(repr=False)
    target: Target
    scale: str
    why_unused: str

    def item(self, item_id: str) -> pd.Series | None:
        rows = self.items[(self.items["item_id"] == item_id) & self.items["estimate"].notna()]
        return rows.iloc[0] if len(rows) else None

    @property
    def summary(self) -> str:
        return (
            self.why_unused or f"A prediction is worth about {self.items['worth'].median():,.0f} responses to an item."
        )


def estimate_difficulties(
    bank: Bank, imported: Bank, administrations: Sequence[Responses], predictions: Predictions | None
) -> Estimates:
    """`bank` carries what an analysis observed, which sets the scale; `imported` is the same bank without that."""
    target = predictions.model.target if predictions and predictions.fitted_to_bank else choose_target(bank)
    if (
        target == "b"
        and np.std([item.difficulty or 0.0 for item in bank if item.difficulty is not None] or [0]) > VAGUE_SD
    ):
        raise InputError("The bank's difficulties are not in logits, so responses cannot be blended with them.")
    beliefs = prior_beliefs(bank, imported, predictions, target)
    priors = beliefs.table
    backwards = {item_id for responses in administrations for item_id in _running_backwards(responses)}
    pilots = [pilot for each in administrations if len((pilot := _pilot(each, priors.index, backwards)).rows) >= 2]
    n = np.zeros(len(priors), int)
    for pilot in pilots:
        n[pilot.rows] += pilot.scores.count(None, axis=0)
    posterior = blend(pilots, priors)
    source = pd.Series([_SOURCES[pair] for pair in zip(priors["source"], n > 0, strict=True)], priors.index)
    source = source.mask(priors.index.isin(backwards), WITHHELD)
    table = pd.DataFrame({"item_id": priors.index, "source": source, "n": n})
    is_known = ~source.isin(["unknown", WITHHELD])
    for name, value, error in (
        ("estimate", posterior["b"].where(is_known), posterior["se"].where(is_known)),
        ("predicted", priors["predicted"], priors["predicted_sd"]),
        ("observed", posterior["observed"], posterior["observed_se"]),
    ):
        table = table.assign(
            **{
                name: value,
                f"{name}_se": error,
                f"{name}_low": value - Z_90 * error,
                f"{name}_high": value + Z_90 * error,
            }
        )
    table["surprise_z"] = (table["observed"] - table["predicted"]) / np.hypot(
        table["observed_se"], table["predicted_se"]
    )
    table["worth"] = 1 / (priors["predicted_sd"] ** 2 * priors["slope"] ** 2 * TYPICAL_VARIANCE)
    table = table.assign(a=priors["slope"], c=priors["c"]).reset_index(drop=True)
    return Estimates(table, target, f"{SCALES[target]} on the bank's scale", beliefs.why_unused)


def _running_backwards(responses: Responses) -> list[str]:
    """Items that abler people clearly do worse on have no difficulty to speak of."""
    upper = item_statistics(Totals(responses.scores), [])["item_rest_high"]
    return [item_id for item_id, bound in zip(responses.item_ids, upper, strict=True) if bound < 0]


def _pilot(responses: Responses, ids: pd.Index, excluded: set[str]) -> Pilot:
    rows = ids.get_indexer(responses.item_ids)
    columns = np.flatnonzero(
        (rows >= 0) & ~np.isin(responses.item_ids, list(excluded)) & (responses.scores.count(None, axis=0) > 0)
    )
    scores = responses.scores if len(columns) == len(rows) else responses.scores.take(columns=columns)
    return Pilot(scores, rows[columns])
