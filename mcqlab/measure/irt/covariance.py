"""Sampling covariance of the estimates, from the observed information (Louis, 1982).

Observed information = information if abilities were known - Σ over people of their scores' posterior variance.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import linalg

from mcqlab.core.matrix import Floats
from mcqlab.measure.irt.em import Solution
from mcqlab.measure.irt.posterior import Sample
from mcqlab.measure.irt.structure import Structure, likelihood_terms, score_weights

_MOST_PARAMETERS = 700
_MOST_OPERATIONS = 1e11
_DIFFERENCE = 1e-5


def item_covariances(sample: Sample, structure: Structure, solution: Solution) -> tuple[Floats, bool]:
    """For each item, the covariance of (x, σ, μ) [J, k + 2, k + 2]; and whether the full matrix gave it."""
    known = _curvature_with_known_abilities(structure, solution)
    size = solution.x.size
    if size <= _MOST_PARAMETERS and sample.people * size**2 <= _MOST_OPERATIONS:
        try:
            return _from_full_matrix(sample, structure, solution, known), True
        except linalg.LinAlgError:
            pass  # A flat direction, as with too few items or a parameter at its bound.
    return _item_by_item(sample, structure, solution, known), False


def _curvature_with_known_abilities(structure: Structure, solution: Solution) -> Floats:
    """By differences of the gradient, since with guessing or priors the Fisher form is not the observed one."""
    counts = replace(solution.counts, shown=solution.counts.shown.astype(float))

    def gradient(x: Floats) -> Floats:
        return likelihood_terms(x, solution.nodes, counts)[0] + structure.prior_terms(x)[1]

    at_mode, steps = gradient(solution.x), _DIFFERENCE * np.eye(solution.x.shape[1])
    curvature = np.stack([at_mode - gradient(solution.x + step) for step in steps], -1) / _DIFFERENCE
    return np.asarray(curvature + curvature.transpose(0, 2, 1)) / 2


def _from_full_matrix(sample: Sample, structure: Structure, solution: Solution, known: Floats) -> Floats:
    (items, k), sizes = solution.x.shape, sample.group_sizes
    information = linalg.block_diag(*known, np.diag(sizes)) - _missing_information(sample, solution)
    own = np.eye(items * k)[:, structure.free.ravel()]
    to_items = np.hstack([own, structure.by_shared.reshape(-1, 2)[:, structure.shared]])
    # The groups' means average to 0.
    to_all = linalg.block_diag(to_items, linalg.null_space(sizes[None].astype(float)))
    if not (free := to_all.shape[1]):
        raise linalg.LinAlgError
    covariance = linalg.cho_solve(linalg.cho_factor(to_all.T @ information @ to_all), np.eye(free))
    to_shared = np.zeros((2, free))
    to_shared[structure.shared, own.shape[1] : to_items.shape[1]] = np.eye(structure.shared.sum())
    rows = np.concatenate([to_all[: items * k].reshape(items, k, free), np.tile(to_shared, (items, 1, 1))], 1)
    return np.asarray((rows.reshape(-1, free) @ covariance).reshape(rows.shape) @ rows.transpose(0, 2, 1))


def _missing_information(sample: Sample, solution: Solution) -> Floats:
    """A score is smooth in θ, so its variance is nearly the sum of its squared projections on a few polynomials."""
    (items, k), nodes = solution.x.shape, solution.nodes.astype(sample.dtype)
    p, w = score_weights(solution.x, solution.nodes)
    if_right, if_shown = (table.transpose(2, 1, 0).reshape(len(nodes), -1).astype(sample.dtype) for table in (w, p * w))
    total = np.zeros((items * k + len(solution.means),) * 2)
    for block, posterior, _ in sample.posteriors(solution.x, solution.means, solution.nodes):
        right, shown = (_repeated(indicator, k) for indicator in (block.right, block.shown))
        members = sample.groups[block.rows, None] == np.arange(len(solution.means))
        for weighted in _orthonormal_polynomials(posterior, nodes, degree=5 if sample.lengths.min() < 20 else 3):
            of_items = right * (weighted.T @ if_right) - shown * (weighted.T @ if_shown)
            projection = np.hstack([of_items, members * (nodes @ weighted)[:, None]])
            total += projection.T @ projection
    return total


def _repeated(indicator: Floats | None, k: int) -> Floats | int:
    if indicator is None:
        return 1
    return np.repeat(indicator if isinstance(indicator, np.ndarray) else indicator.toarray(), k, axis=1)


def _orthonormal_polynomials(posterior: Floats, nodes: Floats, degree: int) -> Iterator[Floats]:
    """Each person's polynomials of degree 1 and up, times their posterior [Q, n], by the three-term recurrence."""
    before, current, norm = np.zeros_like(posterior), np.ones_like(posterior), np.zeros_like(posterior[0])
    for _ in range(degree):
        following = (nodes[:, None] - nodes @ (posterior * current**2)) * current - norm * before
        norm = np.sqrt((posterior * following**2).sum(0)) + 1e-12
        before, current = current, following / norm
        yield posterior * current


def _item_by_item(sample: Sample, structure: Structure, solution: Solution, known: Floats) -> Floats:
    """Each item's own block, plus the error in the scale that all items share."""
    x, (items, k) = solution.x, solution.x.shape
    curvature = known - _missing_by_item(sample, solution)
    is_curved = np.linalg.eigvalsh(curvature)[:, 0] > 0
    curvature = np.where(is_curved[:, None, None], curvature, known)
    inverse = structure.own_inverse(curvature)
    covariance = np.zeros((items, k + 2, k + 2))
    covariance[:, :k, :k] = inverse
    if structure.shared.any():
        by_shared = structure.by_shared - inverse @ curvature @ structure.by_shared
        moves = np.concatenate([by_shared, np.tile(np.eye(2), (items, 1, 1))], 1)
        covariance += moves @ np.linalg.pinv(structure.shared_curvature(curvature, inverse)) @ moves.transpose(0, 2, 1)
    if not structure.shared[1]:
        # Without anchors, the sample's own mean and spread set the scale.
        stiffness = structure.prior_terms(x)[2] * bool(structure.priors and not structure.priors.adaptive)
        for column, information in enumerate((2 * sample.people, sample.people)):
            covariance[:, column, column] += x[:, 0] ** 2 / (information + stiffness[:, column, column] @ x[:, 0] ** 2)
    return covariance


def _missing_by_item(sample: Sample, solution: Solution) -> Floats:
    """To first order: each person's posterior variance times the square of the score's slope in θ."""
    nodes = solution.nodes
    right, shown = np.zeros((2, sample.items, len(nodes)))
    for block, posterior, _ in sample.posteriors(solution.x, solution.means, nodes):
        mean, second = np.stack([nodes, nodes**2]) @ posterior
        weighted = (posterior * (second - mean**2)).T.astype(sample.dtype)
        right += block.right.T @ weighted
        shown += weighted.sum(0) if block.shown is None else block.shown.T @ weighted
    (p, w), (next_p, next_w) = (score_weights(solution.x, nodes + step) for step in (0, _DIFFERENCE))
    missing = np.zeros((*solution.x.shape, solution.x.shape[1]))
    for answer, weight in ((1, right), (0, shown - right)):
        slope = (((answer - next_p) * next_w - (answer - p) * w) / _DIFFERENCE).transpose(1, 0, 2)
        missing += (slope * weight[:, None]) @ slope.transpose(0, 2, 1)
    return missing
