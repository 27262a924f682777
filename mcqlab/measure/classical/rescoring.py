"""What scoring an item another way would do to it, to reliability, and to who reaches the cut score."""

from dataclasses import dataclass

import numpy as np

from mcqlab.core.responses import ItemAnswers, Responses
from mcqlab.measure.classical.items import statistics_of_item
from mcqlab.measure.classical.totals import Totals, reliability, whole_test_reliability


@dataclass(frozen=True)
class Effect:
    """Each pair is before and after. `now_pass` and `now_fail` count who crosses the cut, if one is set."""

    p_value: tuple[float, float]
    item_rest: tuple[float, float]
    alpha: tuple[float, float]
    people: int
    scores_changed: int
    now_pass: int | None
    now_fail: int | None


def preview_rescoring(responses: Responses, changed: ItemAnswers, cut: float | None) -> Effect:
    position = responses.item_ids.index(changed.item_id)
    before, after = Totals(responses), Totals(responses.with_item(changed))
    p_value, item_rest, alpha = zip(_figures(before, position), _figures(after, position), strict=True)
    crossing = np.zeros(0) if cut is None else after.passes(cut).astype(int) - before.passes(cut)
    return Effect(
        p_value,
        item_rest,
        alpha,
        people=len(before.points),
        scores_changed=int((before.points != after.points).sum()),
        now_pass=None if cut is None else int((crossing > 0).sum()),
        now_fail=None if cut is None else int((crossing < 0).sum()),
    )


def _figures(totals: Totals, position: int) -> tuple[float, float, float]:
    """Alpha is the whole test's, or that of the largest form with the item."""
    forms, by_form = totals.responses.forms, reliability(totals)
    with_item = [form for form in by_form if forms and forms.holds[forms.names.index(form.name), position]]
    form = whole_test_reliability(totals, by_form) or max(with_item, key=lambda form: form.people, default=None)
    item = statistics_of_item(totals, position) if totals.responses.items[position].keys else {}
    return item.get("p_value", np.nan), item.get("item_rest", np.nan), form.alpha if form else np.nan
