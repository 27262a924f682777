"""The E-step: each person's posterior over a grid of abilities, and the expected counts it gives.

Items are x [J, k], with k = 2 for (a, d) and k = 3 for (a, d, logit c), where logit = aθ + d.
J items, Q nodes, n people in a block.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from mcqlab.core.matrix import NOT_SHOWN, RIGHT, Floats, Ints, Matrix

REACH = 6.0
_FEWEST_NODES, _MOST_NODES = 31, 1201
_BLOCK = 2048
_FLOAT64_CELLS = 100_000
# Below this a weight is nothing, and float32 denormals are slow.
_LEAST_LOG = -40.0


@dataclass(frozen=True)
class Block:
    """Indicators [n, J], dense or sparse. `shown` is None where everyone saw everything."""

    rows: slice
    right: Any
    shown: Any


@dataclass(frozen=True)
class Counts:
    """Expected people at each node [J or 1, Q], and what the M-step needs of those who were right.

    Without guessing that is only their number and their summed ability, so `right` is [J, 2], not [J, Q].
    """

    log_likelihood: float
    shown: Floats
    right: Floats
    by_group: Floats


class Sample:
    """Scores laid out for matrix products. Each person belongs to a group with a mean ability of its own."""

    def __init__(self, scores: Matrix, groups: Ints | None = None) -> None:
        self.people, self.items = scores.people, scores.items
        self.dtype: type[np.floating[Any]] = (
            np.float64 if scores.people * scores.items <= _FLOAT64_CELLS else np.float32
        )
        self.groups = np.zeros(scores.people, np.intp) if groups is None else groups
        self.group_sizes = np.bincount(self.groups)
        self.blocks = [
            Block(
                rows,
                (values == RIGHT).astype(self.dtype),
                None if scores.is_complete else (values != NOT_SHOWN).astype(self.dtype),
            )
            for rows, values in scores.row_blocks(_BLOCK * (4 if scores.is_sparse else 1))
        ]
        self.lengths = scores.count(None, axis=1)
        self.shown_counts = scores.count(None, axis=0)
        self.right_counts = self.sum_over_right(np.ones(scores.people))

    def sum_over_right(self, values: Floats) -> Floats:
        """For each item, the sum of a value per person over those who got it right."""
        parts = (block.right.T @ values[block.rows].astype(self.dtype) for block in self.blocks)
        return sum(parts, np.zeros(self.items))

    def grid(self, x: Floats) -> Floats:
        """Nodes 1.3 posterior deviations apart where the longest test is most precise: the error is then under 1e-5."""
        p = expit(np.outer(x[:, 0], np.arange(-4.0, 4.5, 0.5)) + x[:, 1:2])
        precision = 1 + (x[:, :1] ** 2 * p * (1 - p)).mean(0).max() * self.lengths.max()
        spacing = min(1.3 / np.sqrt(precision), 1.5 / max(np.abs(x[:, 0]).max(), 1))
        return np.linspace(-REACH, REACH, int(np.clip(2 * np.ceil(REACH / spacing) + 1, _FEWEST_NODES, _MOST_NODES)))

    def posteriors(self, x: Floats, means: Floats, nodes: Floats) -> Iterator[tuple[Block, Floats, float]]:
        """Each block with its posteriors [Q, n] and its log-likelihood, less the term `right_counts · d` if k = 2."""
        log_odds, log_wrong = _log_curves(x.astype(self.dtype), nodes.astype(self.dtype))
        log_prior = -0.5 * (nodes[:, None] - means) ** 2
        log_prior -= np.log(np.exp(log_prior).sum(0))
        if self.blocks[0].shown is None:
            log_prior += log_wrong.sum(0, dtype=float)[:, None]
        log_prior, theta, slopes = (values.astype(self.dtype) for values in (log_prior, nodes, x[:, 0]))
        for block in self.blocks:
            # Without guessing, a person's answers act only through Σ a over those that were right.
            joint = theta[:, None] * (block.right @ slopes) if log_odds is None else _product(block.right, log_odds)
            joint += log_prior if len(means) == 1 else log_prior[:, self.groups[block.rows]]
            if block.shown is not None:
                joint += _product(block.shown, log_wrong)
            peak = joint.max(0)
            joint -= peak
            np.exp(np.maximum(joint, _LEAST_LOG, out=joint), out=joint)
            total = joint.sum(0)
            joint *= 1 / total
            yield block, joint, float(peak.sum(dtype=float) + np.log(total).sum(dtype=float))

    def expected_counts(self, x: Floats, means: Floats, nodes: Floats) -> Counts:
        guesses, theta = x.shape[1] == 3, nodes.astype(self.dtype)
        log_likelihood = 0.0 if guesses else float(self.right_counts @ x[:, 1])
        shown: Any = 0.0
        right = np.zeros((self.items, len(nodes)) if guesses else self.items)
        by_group = np.zeros((len(means), len(nodes)))
        for block, posterior, block_likelihood in self.posteriors(x, means, nodes):
            log_likelihood += block_likelihood
            right += block.right.T @ (posterior.T if guesses else theta @ posterior)
            members = self.groups[block.rows, None] == np.arange(len(means))
            by_group += (posterior @ members.astype(self.dtype)).T
            if block.shown is not None:
                shown = shown + block.shown.T @ posterior.T
        if self.blocks[0].shown is None:
            shown = by_group.sum(0, keepdims=True).astype(self.dtype)
        return Counts(log_likelihood, shown, right if guesses else np.stack([right, self.right_counts], 1), by_group)

    def moments(self, x: Floats, means: Floats, nodes: Floats) -> tuple[Floats, Floats]:
        """Each person's posterior mean and standard deviation."""
        mean, variance = np.empty(self.people), np.empty(self.people)
        for block, posterior, _ in self.posteriors(x, means, nodes):
            mean[block.rows], second = np.stack([nodes, nodes**2]) @ posterior
            variance[block.rows] = second - mean[block.rows] ** 2
        return mean, np.sqrt(np.maximum(variance, 1e-12))


def logistic(x: Floats, nodes: Floats) -> Floats:
    """σ(aθ + d) [J, Q], kept off 0 and 1."""
    return np.asarray(1 / (1 + np.exp(-np.clip(x[:, :1] * nodes + x[:, 1:2], -30, 30))))


def _log_curves(x: Floats, nodes: Floats) -> tuple[Floats | None, Floats]:
    """log P/Q, which is not needed without guessing, and log Q: both [J, Q]."""
    z = x[:, :1] * nodes + x[:, 1:2]
    log_wrong = -np.maximum(z, 0) - np.log(1 + np.exp(-np.minimum(np.abs(z), -_LEAST_LOG)))
    if x.shape[1] == 2:
        return None, log_wrong
    c = expit(x[:, 2:])
    log_wrong += np.log1p(-c)
    return np.log(c + (1 - c) * logistic(x, nodes)) - log_wrong, log_wrong


def _product(indicator: Any, table: Floats) -> Floats:
    """[Q, n], in the memory order that keeps sums over nodes fast."""
    return np.asarray(table.T @ indicator.T if isinstance(indicator, np.ndarray) else (indicator @ table).T)
