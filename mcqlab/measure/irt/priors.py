"""Normal priors on item parameters, on the scale where abilities have a standard deviation of 1."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from mcqlab.core.matrix import Floats

_FLAT = 0.1


@dataclass(frozen=True)
class Priors:
    """a ~ N(slope, slope_sd²), or with `log_slope` the same for log a; b ~ N(difficulty, difficulty_sd²);
    logit c ~ N(logit guessing, guessing_sd²).

    Summed over a long test, even weak priors would set the scale. `adaptive` ones move their centres so as not to.
    """

    slope_sd: float = 1.0
    log_slope: bool = False
    difficulty_sd: float = 3.0
    adaptive: bool = True
    slope: float = 1.0
    difficulty: float = 0.0
    guessing: float = 0.2
    guessing_sd: float = 0.6

    def centred_on(self, x: Floats, rasch: bool) -> "Priors":
        """The centres at which these items pull the scale neither way, held back by ten items' worth of the old."""
        a, d, weight = x[:, 0], x[:, 1], len(x) / (len(x) + 10)
        if rasch:
            return replace(self, difficulty=self.difficulty + weight * float(-d.mean() - self.difficulty))
        difficulty = float(-(a * d / (a**2 + _FLAT**2)).mean())
        distance = replace(self, difficulty=difficulty).residuals(x, rasch)[0]
        spread = self.slope_sd**2 * float((distance[:, 1] ** 2).mean())
        slope = np.exp(np.log(a).mean() - spread) if self.log_slope else ((a**2).mean() - spread) / max(a.mean(), 0.1)
        return replace(
            self,
            slope=self.slope + weight * (float(np.clip(slope, 0.5, 2)) - self.slope),
            difficulty=self.difficulty + weight * (difficulty - self.difficulty),
        )

    def residuals(self, x: Floats, rasch: bool) -> tuple[Floats, Floats]:
        """Standardised distances from the centres [J, k], and their derivatives by (a, d, logit c) [J, k, k]."""
        a, d = x[:, 0], x[:, 1]
        distance, by_x = np.zeros_like(x), np.zeros((*x.shape, x.shape[1]))
        # Rasch items share one slope, which gets the prior once.
        slope_sd = self.slope_sd * (np.sqrt(len(x)) if rasch else 1)
        distance[:, 0] = (np.log(a / self.slope) if self.log_slope else a - self.slope) / slope_sd
        by_x[:, 0, 0] = (1 / a if self.log_slope else 1) / slope_sd
        # b = -d/a. Rounding off |a| at 0 lets a miskeyed item's slope pass through it.
        size = np.ones_like(a) if rasch else np.hypot(a, 0 if self.log_slope else _FLAT)
        by_x[:, 1, 1] = 1 / (size * self.difficulty_sd)
        distance[:, 1] = (d + self.difficulty * (1 if rasch else a)) * by_x[:, 1, 1]
        by_x[:, 1, 0] = 0 if rasch else self.difficulty * by_x[:, 1, 1] - distance[:, 1] * a / size**2
        if x.shape[1] == 3:
            distance[:, 2] = (x[:, 2] - logit(self.guessing)) / self.guessing_sd
            by_x[:, 2, 2] = 1 / self.guessing_sd
        return distance, by_x


WEAK_PRIORS = Priors()
