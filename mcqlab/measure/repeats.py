"""Whether two sets of responses hold the same sitting: exported twice, scanned again, corrected or scored."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcqlab.core.matrix import NOT_SHOWN, Ints
from mcqlab.core.responses import FIRST_OPTION, Responses

_NEARLY_ALL = 0.9
_FEWEST_PEOPLE, _MOST_ITEMS = 10, 200
# Of the differences between strangers. People who sit a test again differ from themselves far more often.
_MOST_DIFFERENT = 0.2
# With fewer differences between strangers than this, as on a short and easy test, agreement proves nothing.
_FEWEST_DIFFERENCES = 30


def repeated_people(new: Responses, old: Responses) -> int:
    """How many are in both with much the same answers: matched by id, by row, or by the answers alone."""
    in_old = set(old.item_ids)
    common = [item_id for item_id in new.item_ids if item_id in in_old]
    if not common or 2 * len(common) < min(len(new.items), len(old.items)):
        return 0
    common = common[:: 1 + len(common) // _MOST_ITEMS]
    old_rows = pd.Index(old.people["person_id"]).get_indexer(new.people["person_id"])
    by_id = np.flatnonzero(old_rows >= 0), old_rows[old_rows >= 0]
    by_row = (np.arange(min(new.choices.people, old.choices.people)),) * 2
    for rows in (by_id, by_row):
        if len(rows[0]) >= _FEWEST_PEOPLE and _are_same_people(new, old, common, *rows):
            return len(rows[0])
    return _with_same_answers(new, old, set(common))


def _are_same_people(new: Responses, old: Responses, item_ids: Sequence[str], new_rows: Ints, old_rows: Ints) -> bool:
    """Each person's rights and wrongs are compared with their match's, and with those of the next person's match."""

    def differences(first: Ints, second: Ints) -> int:
        return int(((first != second) & (first != NOT_SHOWN) & (second != NOT_SHOWN)).sum())

    here, there = (
        each.scores.take(columns=pd.Index(each.item_ids).get_indexer(item_ids)).dense()[rows]
        for each, rows in ((new, new_rows), (old, old_rows))
    )
    # A stranger who was shown other items could not differ, so only the same people's shared items count.
    here = np.where(there != NOT_SHOWN, here, NOT_SHOWN)
    there = np.where(here != NOT_SHOWN, there, NOT_SHOWN)
    from_stranger = differences(here, np.roll(there, 1, axis=0))
    return from_stranger >= _FEWEST_DIFFERENCES and differences(here, there) < _MOST_DIFFERENT * from_stranger


def _with_same_answers(new: Responses, old: Responses, item_ids: set[str]) -> int:
    """In a long test the answers tell people apart. In a short one, only the very same set of answers is telling."""
    smaller, larger = sorted((_answer_patterns(each, item_ids) for each in (new, old)), key=len)
    if np.array_equal(np.sort(smaller), np.sort(larger)) and smaller.nunique() >= _FEWEST_DIFFERENCES:
        return len(smaller)
    are_distinct = all(patterns.nunique() >= _NEARLY_ALL * len(patterns) for patterns in (smaller, larger))
    repeated = int(smaller.isin(larger).sum()) if are_distinct else 0
    return repeated if repeated >= max(_NEARLY_ALL * len(smaller), _FEWEST_PEOPLE) else 0


def _answer_patterns(responses: Responses, item_ids: set[str]) -> pd.Series:
    """A hash of each person's answers to these items, whatever the order of the columns."""
    hashes = np.zeros(responses.choices.people, np.uint64)
    for position, item in enumerate(responses.items):
        if item.item_id in item_ids:
            labels = pd.util.hash_array(np.array([f"{item.item_id}\n{label}" for label in item.options], object))
            rows, values = responses.choices.column(position)
            hashes[rows] += np.concatenate([np.zeros(FIRST_OPTION, np.uint64), labels])[values]
    return pd.Series(hashes[hashes != 0])
