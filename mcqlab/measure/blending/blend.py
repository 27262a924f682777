"""Calibration in which each item has a prior of its own, on the bank's scale.

b ~ N(mean, sd²) and log a ~ N(log slope, slope_sd²). An administration's abilities have a mean and a spread of
their own. Unless a link has given those, the priors and the common items are what puts it on the scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcqlab.core.matrix import Floats, Ints, Matrix
from mcqlab.measure.irt.posterior import Sample
from mcqlab.measure.irt.scoring import guessing_column
from mcqlab.measure.irt.structure import likelihood_terms
from mcqlab.measure.linking.curves import SHARED, shared_variance

# Wide enough to leave the responses alone, and to keep an item that all got right finite.
VAGUE_SD = 3.0
# The abilities' spread is drawn to 1 by this many people's worth, and their mean to 0 by a prior of VAGUE_SD.
_SPREAD_PRIOR_PEOPLE = 4
_MOST_ITERATIONS, _TOLERANCE = 200, 1e-3


@dataclass(frozen=True)
class Population:
    """`shared` is the error of its place on the scale, as in `SHARED`."""

    mean: float
    sd: float
    shared: Floats


@dataclass(frozen=True)
class Pilot:
    """Scores, and for each of their columns its row in the table of priors."""

    scores: Matrix
    rows: Ints
    population: Population | None = None


def blend(pilots: Sequence[Pilot], priors: pd.DataFrame, of_source: Floats) -> pd.DataFrame:
    """`priors` has `mean`, `sd`, `slope`, `slope_sd` and `c`. Either every pilot has its population, or none has.

    `of_source` is the error of what set the scale, which the priors share, since they were fitted on that scale.
    The result has each item's `n`, its posterior `difficulty`, and `observed` from its responses alone, with errors.
    """
    known = [pilot.population for pilot in pilots if pilot.population]
    centre = np.column_stack([np.log(priors["slope"]), priors["mean"]])
    precision = priors[["slope_sd", "sd"]].to_numpy(float) ** -2
    groups = [_Group(pilot, priors["c"].to_numpy(float)[pilot.rows]) for pilot in pilots]
    items = centre.copy()
    for _ in range(_MOST_ITERATIONS):
        before = items
        for group in groups:
            group.expect(items)
        items, covariance = _maximise(groups, items, centre, precision, steps=1)
        # How far each item's responses, rather than its prior, decide it.
        weights = precision[:, 1] * (1 - covariance[:, 1, 1] * precision[:, 1]).clip(0)
        is_piloted = weights > 1e-9
        if groups and not known:
            _place_by_priors(groups, items, centre, precision, is_piloted)
        if np.abs(items - before).max() < _TOLERANCE:
            break
    for group in groups:
        group.expect(items)
    n, shared = np.zeros(len(priors), int), np.zeros((len(priors), len(SHARED)))
    for pilot in pilots:
        n[pilot.rows] += (answers := pilot.scores.count(None, axis=0))
        shared[pilot.rows] += np.outer(answers, pilot.population.shared) if pilot.population else 0
    of_links = shared_variance(shared / np.maximum(n, 1)[:, None], items[:, 1])
    of_scale = of_links if known else 1 / (weights.sum() + 1 / VAGUE_SD**2)
    of_priors = np.minimum(shared_variance(of_source, items[:, 1]), of_links)
    vague = np.column_stack([precision[:, 0], np.full(len(items), VAGUE_SD**-2)])
    alone, alone_covariance = _maximise(groups, items, centre, vague, steps=25)
    return pd.DataFrame(
        {
            "n": n,
            "difficulty": items[:, 1],
            # An item shares the rest of the scale's error as far as its responses, not its prior, decide it.
            "difficulty_se": np.sqrt(
                covariance[:, 1, 1] + of_priors + (weights / precision[:, 1]) ** 2 * (of_scale - of_priors)
            ),
            "observed": np.where(is_piloted, alone[:, 1], np.nan),
            "observed_se": np.where(is_piloted, np.sqrt(alone_covariance[:, 1, 1] + of_scale), np.nan),
        },
        index=priors.index,
    )


class _Group:
    """One administration. Items are rows of (log a, b)."""

    def __init__(self, pilot: Pilot, c: Floats) -> None:
        self.sample, self.rows = Sample(pilot.scores), pilot.rows
        self.guessing = guessing_column(c)
        self.mean, self.sd = (pilot.population.mean, pilot.population.sd) if pilot.population else (0.0, 1.0)

    def expect(self, items: Floats) -> None:
        x = self._standardised(items)
        self.nodes = self.sample.grid(x)
        self.counts = self.sample.expected_counts(x, np.zeros(1), self.nodes)

    def terms(self, items: Floats) -> tuple[Floats, Floats]:
        """The expected log-likelihood's gradient [J, 2] and information [J, 2, 2] in (log a, b)."""
        x = self._standardised(items)
        gradient, information = likelihood_terms(x, self.nodes, self.counts)
        by_item = np.zeros((len(x), 2, 2))
        by_item[:, 0], by_item[:, 1, 1] = x[:, :2], -x[:, 0] / self.sd
        return (by_item @ gradient[:, :2, None])[..., 0], by_item @ information[:, :2, :2] @ by_item.transpose(0, 2, 1)

    def update_population(self) -> None:
        weights, people = self.counts.by_group[0], self.sample.people
        mean = weights @ self.nodes / people
        squares = self.sd**2 * weights @ (self.nodes - mean) ** 2
        self.mean += self.sd * mean
        self.sd = np.sqrt((squares + _SPREAD_PRIOR_PEOPLE) / (people + _SPREAD_PRIOR_PEOPLE))

    def _standardised(self, items: Floats) -> Floats:
        a, b = np.exp(items[self.rows, 0]), items[self.rows, 1]
        return np.column_stack([a * self.sd, a * (self.mean - b), *self.guessing])


def _place_by_priors(
    groups: Sequence[_Group], items: Floats, centre: Floats, precision: Floats, is_piloted: np.ndarray
) -> None:
    """Responses cannot tell a shift of all items and people together; only the priors can."""
    for group in groups:
        group.update_population()
    pull = precision[:, 1] @ (centre[:, 1] - items[:, 1]) - sum(group.mean for group in groups) / VAGUE_SD**2
    shift = pull / (precision[is_piloted, 1].sum() + len(groups) / VAGUE_SD**2)
    items[is_piloted, 1] += shift
    for group in groups:
        group.mean += shift


def _maximise(
    groups: Sequence[_Group], items: Floats, centre: Floats, precision: Floats, steps: int
) -> tuple[Floats, Floats]:
    """Damped Newton steps with the abilities' posteriors held still; and each item's covariance."""
    for _ in range(steps):
        gradient, information = precision * (centre - items), precision[:, :, None] * np.eye(2)
        for group in groups:
            own_gradient, own_information = group.terms(items)
            gradient[group.rows] += own_gradient
            information[group.rows] += own_information
        covariance = np.linalg.inv(information)
        step = (covariance @ gradient[..., None])[..., 0]
        items = items + step / (1 + np.abs(step).max(1, keepdims=True))
    return items, covariance
