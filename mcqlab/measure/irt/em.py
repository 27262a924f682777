"""Maximise the marginal posterior by EM, with parameter expansion and SQUAREM."""

from dataclasses import dataclass

import numpy as np

from mcqlab.core.matrix import Floats
from mcqlab.core.progress import Progress
from mcqlab.measure.irt.posterior import Counts, Sample
from mcqlab.measure.irt.structure import Structure

_MOST_ITERATIONS = 500
# Converged once no item moves by this many of its standard errors, or by more than float32 can tell.
_TOLERANCE, _NOISE = 1e-3, 2e-5
_HALVINGS = 6


@dataclass(frozen=True)
class Solution:
    x: Floats
    means: Floats
    nodes: Floats
    counts: Counts
    iterations: int
    converged: bool


@dataclass(frozen=True)
class _Step:
    """One EM step, between points that hold x, flattened, and then the groups' means."""

    start: Floats
    end: Floats
    objective: float
    counts: Counts
    is_settled: bool


def maximise(sample: Sample, structure: Structure, x: Floats, progress: Progress) -> Solution:
    climb = _Climb(sample, structure, sample.grid(x), progress)
    last = climb.step(np.concatenate([x.ravel(), np.zeros(len(sample.group_sizes))]))
    while climb.iterations < _MOST_ITERATIONS:
        if len(finer := sample.grid(climb.split(last.end)[0])) > len(climb.nodes) * 1.1:
            climb.nodes = finer
            last = climb.step(last.end)
        if last.is_settled:
            break
        last = climb.cycle(last)
    return Solution(*climb.split(last.start), climb.nodes, last.counts, climb.iterations, last.is_settled)


class _Climb:
    def __init__(self, sample: Sample, structure: Structure, nodes: Floats, progress: Progress) -> None:
        self.sample, self.structure, self.nodes, self.progress = sample, structure, nodes, progress
        self.iterations, self.longest_leap = 0, 4.0

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        size = self.structure.free.size
        return point[:size].reshape(self.structure.free.shape), point[size:]

    def cycle(self, first: _Step) -> _Step:
        """SQUAREM (Varadhan and Roland, 2008): leap along two steps' path, and keep the leap if it climbs."""
        second = self._climbing_step(first)
        change = second.start - first.start
        bend = second.end - second.start - change
        length = min(float(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-12)), self.longest_leap)
        if second.is_settled or length < 1.3:
            return second
        leap = self.step(self._within_bounds(first.start + 2 * length * change + length**2 * bend))
        if self._climbs(second, leap):
            self.longest_leap *= 4 if length == self.longest_leap else 1
            return leap if leap.is_settled else self._climbing_step(leap)
        self.longest_leap = max(self.longest_leap / 4, 2.0)
        return second

    def step(self, point: Floats) -> _Step:
        self.iterations += 1
        self.progress(self.iterations / (self.iterations + 10), f"Calibrating, iteration {self.iterations}")
        x, means = self.split(point)
        counts = self.sample.expected_counts(x, means, self.nodes)
        log_prior = self.structure.prior_terms(x)[0]
        moved, curvature = self.structure.improve(x, self.nodes, counts)
        moved, new_means = self._expand(moved, counts)
        change = (moved - x)[..., None]
        in_errors = np.sqrt(np.abs(change.transpose(0, 2, 1) @ curvature @ change)).ravel()
        is_settled = ((in_errors < _TOLERANCE) | (np.abs(change).max((1, 2)) < _NOISE)).all()
        end = np.concatenate([moved.ravel(), new_means])
        return _Step(point, end, counts.log_likelihood + log_prior, counts, bool(is_settled))

    def _climbing_step(self, last: _Step) -> _Step:
        """The next step, from nearer to the last start if Newton's method overshot."""
        start = last.end
        for _ in range(_HALVINGS):
            if self._climbs(last, step := self.step(start)):
                break
            start = (start + last.start) / 2
        return step

    def _climbs(self, last: _Step, step: _Step) -> bool:
        # Rounding, and the grid's error under re-standardising, blur the objective this much.
        return step.objective >= last.objective - 1e-6 * abs(last.objective)

    def _expand(self, x: Floats, counts: Counts) -> tuple[Floats, Floats]:
        """Re-standardise θ, along which plain EM crawls. The priors' pull is included, so the mode is unchanged."""
        sizes, a = self.sample.group_sizes, x[:, 0]
        means = counts.by_group @ self.nodes / sizes
        squares = counts.by_group.sum(0) @ self.nodes**2 - sizes @ means**2
        _, pull, stiffness = self.structure.prior_terms(x)
        people = sizes.sum()
        shift = (sizes @ means + pull[:, 1] @ a) / (people + stiffness[:, 1, 1] @ a**2)
        squares += people * (sizes @ means / people - shift) ** 2
        growth = (squares - people + pull[:, 0] @ a) / (people + squares + stiffness[:, 0, 0] @ a**2)
        stretch = np.exp(np.clip(growth, -0.5, 0.5))
        expanded = x.copy()
        expanded[:, 0], expanded[:, 1] = a * stretch, x[:, 1] + a * shift
        return self.structure.bounded(expanded), (means - sizes @ means / people) / stretch

    def _within_bounds(self, point: Floats) -> Floats:
        x, means = self.split(point)
        return np.concatenate([self.structure.bounded(x).ravel(), means])
