"""Calibrated items, with how well each curve is known; and the pooling of several calibrations.

Where an item's test takers lie, its logit is nearly a straight line in θ: height + slope · (θ - centre). At that
`centre` the errors of the height and of the slope are independent, so two precisions say all that is needed.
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


def calibrated_curves(items: pd.DataFrame, calibration: irt.Calibration) -> pd.DataFrame:
    """`items` are rows of the calibration's, with parameters."""
    takers = Takers.of(items, calibration.mean, calibration.total_sd)
    # Abilities are known only roughly, which blurs a slope but hardly a height.
    slope_variance = 1 / (takers.spreads * np.clip(np.nan_to_num(calibration.reliability), 0.05, 1))
    if calibration.model == "rasch":
        slope_variance = slope_variance + (_SLOPE_SPREAD * items["a"].to_numpy()) ** 2
    # An anchor that the user fixed has no error of its own.
    return items[["a", "b", "c", "n"]].assign(
        se_b=items["se_b"].mask(items["is_anchor"].astype(bool), IMPORTED_ERROR).fillna(np.inf),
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
        se_b=precision**-0.5 / table["a"],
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
        "centre": by_height * curves["centre"],
        "c": by_height * curves["c"],
        "b_precision": curves["se_b"] ** -2,
    }
    sums = curves[["n", "height_precision", "slope_precision"]].assign(**terms).groupby(level=0).sum()
    a = sums.pop("slope") / sums["slope_precision"]
    centre, height, c = (sums.pop(name) / sums["height_precision"] for name in ("centre", "height", "c"))
    se_b = sums.pop("b_precision") ** -0.5
    return sums.assign(a=a, b=centre - height / a, c=c, se_b=se_b, centre=centre)
