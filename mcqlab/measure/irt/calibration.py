"""Calibrate items, and put the results on the scale that is reported."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import RIGHT, Floats, Matrix
from mcqlab.core.progress import Progress, silent
from mcqlab.measure.irt.connections import NO_LINK, anchor_drift, link_forms
from mcqlab.measure.irt.covariance import item_covariances
from mcqlab.measure.irt.em import Estimate, maximise
from mcqlab.measure.irt.posterior import Sample
from mcqlab.measure.irt.priors import WEAK_PRIORS, Priors
from mcqlab.measure.irt.scoring import as_scores, guessing_logits, without_negative_slopes
from mcqlab.measure.irt.structure import MOST_SLOPE, NO_GUESSING, Structure

Model = Literal["rasch", "2pl", "3pl"]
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
    is_linked: bool
    priors: Priors | None
    notes: tuple[str, ...]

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
    progress: Progress = silent,
) -> Calibration:
    """Fit a model to a people x items array or DataFrame of 0, 1 and NaN.

    `anchors` has `item_id`, `a`, `b` and `c`. Those items are fixed, and the sample's mean and spread are estimated.
    """
    if model not in MODELS:
        raise InputError(f"'{model}' is not a model. Choose rasch, 2pl or 3pl.")
    matrix, ids = as_scores(scores, item_ids)
    chosen = WEAK_PRIORS if priors is True else priors or None
    items = _describe_items(matrix, ids, anchors, model)
    usable = (items["n"] > 0) & ((items["note"] == "") | items["is_anchor"] | bool(chosen))
    if ((items["note"] == "") | items["is_anchor"]).sum() < 2 or matrix.people < 2:
        raise TooLittleDataError(
            "IRT needs at least two test takers, and two items that some got right and some wrong."
        )
    fitted = items[usable].reset_index(drop=True)
    matrix = matrix if usable.all() else matrix.take(columns=np.flatnonzero(usable))
    groups, notes = link_forms(matrix, np.flatnonzero(fitted["is_anchor"]))
    sample = Sample(matrix, groups)
    structure, start = _set_up(sample, fitted, model, chosen)
    estimate = maximise(sample, structure, start, progress)
    if chosen and chosen.adaptive and (own := structure.free[:, 1]).any():
        x = _standardised(estimate)
        structure = replace(structure, priors=chosen.centred_on(x[own], structure.rasch))
        again = maximise(sample, structure, x, progress)
        estimate = replace(again, iterations=estimate.iterations + again.iterations)
    sd, mean = _scale(estimate.x, fitted, model)
    results = _parameters(estimate.x, sd, mean) | anchor_drift(estimate, fitted["is_anchor"].to_numpy(), sd)
    if standard_errors:
        progress(0.9, "Working out standard errors")
        covariance, is_full = item_covariances(sample, structure, estimate)
        results |= _errors(estimate.x, sd, covariance, structure)
        if not is_full:
            notes.append("Standard errors are worked out item by item, not from the full matrix.")
    table = pd.DataFrame(results, index=items.index[usable]).reindex(items.index)
    items["note"] = items["note"].mask(table["a"].abs() * sd > 0.99 * MOST_SLOPE, "Its slope grew without limit.")
    return Calibration(
        model=model,
        items=pd.concat([items[["item_id", "n"]], table, items[["is_anchor", "note"]]], axis=1),
        persons=_persons(sample, estimate, sd, mean),
        log_likelihood=estimate.counts.log_likelihood,
        converged=estimate.converged,
        iterations=estimate.iterations,
        mean=mean,
        sd=sd,
        form_means=tuple((mean + sd * estimate.means).tolist()),
        is_linked=not any(note.startswith(NO_LINK) for note in notes),
        priors=structure.priors,
        notes=(*_warnings(estimate, fitted, model), *notes),
    )


def _describe_items(matrix: Matrix, ids: Sequence[str], anchors: pd.DataFrame | None, model: Model) -> pd.DataFrame:
    shown, right = matrix.count(None, axis=0), matrix.count(RIGHT, axis=0)
    causes = ["Nobody was shown it.", "Everyone got it right.", "Everyone got it wrong."]
    note = np.select([shown == 0, right == shown, right == 0], causes, "")
    items = pd.DataFrame({"item_id": ids, "n": shown, "note": note, "is_anchor": False})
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


def _standardised(estimate: Estimate) -> Floats:
    """The items on the scale where the sample's abilities have mean 0 and, within groups, variance 1."""
    by_group, x = estimate.counts.by_group, estimate.x.copy()
    means = by_group @ estimate.nodes / by_group.sum(1)
    variance = (by_group * (estimate.nodes - means[:, None]) ** 2).sum() / by_group.sum()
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


def _persons(sample: Sample, estimate: Estimate, sd: float, mean: float) -> pd.DataFrame:
    theta, se = sample.moments(without_negative_slopes(estimate.x), estimate.means, estimate.nodes)
    answered = np.where(sample.lengths > 0, 1.0, np.nan)
    return pd.DataFrame({"theta": (mean + sd * theta) * answered, "se": sd * se * answered})


def _warnings(estimate: Estimate, items: pd.DataFrame, model: Model) -> list[str]:
    answers, anchors = items["n"].median(), items["is_anchor"].sum()
    found = {
        "The calibration did not converge. Use priors, or a simpler model.": not estimate.converged,
        f"A {MODELS[model]} wants {FEWEST_ANSWERS[model]:,} answers per item; these have about {answers:,.0f}.": (
            answers < FEWEST_ANSWERS[model]
        ),
        f"The scale rests on too few anchors to be trusted or checked for drift: {anchors}.": 0 < anchors < 3,
        "Items with a negative slope carry no weight in the abilities.": (estimate.x[:, 0] < 0).any(),
    }
    return [warning for warning, applies in found.items() if applies]
