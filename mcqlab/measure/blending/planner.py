"""Which unpiloted items to pilot, and on how many people."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import Floats
from mcqlab.measure import irt
from mcqlab.measure.blending.difficulties import Difficulties

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(21)


def plan_pilot(
    difficulties: Difficulties, slots: int, ability: float, precision: float, excluded: Collection[str] = ()
) -> pd.DataFrame:
    """The predicted items, by the information they are expected to add at `ability`; the first `slots` are `chosen`.

    `responses_needed` brings an item's standard error down to `precision`, with pilot takers of N(0, 1).
    """
    if precision <= 0 or slots < 1:
        raise InputError("A plan needs at least one slot, and a standard error above 0.")
    items = difficulties.items
    items = items[(items["source"] == "predicted") & ~items["item_id"].isin(excluded)]
    plan = items[["item_id", "difficulty", "difficulty_low", "difficulty_high"]].copy()
    error = items["difficulty_se"].to_numpy()
    plan["expected_information"] = _mean_information(items, ability, error)
    per_response = _mean_information(items, 0.0, np.hypot(error, 1))
    plan["responses_needed"] = np.ceil(np.maximum(precision**-2 - error**-2, 0) / per_response).astype(int)
    plan = plan.sort_values(["expected_information", "item_id"], ascending=[False, True], ignore_index=True)
    return plan.assign(chosen=plan.index < slots)


def _mean_information(items: pd.DataFrame, ability: float, spread: Floats) -> Floats:
    """Information depends on θ - b alone, so uncertainty in either is a normal average over that gap."""
    curves = items.rename(columns={"difficulty": "b"})
    return np.asarray(irt.item_information(curves, ability + spread[:, None] * _NODES) @ _WEIGHTS / _WEIGHTS.sum())
