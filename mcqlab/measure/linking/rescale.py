"""An analysis moved to the bank's scale. Scores, fit and classical statistics stay as they are."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcqlab.core.matrix import Ints
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.analysis.run import fixed_anchor_notes
from mcqlab.measure.linking.link import Link


def rescale(analysis: Analysis, calibration: irt.Calibration, link: Link, scale: str) -> Analysis:
    lines = pd.DataFrame([(line.stretch, line.shift) for line in link.lines], columns=["stretch", "shift"])
    set_of_item = pd.Series(calibration.item_sets.clip(0), calibration.items["item_id"])
    stretch, shift = lines.to_numpy()[_sets_of_people(analysis, set_of_item)].T

    def moved_items(items: pd.DataFrame) -> pd.DataFrame:
        sets = set_of_item.reindex(items["item_id"], fill_value=0).to_numpy()
        stretch, shift = lines.to_numpy()[sets].T
        of_link = np.array([line.error_at(items["b"].to_numpy(float)) for line in link.lines])
        common = link.common.set_index("item_id").reindex(items["item_id"]).set_axis(items.index)
        return items.assign(
            a=items["a"] / stretch,
            b=stretch * items["b"] + shift,
            se_a=items["se_a"] / stretch,
            se_b=np.hypot(stretch * items["se_b"], of_link[sets, np.arange(len(items))]),
            drift=common["drift"],
            se_drift=common["se_drift"],
            is_anchor=common["is_anchor"].eq(True),
        )

    def moved_people(persons: pd.DataFrame) -> pd.DataFrame:
        return persons.assign(theta=stretch * persons["theta"] + shift, se=stretch * persons["se"])

    fit, usual_stretch, usual_shift = analysis.fit, float(stretch.mean()), float(shift.mean())
    if fit:
        by_point = lines.to_numpy()[set_of_item[fit.observed["item_id"]]].T
        fit = replace(fit, observed=fit.observed.assign(theta=by_point[0] * fit.observed["theta"] + by_point[1]))
    moved = replace(
        calibration,
        items=moved_items(calibration.items),
        persons=moved_people(calibration.persons),
        mean=usual_stretch * calibration.mean + usual_shift,
        sd=usual_stretch * calibration.sd,
        form_means=tuple(usual_stretch * mean + usual_shift for mean in calibration.form_means),
    )
    items, persons = moved_items(analysis.items), moved_people(analysis.persons)
    notes = tuple(note for note in analysis.notes if note not in fixed_anchor_notes(calibration))
    return replace(analysis, items=items, persons=persons, calibration=moved, fit=fit, scale=scale, notes=notes)


def _sets_of_people(analysis: Analysis, set_of_item: pd.Series) -> Ints:
    """Each person's items all lie in one set."""
    responses, sets = analysis.responses, np.zeros(len(analysis.persons), np.intp)
    for position, item_id in enumerate(responses.item_ids):
        if number := set_of_item.get(item_id):
            sets[responses.scores.column(position)[0]] = number
    return sets
