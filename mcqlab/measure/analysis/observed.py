"""A bank whose items carry what an analysis observed, as targets for training and beside predictions."""

from dataclasses import replace
from typing import Any

import numpy as np

from mcqlab.core.items import Bank, Item
from mcqlab.measure.analysis.results import Analysis

# A difficulty known less well than this, in logits or ability SDs, would teach a model only noise.
_LARGEST_ERROR = 1.0


def with_observations(bank: Bank, analysis: Analysis) -> Bank:
    """p-values and counts replace the bank's own. So do IRT parameters, unless unanchored ones would mix two scales."""
    rows = {row.item_id: row for row in analysis.items.itertuples() if row.n}
    options = analysis.options
    counts = dict(zip(zip(options["item_id"], options["option"], strict=True), options["count"], strict=True))
    calibration = analysis.calibration
    keeps_own_scale = any(item.difficulty is not None for item in bank)
    uses_irt = calibration is not None and calibration.converged and calibration.is_linked
    uses_irt = uses_irt and (not keeps_own_scale or bool(analysis.items["is_anchor"].any()))

    def observed(item: Item, row: Any) -> Item:
        counted = tuple(
            replace(option, count=counts.get((item.item_id, option.letter)), share=None) for option in item.options
        )
        item = replace(item, p_value=row.p_value, options=counted, sample_size=row.n)
        if not (uses_irt and calibration):
            return item
        if not (row.is_anchor or (row.a > 0 and row.se_b < _LARGEST_ERROR * max(calibration.sd, 1))):
            return replace(item, difficulty=None, discrimination=None, guessing=None)
        return replace(item, difficulty=row.b, discrimination=row.a, guessing=row.c if np.isfinite(row.se_c) else None)

    return Bank(tuple(observed(item, rows[item.item_id]) if item.item_id in rows else item for item in bank), bank.name)
