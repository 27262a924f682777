"""Calibrate items, and put the results on the scale that is reported."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mcqlab.core.administration import Model
from mcqlab.core.errors import InputError
from mcqlab.core.forms import Forms, find_forms
from mcqlab.core.matrix import RIGHT, Floats, Ints, Matrix
from mcqlab.core.progress import Progress, silent
from mcqlab.measure.irt.connection import anchor_drift, connect_forms
from mcqlab.measure.irt.covariance import item_covariances
from mcqlab.measure.irt.em import Solution, maximise
from mcqlab.measure.irt.posterior import Sample
from mcqlab.measure.irt.priors import WEAK_PRIORS, Priors
from mcqlab.measure.irt.scoring import as_scores, guessing_logits, without_negative_slopes
from mcqlab.measure.irt.structure import MOST_SLOPE, NO_GUESSING, Structure

MODELS: dict[Model, str] = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL"}
METRIC = "Logistic, D = 1: P = c + (1 - c) / (1 + exp(-a (θ - b)))"
# The usual least number of answers per item.
FEWEST_ANSWERS: dict[Model, int] = {"rasch": 0, "2pl": 200, "3pl": 1000}


class TooLittleDataError(InputError):
    pass


@dataclass(frozen=True)
class Calibration:
    """`items` has a, b and c with their errors; `persons` has `theta` and `se`, in the order of the scores.

    Abilities have the given `mean` and `sd`; with several forms, `sd` is that within a form.
    `item_sets` numbers the sets of items that test takers connect; items of different sets cannot be compared.
    """

    model: Model
    items: pd.DataFrame = field(repr=False)
    persons: pd.DataFrame = field(repr=False)
    log_likelihood: float
    converged: bool
    iterations: int
    mean: float
    sd: float
    form_means: tuple[float, ...]
    item_sets: Ints = field(repr=False)
    forms: Forms | None = field(repr=False)
    priors: Priors | None
    notes: tuple[str, ...]

    @property
    def is_connected(self) -> bool:
        return not (self.item_sets > 0).any()

    @property
    def total_sd(self) -> float:
        """Of all the abilities, whichever form they took."""
        return float(np.hypot(self.sd, np.std(self.form_means)))

    @property
    def reliability(self) -> float:
        """The share of the abilities' variance that is not error."""
        spread = self.persons["theta"].var(ddof=0)
        return float(spread / (spread + (self.persons["se"] ** 2).mean()))


def suggest_model(answers_per_item: float, items: int) -> Model:
    """A 3PL is never chosen unasked: its guessing parameters are poorly determined even in large samples."""
    return "2pl" if answers_per_item >= FEWEST_ANSWERS["2pl"] and items >= 4 else "rasch"


def calibrate(
    scores: Any,
    model: Model = "2pl",
    *,
    priors: Priors | bool | None = True,
    anchors: pd.DataFrame | None = None,
    standard_errors: bool = True,
    item_ids: Sequence[str] | None = None,
    forms: Forms | None = None,
    is_counted: np.ndarray | None = None,
    progress: Progress = silent,
) -> Calibration:
    """Fit a model to a people x items array or DataFrame of 0, 1 and NaN.

    `anchors` has `item_id`, `a`, `b` and `c`. Those items are fixed, and the sample's mean and spread are estimated.
    Without `forms`, they are found from who was shown what. Only items that are `is_counted` go into the abilities.
    """
    if model not in MODELS:
        raise InputError(f"'{model}' is not a model. Choose rasch, 2pl or 3pl.")
    matrix, ids = as_scores(scores, item_ids)
    chosen = WEAK_PRIORS if priors is True else priors or None
    items = _describe_items(matrix, ids, anchors, model)
    usable = (items["n"] > 0) & (items["varies"] | items["is_anchor"] | bool(chosen))
    if (items["varies"] | items["is_anchor"]).sum() < 2 or matrix.people < 2:
        raise TooLittleDataError(
            "IRT needs at least two test takers, and two items that some got right and some wrong."
        )
    fitted = items[usable].reset_index(drop=True)
    matrix = matrix if usable.all() else matrix.take(columns=np.flatnonzero(usable))
    forms = forms.merged(np.flatnonzero(usable)) if forms else find_forms(matrix)
    sets, groups, notes = connect_forms(matrix, forms, np.flatnonzero(fitted["is_anchor"]))
    if sets.any():
        notes.append(
            f"No link: the items fall into {sets.max() + 1} sets that no test taker has in common. Each is calibrated "
            "as if its takers were equally able, so by themselves the sets cannot be compared."
        )
    sample = Sample(matrix, groups)
    structure, start = _set_up(sample, fitted, model, chosen)
    solution = maximise(sample, structure, start, progress)
    if chosen and chosen.adaptive and (own := structure.free[:, 1]).any():
        x = _standardised(solution)
        structure = replace(structure, priors=chosen.centred_on(x[own], structure.rasch))
        again = maximise(sample, structure, x, progress)
        solution = replace(again, iterations=solution.iterations + again.iterations)
    sd, mean = _scale(solution.x, fitted, model)
    results = _parameters(solution.x, sd, mean) | anchor_drift(solution, fitted["is_anchor"].to_numpy(), sd)
    if standard_errors:
        progress(0.9, "Working out standard errors")
        covariance, is_full = item_covariances(sample, structure, solution)
        results |= _errors(solution.x, sd, covariance, structure)
        if not is_full:
            notes.append("Standard errors are worked out item by item, not from the full matrix.")
    table = pd.DataFrame(results, index=items.index[usable]).reindex(items.index)
    items["note"] = items["note"].mask(table["a"].abs() * sd > 0.99 * MOST_SLOPE, "Its slope grew without limit.")
    return Calibration(
        model=model,
        items=pd.concat([items[["item_id", "n"]], table, items[["is_anchor", "varies", "note"]]], axis=1),
        persons=_persons(sample, solution, sd, mean, None if is_counted is None else is_counted[usable]),
        log_likelihood=solution.counts.log_likelihood,
        converged=solution.converged,
        iterations=solution.iterations,
        mean=mean,
        sd=sd,
        form_means=tuple((mean + sd * solution.means).tolist()),
        item_sets=pd.Series(sets, items.index[usable]).reindex(items.index, fill_value=-1).to_numpy(),
        forms=forms,
        priors=structure.priors,
        notes=(*_warnings(solution, fitted, model), *notes),
    )


