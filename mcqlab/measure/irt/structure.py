"""Which parameters are free, and the derivatives of the expected log-posterior by them.

Estimation is on the scale where θ ~ N(0, 1). A Rasch item's slope there is the abilities' spread σ,
and an anchor with (a₀, d₀) on its own scale has (a₀σ, d₀ + a₀μ), so σ and μ are shared parameters.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mcqlab.core.matrix import Floats
from mcqlab.measure.irt.posterior import Counts, logistic
from mcqlab.measure.irt.priors import Priors

NO_GUESSING = -30.0
MOST_SLOPE = 25.0
_GUESSING_RANGE = (-12.0, 1.0)
_RIDGE = 1e-8


@dataclass(frozen=True)
class Structure:
    """`free` [J, k] marks an item's own parameters; `by_shared` [J, k, 2] is how x moves with (σ, μ)."""

    free: NDArray[np.bool_]
    by_shared: Floats
    rasch: bool
    priors: Priors | None

    @property
    def shared(self) -> NDArray[np.bool_]:
        """Which of σ and μ are estimated."""
        return np.asarray(self.by_shared.any((0, 1)))

    def prior_terms(self, x: Floats) -> tuple[float, Floats, Floats]:
        """The log prior, its gradient [J, k] and its Gauss-Newton curvature [J, k, k]."""
        if self.priors is None:
            return 0.0, np.zeros_like(x), np.zeros((*x.shape, x.shape[1]))
        distance, by_x = self.priors.residuals(x, self.rasch)
        applies = self.free | (self.rasch & (np.arange(x.shape[1]) == 0))
        distance, by_x = distance * applies, by_x * applies[..., None]
        return -0.5 * float((distance**2).sum()), -(by_x * distance[..., None]).sum(1), by_x.transpose(0, 2, 1) @ by_x

    def own_inverse(self, curvature: Floats) -> Floats:
        """Each item's inverse curvature over its own free parameters, with zeros for the others."""
        both = self.free[:, :, None] & self.free[:, None, :]
        padding = np.eye(self.free.shape[1]) * np.where(self.free, _RIDGE, 1.0)[:, None]
        return np.asarray(np.linalg.inv(curvature * both + padding) * both)

    def shared_curvature(self, curvature: Floats, inverse: Floats) -> Floats:
        """The curvature in (σ, μ) once the items' own parameters have adjusted: a Schur complement."""
        left = curvature - curvature @ inverse @ curvature
        return np.asarray((self.by_shared.transpose(0, 2, 1) @ left @ self.by_shared).sum(0))

    def improve(self, x: Floats, nodes: Floats, counts: Counts) -> tuple[Floats, Floats]:
        """The M-step: one Newton step for all items at once. Also gives the curvature at x."""
        gradient, curvature = self._terms(x, nodes, counts)
        # As c nears 0 the curvature in logit c vanishes, and its step would crowd out the others.
        curvature[:, 2:, 2:] += np.abs(gradient[:, 2:, None])
        inverse, pull = self.own_inverse(curvature), gradient[..., None]
        together = np.zeros_like(pull)
        if self.shared.any():
            shared_pull = (self.by_shared.transpose(0, 2, 1) @ (pull - curvature @ inverse @ pull)).sum(0)
            shared = np.linalg.pinv(self.shared_curvature(curvature, inverse)) @ shared_pull
            together = self.by_shared @ (shared / max(1, 2 * np.abs(shared).max()))
        pull = pull - curvature @ together
        start, own = x + together[..., 0], (inverse @ pull)[..., 0]
        # The quadratic model holds only nearby: cap the step, and where it overshoots, cut it to the secant's root.
        own /= np.maximum(1, np.abs(own).max(1, keepdims=True))
        before = (pull[..., 0] * own).sum(1)
        after = (self._terms(self.bounded(start + own), nodes, counts)[0] * own).sum(1)
        share = np.where(after < 0, before / np.maximum(before - after, 1e-300), 1.0)
        return self.bounded(start + own * share[:, None]), curvature

    def bounded(self, x: Floats) -> Floats:
        """Without priors, an item that splits people perfectly would grow steeper for ever."""
        x = x.copy()
        x[:, :2] /= np.where(self.free[:, :1], np.maximum(1, np.abs(x[:, :1]) / MOST_SLOPE), 1)
        if self.priors and self.priors.log_slope:
            x[:, 0] = np.maximum(x[:, 0], 0.02)
        if x.shape[1] == 3:
            x[:, 2] = np.where(self.free[:, 2], np.clip(x[:, 2], *_GUESSING_RANGE), x[:, 2])
        return x

    def _terms(self, x: Floats, nodes: Floats, counts: Counts) -> tuple[Floats, Floats]:
        _, prior_gradient, prior_curvature = self.prior_terms(x)
        gradient, curvature = likelihood_terms(x, nodes, counts)
        return gradient + prior_gradient, curvature + prior_curvature


def score_weights(x: Floats, nodes: Floats) -> tuple[Floats, Floats]:
    """P [J, Q], and w [k, J, Q] such that an answer y adds (y - P) w to the gradient."""
    knows = logistic(x, nodes)
    if x.shape[1] == 2:
        return knows, np.stack([np.broadcast_to(nodes, knows.shape), np.ones_like(knows)])
    c = expit(x[:, 2:])
    p = c + (1 - c) * knows
    return p, np.stack([nodes * knows, knows, np.broadcast_to(c, p.shape)]) / p


def likelihood_terms(x: Floats, nodes: Floats, counts: Counts) -> tuple[Floats, Floats]:
    """The expected log-likelihood's gradient [J, k] and Fisher information [J, k, k]."""
    if x.shape[1] == 3:
        p, w = score_weights(x, nodes)
        by_item = w.transpose(1, 0, 2)
        information = (by_item * (counts.shown * p * (1 - p))[:, None]) @ by_item.transpose(0, 2, 1)
        return (w * (counts.right - counts.shown * p)).sum(-1).T, information
    theta = nodes.astype(counts.shown.dtype)
    p = logistic(x.astype(theta.dtype), theta)
    expected = counts.shown * p
    powers = np.stack([theta**2, theta, np.ones_like(theta)], 1)
    information = ((expected * (1 - p)) @ powers)[:, [[0, 1], [1, 2]]]
    return counts.right - expected @ powers[:, 1:], information.astype(float)
