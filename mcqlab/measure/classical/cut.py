"""What a change of key would do to an item, to reliability, and to who reaches the cut score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcqlab.core.responses import Responses
from mcqlab.measure.classical.items import statistics_of_item
from mcqlab.measure.classical.totals import Totals, reliability


@dataclass(frozen=True)
class RekeyEffect:
    """`figures` has the columns `before` and `after`. The counts are of people who would cross the cut."""

    figures: pd.DataFrame
    now_pass: int
    now_fail: int


def passes(totals: Totals, cut: float) -> np.ndarray:
    """`cut` is a proportion correct, which holds across forms of different lengths."""
    return np.asarray(totals.proportion >= cut - 1e-9)


def preview_rekey(responses: Responses, item_id: str, keys: Sequence[str], cut: float) -> RekeyEffect:
    position = responses.item_ids.index(item_id)
    before, after = Totals(responses.scores), Totals(responses.with_keys({item_id: keys}).scores)

    def figures(totals: Totals) -> dict[str, object]:
        item = statistics_of_item(totals, position)
        forms = sorted((form for form in reliability(totals) if position in form.columns), key=lambda f: -f.people)
        return {
            "p_value": item["p_value"],
            "item_rest": item["item_rest"],
            "alpha": forms[0].alpha if forms else np.nan,
            "passing": passes(totals, cut).sum(),
        }

    passed, will_pass = passes(before, cut), passes(after, cut)
    table = pd.DataFrame({"before": figures(before), "after": figures(after)}, dtype=float)
    return RekeyEffect(table, int((will_pass & ~passed).sum()), int((passed & ~will_pass).sum()))
