"""The line that carries one calibration to the bank's scale: θ there = stretch · θ here + shift.

It is fitted by weighted least squares to the common items' heights and to their mean slope, with each one's sampling
error in both calibrations as its weight.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from mcqlab.core.matrix import Floats
from mcqlab.core.proportions import bonferroni_z
from mcqlab.measure.linking.curves import SHARED, Takers, shared_variance

LeftOut = Literal["", "drifted", "suspect", "unticked", "no agreement"]
LEFT_OUT: dict[LeftOut, str] = {
    "": "",
    "drifted": "It has drifted",
    "suspect": "Its key is in doubt",
    "unticked": "You left it out",
    "no agreement": "The common items disagree",
}
DRIFT = 0.3
FEWEST_TO_CHECK = 3
FEWEST_FOR_A_FIRM_LINK = 5
# The log of a group's spread of abilities, over that of the scale's own group, has a prior of this SD.
_SPREAD_PRIOR_SD = 0.5
# Common items whose median drift is over this are taken for other items under the same ids.
_UNRELATED = 0.5
# If this share of the common items seems harder, they are as likely the sound ones among items that have leaked.
_TOO_MANY_HARDER = 0.25
_MOST_ROUNDS, _STEP = 30, 1e-5


@dataclass(frozen=True)
class Line:
    """`shared` is the error that it gives all that it carries, as in `SHARED`."""

    stretch: float = 1.0
    shift: float = 0.0
    shared: Floats = field(default_factory=lambda: np.zeros(len(SHARED)))

    def error_at(self, theta: Floats) -> Floats:
        """The standard error on the bank's scale, at these places on the calibration's own."""
        return np.sqrt(shared_variance(self.shared, self.stretch * np.asarray(theta) + self.shift))


@dataclass(frozen=True)
class Link:
    """`lines` has one for each set of items that test takers connect, or is empty if any set has no anchor.

    `common` has `item_id`, `bank_b`, the `b` that would fit here at the bank's slope, their difference `drift`,
    `se_drift`, `is_anchor`, `left_out`, `is_suspect`, and `has_other_model` where only one side allows for guessing.
    """

    lines: tuple[Line, ...]
    common: pd.DataFrame = field(repr=False)
    unlinked_sets: tuple[int, ...] = ()

    @property
    def anchors(self) -> int:
        return int(self.common["is_anchor"].sum())

    @property
    def under_other_model(self) -> list[str]:
        return list(self.common["item_id"][self.common["has_other_model"]])


def fit_link(
    new: pd.DataFrame, old: pd.DataFrame, takers: Takers, *, usual_stretch: float, is_stretch_fixed: bool
) -> tuple[Line | None, pd.DataFrame]:
    """`new` and `old` have the common items' curves, row for row; `new` also has `is_suspect` and the user's `choice`.

    An item is an anchor unless its key is in doubt or it has drifted; a choice of the user's overrules both.
    """
    pairs = _Pairs(new, old, takers, usual_stretch, is_stretch_fixed)
    is_ticked, is_unticked = (new["choice"].eq(choice).to_numpy(bool) for choice in (True, False))
    is_suspect = new["is_suspect"].to_numpy(bool)
    is_sound = ~is_suspect & ~is_unticked
    has_drifted, is_disputed = np.zeros(len(new), bool), False
    line = pairs.fit(is_sound, is_robust=True) if is_sound.any() else Line()
    if is_sound.sum() >= FEWEST_TO_CHECK:
        are_unrelated = pairs.are_unrelated(line, is_sound)
        line, has_drifted = _set_drifted_aside(pairs, line, is_sound)
        is_disputed = are_unrelated or _are_split(pairs.drift(line)[0][is_sound], has_drifted[is_sound])
    is_anchor = is_ticked | (is_sound & ~has_drifted & (not is_disputed))
    line = pairs.fit(is_anchor) if is_anchor.any() else line
    drift, error = pairs.drift(line)
    is_measured = (is_sound.any() and len(new) >= FEWEST_TO_CHECK) & ~is_suspect
    causes = {"": is_anchor, "suspect": is_suspect, "no agreement": is_sound & is_disputed, "drifted": has_drifted}
    common = new[["item_id", "is_suspect"]].assign(
        bank_b=old["b"].to_numpy(),
        b=old["b"].to_numpy() + drift,
        drift=np.where(is_measured, drift, np.nan),
        se_drift=np.where(is_measured, error, np.nan),
        is_anchor=is_anchor,
        left_out=np.select(list(causes.values()), list(causes), "unticked"),
        has_other_model=(new["c"] > 0) != (old["c"] > 0),
    )
    if not is_anchor.any():
        return None, common
    return replace(line, shared=line.shared + old[SHARED].to_numpy()[is_anchor].mean(0)), common


def _are_split(drift: Floats, has_drifted: np.ndarray) -> bool:
    """Whether the items that were set aside may as well be the sound ones."""
    harder = (has_drifted & (drift > 0)).sum()
    return bool(has_drifted.mean() > 0.5 or harder >= max(2, _TOO_MANY_HARDER * len(drift)))


def _set_drifted_aside(pairs: "_Pairs", line: Line, is_sound: np.ndarray) -> tuple[Line, np.ndarray]:
    """Fit without the items that have drifted, and judge all of them again, until that changes nothing."""
    has_drifted = np.ones(len(is_sound), bool)
    for _ in range(_MOST_ROUNDS):
        drift, error = pairs.drift(line)
        found = np.abs(drift) > np.maximum(DRIFT, bonferroni_z(len(drift)) * error)
        if np.array_equal(found, has_drifted) or found[is_sound].all():
            break
        has_drifted, line = found, pairs.fit(is_sound & ~found)
    return line, found


class _Pairs:
    def __init__(
        self, new: pd.DataFrame, old: pd.DataFrame, takers: Takers, usual_stretch: float, is_stretch_fixed: bool
    ) -> None:
        self.new, self.old = ({name: side[name].to_numpy() for name in side} for side in (new, old))
        self.old_curves, self.takers = old[["a", "b", "c"]], takers
        self.heights, self.slopes = takers.lines(new)
        self.usual = 0.0 if is_stretch_fixed else float(np.log(usual_stretch))
        self.prior_sd = 1e-9 if is_stretch_fixed else _SPREAD_PRIOR_SD

    def gaps(self, log_stretch: float, shift: float) -> tuple[Floats, Floats, Floats]:
        """New less old, and its error, both [height or slope, item]; and the old slopes on the bank's scale."""
        new, old, stretch = self.new, self.old, np.exp(log_stretch)
        heights, slopes = self.takers.lines(self.old_curves, stretch, shift)
        away = stretch * new["centre"] + shift - old["centre"]
        of_height = 1 / new["height_precision"] + 1 / old["height_precision"] + away**2 / old["slope_precision"]
        of_slope = 1 / new["slope_precision"] + stretch**2 / old["slope_precision"]
        gaps = np.stack([self.heights - heights, self.slopes - slopes])
        return gaps, np.sqrt([of_height, of_slope]), np.maximum(slopes / stretch, 1e-3)

    def fit(self, chosen: np.ndarray, is_robust: bool = False) -> Line:
        """Gauss-Newton from the median item. A robust fit gives little weight to an item that is far off."""

        def residuals(point: Floats, errors: Floats) -> Floats:
            (heights, slopes), (of_height, of_slope) = self.gaps(*point)[0][:, chosen], errors[:, chosen]
            # Item by item, the noise in the old slopes would flatten the line. Their mean is nearly free of it.
            of_mean_slope = (slopes / of_slope**2).sum() / np.sqrt((of_slope**-2).sum())
            return np.append(heights / of_height, [of_mean_slope, (point[0] - self.usual) / self.prior_sd])

        stretch = np.exp(self.usual)
        point = np.array([self.usual, np.median((self.old["b"] - stretch * self.new["b"])[chosen])])
        for _ in range(_MOST_ROUNDS):
            z = residuals(point, errors := self.gaps(*point)[1])
            by_point = np.column_stack([residuals(point + step, errors) - z for step in _STEP * np.eye(2)]) / _STEP
            weights = np.append(1 / (1 + z[:-2] ** 2) if is_robust else np.ones(len(z) - 2), [1, 1])
            covariance = np.linalg.inv((by_point.T * weights) @ by_point + 1e-9 * np.eye(2))
            step = covariance @ by_point.T @ (weights * z)
            point -= step / max(1, 2 * np.abs(step).max())
            if np.abs(step).max() < 1e-4:
                break
        # Where anchors scatter by more than their errors, the link is that much less certain.
        scatter = max(1.0, float((weights * z**2)[: chosen.sum()].sum()) / max(chosen.sum() - 1, 1))
        # The stretch was fitted about the calibration's origin, and is wanted about the bank's.
        moved = np.array([[1, 0], [-point[1], 1]])
        shared = (scatter * moved @ covariance @ moved.T)[np.triu_indices(2)]
        return Line(float(np.exp(point[0]).round(9)), float(point[1]), shared)

    def drift(self, line: Line) -> tuple[Floats, Floats]:
        """How much harder each item is than on the bank's scale, and the error of that."""
        gaps, errors, slopes = self.gaps(np.log(line.stretch), line.shift)
        return -gaps[0] / slopes, np.hypot(errors[0] / slopes, line.error_at(self.new["centre"]))

    def are_unrelated(self, line: Line, chosen: np.ndarray) -> bool:
        """By chance alone, the median |z| is 0.67 with a standard deviation of 0.79 / √items."""
        gaps, errors, slopes = self.gaps(np.log(line.stretch), line.shift)
        size, z = (np.median(np.abs(gaps[0] / unit)[chosen]) for unit in (slopes, errors[0]))
        return bool(size > _UNRELATED and z > 0.67 + 3 * 0.79 / np.sqrt(chosen.sum()))