def _describe_items(matrix: Matrix, ids: Sequence[str], anchors: pd.DataFrame | None, model: Model) -> pd.DataFrame:
    shown, right = matrix.count(None, axis=0), matrix.count(RIGHT, axis=0)
    causes = ["Nobody was shown it.", "Everyone got it right.", "Everyone got it wrong."]
    note = np.select([shown == 0, right == shown, right == 0], causes, "")
    items = pd.DataFrame({"item_id": ids, "n": shown, "note": note, "is_anchor": False})
    items["varies"] = (right > 0) & (right < shown)
    if anchors is None:
        return items
    fixed = anchors.assign(a=anchors.get("a", 1.0), c=anchors.get("c", 0.0), item_id=anchors["item_id"].astype(str))
    items = items.join(fixed.set_index("item_id")[["a", "b", "c"]], on="item_id")
    items["is_anchor"] = items["b"].notna() & (shown > 0)
    if (count := items["is_anchor"].sum()) < (1 if model == "rasch" else 2):
        raise InputError(
            f"Only {count} of the anchors are among these items, too few to set the scale. Check their ids."
        )
    if model == "rasch" and not ((items["a"] == 1) & (items["c"] == 0))[items["is_anchor"]].all():
        raise InputError("A Rasch model needs anchors with a = 1 and no guessing. Use the model they came from.")
    return items


def _set_up(sample: Sample, items: pd.DataFrame, model: Model, priors: Priors | None) -> tuple[Structure, Floats]:
    is_anchor = items["is_anchor"].to_numpy()
    x = _starting_values(sample, model)
    free = np.outer(~is_anchor, [model != "rasch", True, model == "3pl"])
    by_shared = np.zeros((len(items), 3, 2))
    by_shared[:, 0, 0] = model == "rasch"
    if is_anchor.any():
        a, b, c = (items[name].to_numpy(float)[is_anchor] for name in "abc")
        mean = np.median(x[is_anchor, 1] / a + b)
        x[is_anchor] = np.column_stack([a, a * (mean - b), guessing_logits(c)])
        by_shared[is_anchor, 0, 0] = by_shared[is_anchor, 1, 1] = a
    k = 3 if (x[:, 2] > NO_GUESSING).any() else 2
    if priors and priors.log_slope:
        x[free[:, 0], 0] = 1.0
    return Structure(free[:, :k], by_shared[:, :k], model == "rasch", priors), x[:, :k].copy()


