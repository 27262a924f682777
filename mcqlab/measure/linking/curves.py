"""Calibrated items, with how well each curve is known; and the pooling of several calibrations.

Where an item's test takers lie, its logit is nearly a straight line in θ: height + slope · (θ - centre). At that
`centre` the errors of the height and of the slope are independent, so two precisions say all that is needed.

A calibration as a whole is also a little stretched and shifted against the true scale. Its items share that error, and
so does all that is linked through them, so pooling never shrinks it. The `SHARED` columns hold its covariance.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from mcqlab.core.matrix import Floats
from mcqlab.core.statistics import Statistics
from mcqlab.measure import irt

# About p(1 - p), over the people who take an item of fitting difficulty.
TYPICAL_VARIANCE = 0.2
# No imported difficulty is taken to be known better than this.
IMPORTED_ERROR = 0.1
# How far real items' slopes lie from the one that a Rasch model gives them all, as a share of it.
_SLOPE_SPREAD = 0.3
SHARED = ["of_stretch", "of_both", "of_shift"]
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(21)


@dataclass(frozen=True)
class Takers:
    """Where a calibration's answers came from: `weights` is items x abilities, and holds n · density · P(1 - P)."""

    theta: Floats
    weights: Floats

    @classmethod
    def of(cls, items: pd.DataFrame, mean: float, sd: float) -> "Takers":
        theta = mean + sd * _NODES
        p = irt.probability(items, theta).clip(1e-6, 1 - 1e-6)
        return cls(theta, items[["n"]].to_numpy(float) * _WEIGHTS / _WEIGHTS.sum() * p * (1 - p))

    @property
    def centres(self) -> Floats:
        return np.asarray(self.weights @ self.theta / self.weights.sum(1))

    @property
    def spreads(self) -> Floats:
        return np.asarray((self.weights * (self.theta - self.centres[:, None]) ** 2).sum(1))

    def lines(self, items: pd.DataFrame, stretch: float = 1.0, shift: float = 0.0) -> tuple[Floats, Floats]:
        """The height and slope of the line nearest to each curve, whose own ability is stretch · θ + shift."""
        weighted = self.weights * logit(irt.probability(items, stretch * self.theta + shift).clip(1e-12, 1 - 1e-12))
        slopes = (weighted * (self.theta - self.centres[:, None])).sum(1) / self.spreads
        return weighted.sum(1) / self.weights.sum(1), slopes


def shared_variance(shared: Floats, place: Floats) -> Floats:
    """At these places on the scale. The last axis of `shared` is as in `SHARED`."""
    return np.asarray(shared[..., 0] * place**2 + 2 * shared[..., 1] * place + shared[..., 2])


def error_of_sample(calibration: irt.Calibration) -> Floats:
    """Where a sample sets the scale, its mean is the origin and, except for a Rasch model, its SD is the unit."""
    people, mean = len(calibration.persons), calibration.mean
    of_stretch = 0.0 if calibration.model == "rasch" else 1 / (2 * people)
    return np.array([of_stretch, -mean * of_stretch, calibration.total_sd**2 / people + mean**2 * of_stretch])


def calibrated_curves(items: pd.DataFrame, calibration: irt.Calibration, shared: Floats) -> pd.DataFrame:
    """`items` are rows of the calibration's. Their `own_error` is what is left of `se_b` without the `shared` one."""
    takers = Takers.of(items, calibration.mean, calibration.total_sd)
    # Abilities are known only roughly, which blurs a slope but hardly a height.
    slope_variance = 1 / (takers.spreads * np.clip(np.nan_to_num(calibration.reliability), 0.05, 1))
    if calibration.model == "rasch":
        slope_variance = slope_variance + (_SLOPE_SPREAD * items["a"].to_numpy()) ** 2
    # An anchor that the user fixed has no error of its own.
    variance = items["se_b"].mask(items["is_anchor"].astype(bool), IMPORTED_ERROR).fillna(np.inf) ** 2
    own = np.maximum(variance - shared_variance(shared, items["b"].to_numpy()), variance / 100)
    return items[["a", "b", "c", "n"]].assign(
        own_error=own**0.5,
        **dict(zip(SHARED, shared.T, strict=True)),
        centre=takers.centres,
        height_precision=takers.weights.sum(1),
        slope_precision=1 / slope_variance,
    )


def imported_curves(imported: Sequence[Statistics]) -> pd.DataFrame:
    """Without a slope, a = 1."""
    rows = [(given.discrimination, given.difficulty, given.guessing, given.respondents) for given in imported]
    table = pd.DataFrame(rows, columns=["a", "b", "c", "respondents"], dtype=float)
    slope_variance = np.where(table["a"].isna(), _SLOPE_SPREAD**2, 0.0)
    table = table.fillna({"a": 1.0, "c": 0.0})
    precision = np.fmin(TYPICAL_VARIANCE * table.pop("respondents"), (table["a"] * IMPORTED_ERROR) ** -2)
    return table.assign(
        n=0,
        own_error=precision**-0.5 / table["a"],
        **dict.fromkeys(SHARED, 0.0),
        centre=table["b"],
        height_precision=precision,
        slope_precision=1 / (1 / precision + slope_variance),
    )


def pool(curves: pd.DataFrame) -> pd.DataFrame:
    """One curve for the rows that share an index: their lines' heights and slopes, averaged by precision."""
    if curves.index.is_unique:
        return curves
    by_height, by_slope = curves["height_precision"], curves["slope_precision"]
    terms = {
        "slope": by_slope * curves["a"],
        "height": by_height * curves["a"] * (curves["centre"] - curves["b"]),
        "b_precision": curves["own_error"] ** -2,
    }
    averaged = ["centre", "c", *SHARED]
    terms |= {name: by_height * curves[name] for name in averaged}
    sums = curves[["n", "height_precision", "slope_precision"]].assign(**terms).groupby(level=0).sum()
    sums[[*averaged, "height"]] = sums[[*averaged, "height"]].div(sums["height_precision"], axis=0)
    a, height, own_error = (
        sums.pop("slope") / sums["slope_precision"],
        sums.pop("height"),
        sums.pop("b_precision") ** -0.5,
    )
    return sums.assign(a=a, b=sums["centre"] - height / a, own_error=own_error)
