"""In a wide file a blank may be an omitted item, which is wrong, or one that was never shown."""

import numpy as np
import pandas as pd

from mcqlab.core.forms import MOST_UNNAMED_FORMS, patterns
from mcqlab.core.matrix import NOT_SHOWN, Ints, Matrix
from mcqlab.core.responses import OMITTED

FIXED_FORM = "Everyone seems to have had the same form, so a blank counts as wrong."
_NO_FORMS = "People seem to have been shown different items, so a blank counts as not shown."
_FORMS = "There {} {} forms: a blank counts as wrong on a person's own form, and as not shown outside it."
# A set of answers with this share of a larger form's items is that form, with omissions.
_MOSTLY = 0.8


def read_blanks(choices: Matrix, form_labels: pd.Categorical | None) -> tuple[Matrix, str]:
    """`choices` has every blank as OMITTED. The result has those outside a person's form as NOT_SHOWN."""
    answered = choices.values > OMITTED
    if answered.all():
        return choices, "There are no blanks."
    if form_labels is not None and not form_labels.isna().any():
        of_person = form_labels.codes
        holds = np.array([answered[of_person == form].any(0) for form in range(len(form_labels.categories))])
        shown, reading = holds[of_person], _FORMS.format("are", len(holds))
    else:
        shown, reading = _infer_shown(answered)
    if shown.all():
        return choices, FIXED_FORM
    return Matrix.from_dense(np.asfortranarray(np.where(shown, choices.values, np.uint8(NOT_SHOWN)))), reading


def _infer_shown(answered: np.ndarray) -> tuple[np.ndarray, str]:
    firsts, of_person, sizes = patterns(Matrix(answered))
    forms = _common_forms(answered[firsts], sizes)
    fits = np.array([~answered[firsts][:, ~form].any(1) for form in forms]).reshape(len(forms), len(firsts))
    is_placed = np.asarray(fits.any(0))
    if len(forms) > 1 and sizes[is_placed].sum() >= 0.95 * len(answered):
        smallest = np.where(fits, forms.sum(1)[:, None], np.inf).argmin(0)
        shown = np.where(is_placed[:, None], forms[smallest], answered[firsts])
        return shown[of_person], _FORMS.format("seem to be", len(forms))
    if _is_one_form(answered):
        return np.ones(1, bool), FIXED_FORM
    return answered, _NO_FORMS


def _common_forms(sets: np.ndarray, sizes: Ints) -> np.ndarray:
    """The sets of answered items that many people share, largest first, less those that are another with omissions."""
    people = sizes.sum()
    common = np.flatnonzero(sizes >= (max(2, 0.01 * people) if people >= 10 else 1))
    forms: list[np.ndarray] = []
    for index in sorted(common, key=lambda index: -sets[index].sum()):
        larger = [form for form in forms if not (sets[index] & ~form).any()]
        # A short form within a long one must be far shorter and widely taken; else it is people running out of time.
        is_short_form = sizes[index] >= max(10, 0.2 * people) and all(
            sets[index].sum() < min(_MOSTLY * form.sum(), form.sum() - 2) for form in larger
        )
        if sets[index].any() and (is_short_form or not larger):
            forms.append(sets[index])
    table = np.array(forms[: MOST_UNNAMED_FORMS + 1], bool).reshape(-1, sets.shape[1])
    return table if len(table) <= MOST_UNNAMED_FORMS and _has_exclusive_items(table) else table[:1]


def _has_exclusive_items(forms: np.ndarray) -> bool:
    """Real forms keep some two items apart, or nest. Sets that differ by scattered omissions do neither."""
    used = forms[:, forms.any(0)].astype(np.float32)
    return bool(used.all(1).any() or not (used.T @ used).all())


def _is_one_form(answered: np.ndarray) -> bool:
    """Some people answered nearly everything, and no two items are kept apart."""
    answered = answered[:, answered.any(0)]
    counts = answered.sum(1)
    if counts.max() == answered.shape[1] and counts.mean() >= answered.shape[1] / 2:
        return True
    if np.quantile(counts, 0.9) < _MOSTLY * answered.shape[1]:
        return False
    sample = answered[:: max(1, len(answered) // 20_000)].astype(np.float32)
    together = sample.T @ sample
    expected = np.outer(together.diagonal(), together.diagonal()) / len(sample)
    return not ((together == 0) & (expected >= 5)).any()