def _starting_values(sample: Sample, model: Model) -> Floats:
    """A slope starts from the item's covariance with the total score, so that the scale never flips."""
    p = (sample.right_counts + 0.5) / (sample.shown_counts + 1)
    totals = np.concatenate([block.right @ np.ones(sample.items, sample.dtype) for block in sample.blocks])
    z = logit((totals + 0.5) / (sample.lengths + 1))
    z = (z - z.mean()) / max(z.std(), 1e-6)
    centre = np.zeros(sample.items)
    for block in (block for block in sample.blocks if block.shown is not None):
        centre += block.shown.T @ z[block.rows].astype(sample.dtype)
    slope = (sample.sum_over_right(z) - p * centre + 2) / (sample.shown_counts * p * (1 - p) + 2)
    a = np.ones_like(p) if model == "rasch" else np.clip(slope * np.sqrt(1 + slope**2 / 3), -2, 3)
    guessing = np.full_like(p, logit(0.15) if model == "3pl" else NO_GUESSING)
    return np.column_stack([a, logit(p) * np.sqrt(1 + np.pi * a**2 / 8), guessing])


def _standardised(solution: Solution) -> Floats:
    """The items on the scale where the sample's abilities have mean 0 and, within groups, variance 1."""
    by_group, x = solution.counts.by_group, solution.x.copy()
    means = by_group @ solution.nodes / by_group.sum(1)
    variance = (by_group * (solution.nodes - means[:, None]) ** 2).sum() / by_group.sum()
    x[:, 1] += x[:, 0] * np.average(means, weights=by_group.sum(1))
    x[:, 0] *= np.sqrt(variance)
    return x


def _scale(x: Floats, items: pd.DataFrame, model: Model) -> tuple[float, float]:
    """The abilities' standard deviation and mean on the reported scale."""
    if items["is_anchor"].any():
        first = items["is_anchor"].argmax()
        a, b = items.loc[first, ["a", "b"]]
        sd, mean = x[first, 0] / a, x[first, 1] / a + b
        if sd <= 0:
            raise InputError(
                "These responses run against the anchors: abler people do worse on them. Check their keys."
            )
        return float(sd), float(mean)
    return (float(max(abs(x[0, 0]), 1e-6)) if model == "rasch" else 1.0), 0.0


def _parameters(x: Floats, sd: float, mean: float) -> dict[str, Floats]:
    a = np.where(np.isclose(np.abs(x[:, 0]), sd, rtol=1e-9, atol=1e-6), 1.0, x[:, 0] / sd)
    c = np.where(x[:, 2] > NO_GUESSING + 1, expit(x[:, 2]), 0.0) if x.shape[1] == 3 else np.zeros(len(x))
    return {"a": a, "b": mean - x[:, 1] / a, "c": c}


def _errors(x: Floats, sd: float, covariance: Floats, structure: Structure) -> dict[str, Floats]:
    """The delta method, over (x, σ, μ). A parameter that was not estimated has no error."""
    (items, k), a, d = x.shape, x[:, 0], x[:, 1]
    slopes = np.zeros((3, items, k + 2))
    slopes[0, :, 0], slopes[0, :, k] = 1 / sd, -a / sd**2
    slopes[1, :, 1], slopes[1, :, k + 1] = -sd / a, 1
    if not structure.rasch:
        slopes[1, :, 0], slopes[1, :, k] = sd * d / a**2, -d / a
    if k == 3:
        slopes[2, :, 2] = expit(x[:, 2]) * expit(-x[:, 2])
    variances = np.einsum("pji,jik,pjk->pj", slopes, covariance, slopes)
    is_known = (variances > 0) & np.pad(structure.free.T, ((0, 3 - k), (0, 0)))
    return dict(zip(("se_a", "se_b", "se_c"), np.sqrt(np.where(is_known, variances, np.nan)), strict=True))


def _persons(sample: Sample, solution: Solution, sd: float, mean: float, is_counted: np.ndarray | None) -> pd.DataFrame:
    x = without_negative_slopes(solution.x)
    if is_counted is not None:
        # An item with a flat curve says nothing of ability.
        x[~is_counted, 0] = 0
    theta, se = sample.moments(x, solution.means, solution.nodes)
    answered = np.where(sample.lengths > 0, 1.0, np.nan)
    return pd.DataFrame({"theta": (mean + sd * theta) * answered, "se": sd * se * answered})


def _warnings(solution: Solution, items: pd.DataFrame, model: Model) -> list[str]:
    answers, anchors = items["n"].median(), items["is_anchor"].sum()
    found = {
        "The calibration did not converge. Use priors, or a simpler model.": not solution.converged,
        f"A {MODELS[model]} wants {FEWEST_ANSWERS[model]:,} answers per item; these have about {answers:,.0f}.": (
            answers < FEWEST_ANSWERS[model]
        ),
        f"The scale rests on too few anchors to be trusted or checked for drift: {anchors}.": 0 < anchors < 3,
        "Items with a negative slope carry no weight in the abilities.": (solution.x[:, 0] < 0).any(),
    }
    return [warning for warning, applies in found.items() if applies]
