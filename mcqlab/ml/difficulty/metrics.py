"""How good held-out predictions are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mcqlab.core.items import Bank

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Accuracy:
    """Figures on items that the model had not met. None where a figure is undefined."""

    bank: str
    items: int
    mse: float
    r2: float | None
    match: float | None
    spearman: float | None
    kl: float | None
    coverage: float | None


def measure(bank: str, observed: Floats, predicted: Floats, kl: Floats, half_width: Floats | None = None) -> Accuracy:
    """`kl` has a value per item, NaN where there is none."""
    errors = np.abs(observed - predicted)
    mse = float(np.mean(errors**2))
    return Accuracy(
        bank=bank,
        items=len(observed),
        mse=mse,
        r2=1 - mse / float(observed.var()) if np.ptp(observed) else None,
        match=match(observed, predicted),
        spearman=spearman(observed, predicted),
        kl=float(np.nanmean(kl)) if np.isfinite(kl).any() else None,
        coverage=None if half_width is None else float(np.mean(errors <= half_width)),
    )


def match(observed: Floats, predicted: Floats) -> float | None:
    """The share of pairs put in the right order. Pairs tied in truth are left out; tied predictions count half."""
    from scipy.stats import kendalltau

    pairs = len(observed) * (len(observed) - 1) / 2
    untied_truth, untied_predicted = pairs - _tied_pairs(observed), pairs - _tied_pairs(predicted)
    if not untied_truth or not untied_predicted:
        return 0.5 if untied_truth else None
    # τ-b = (concordant - discordant) / √(untied_truth · untied_predicted)
    return 0.5 + 0.5 * float(kendalltau(observed, predicted).statistic) * math.sqrt(untied_predicted / untied_truth)


def spearman(observed: Floats, predicted: Floats) -> float | None:
    from scipy.stats import spearmanr

    return float(spearmanr(observed, predicted).statistic) if np.ptp(observed) and np.ptp(predicted) else None


def share_divergences(bank: Bank, shares: Sequence[Sequence[float] | None]) -> Floats:
    """KL(observed ‖ predicted) over each item's options, NaN where either is unknown."""
    return np.array(
        [
            special.rel_entr(observed, predicted[: len(observed)]).sum()
            if (observed := bank.statistics_of(item).option_shares) and predicted is not None
            else np.nan
            for item, predicted in zip(bank, shares, strict=True)
        ]
    )


def conformal_half_width(errors: Floats, level: float) -> float:
    """The ⌈(n + 1) · level⌉-th smallest absolute error, or the largest when there are too few."""
    rank = min(math.ceil((len(errors) + 1) * level), len(errors))
    return float(np.sort(np.abs(errors))[rank - 1])


def beats(errors: Floats, rival_errors: Floats, groups: NDArray[np.intp]) -> bool:
    """Whether squared errors are lower than a rival's beyond chance: over two standard errors, by family."""
    gains = np.bincount(groups, rival_errors**2 - errors**2)[np.unique(groups)]
    return bool(gains.mean() > 2 * gains.std(ddof=1) / math.sqrt(len(gains)) + 1e-9)


def _tied_pairs(values: Floats) -> float:
    counts = np.unique(values, return_counts=True)[1]
    return float((counts * (counts - 1)).sum() / 2)
