"""Whether two sets of responses hold the same sitting, exported twice."""

import numpy as np
import pandas as pd

from mcqlab.core.responses import FIRST_OPTION, Responses

_NEARLY_ALL = 0.9
_FEWEST_PEOPLE = 10


def repeated_people(new: Responses, old: Responses) -> int:
    """How many are in both, answer for answer, if that is nearly all of the smaller set; else 0."""
    common = set(new.item_ids) & set(old.item_ids)
    if not common or 2 * len(common) < min(len(new.items), len(old.items)):
        return 0
    sides = [_answer_patterns(each, common) for each in (new, old)]
    # In a long test the answers tell people apart, whatever their ids. In a short one, many answer alike.
    if any(patterns.nunique() < _NEARLY_ALL * len(patterns) for patterns in sides):
        sides = [pd.util.hash_pandas_object(patterns, index=True) for patterns in sides]
    smaller, larger = sorted(sides, key=len)
    repeated = int(smaller.isin(larger).sum())
    return repeated if repeated >= max(_NEARLY_ALL * len(smaller), _FEWEST_PEOPLE) else 0


def _answer_patterns(responses: Responses, item_ids: set[str]) -> pd.Series:
    """By id, a hash of each person's answers to these items, whatever the order of rows and columns."""
    hashes = np.zeros(responses.choices.people, np.uint64)
    for position, item in enumerate(responses.items):
        if item.item_id in item_ids:
            labels = pd.util.hash_array(np.array([f"{item.item_id}\n{label}" for label in item.options], object))
            rows, values = responses.choices.column(position)
            hashes[rows] += np.concatenate([np.zeros(FIRST_OPTION, np.uint64), labels])[values]
    return pd.Series(hashes, responses.people["person_id"])[hashes != 0]
