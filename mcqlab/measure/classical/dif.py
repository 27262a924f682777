"""Differential item functioning: Mantel-Haenszel with ETS classes, and logistic regression."""

import numpy as np
import pandas as pd
from scipy import special

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import RIGHT, Floats
from mcqlab.core.proportions import Z_90
from mcqlab.measure.classical.totals import Totals

FEWEST_PER_GROUP = 50
MOST_GROUPS = 12
_COLUMNS = ["dif_delta", "dif_se", "dif_p", "logistic_p", "nonuniform_p", "logistic_r2"]


def differential_functioning(totals: Totals, groups: pd.Categorical, reference: str | None = None) -> pd.DataFrame:
    """A row for each item (by position) and focal group. A negative delta means harder for the focal group.

    The `*_q` columns are p-values after Benjamini and Hochberg's correction over all rows.
    """
    names = list(groups.categories)
    if not 2 <= len(names) <= MOST_GROUPS:
        raise InputError(f"A group column needs 2 to {MOST_GROUPS} groups, and this one has {len(names):,}.")
    reference = reference or _default_reference(groups)
    if reference not in names:
        raise InputError(f"There is no group '{reference}'. The groups are: {', '.join(names)}.")
    strata = totals.strata.max() + 1
    mean_score = np.bincount(totals.strata, totals.proportion) / np.bincount(totals.strata)
    # People without a group go in an extra one, which is dropped.
    cells = ((groups.codes.astype(np.intp) % (len(names) + 1)) * strata + totals.strata) * 2
    found = []
    for item in range(totals.scores.items):
        rows, values = totals.scores.column(item)
        counts = np.bincount(cells[rows] + (values == RIGHT), minlength=(len(names) + 1) * strata * 2)
        tables = dict(zip(names, counts.reshape(-1, strata, 2).astype(float), strict=False))
        found += [
            {
                "item": item,
                "reference": reference,
                "focal": focal,
                **_compare(tables[reference], tables[focal], mean_score),
            }
            for focal in names
            if focal != reference
        ]
    return _classify(pd.DataFrame(found))


def mantel_haenszel(reference: Floats, focal: Floats) -> tuple[float, float, float]:
    """Delta = -2.35 ln(common odds ratio), its error (Robins, Breslow and Greenland) and the p-value.

    Each table has a row per stratum, with the numbers wrong and right.
    """
    (b, a), (d, c) = reference.T, focal.T
    total = np.maximum(a + b + c + d, 2)
    variance = ((a + b) * (c + d) * (a + c) * (b + d) / (total**2 * (total - 1))).sum()
    if variance == 0:
        return np.nan, np.nan, np.nan
    excess = abs(((a * d - b * c) / total).sum())
    p = special.chdtrc(1, max(excess - 0.5, 0) ** 2 / variance)
    # A group that is never right, or never wrong, would give an infinite ratio.
    if not (a * d).any() or not (b * c).any():
        a, b, c, d = (cell + 0.5 / len(total) for cell in (a, b, c, d))
    r, s, agree = a * d / total, b * c / total, (a + d) / total
    spread = (
        (agree @ r) / r.sum() ** 2
        + (agree @ s + (1 - agree) @ r) / (r.sum() * s.sum())
        + ((1 - agree) @ s) / s.sum() ** 2
    )
    return -2.35 * np.log(r.sum() / s.sum()), 2.35 * np.sqrt(spread / 2), p


def benjamini_hochberg(p: pd.Series) -> pd.Series:
    """Missing values stay missing, and are no tests."""
    from scipy.stats import false_discovery_control

    known = p.dropna().astype(float)
    return pd.Series(false_discovery_control(known.to_numpy()), known.index).reindex(p.index)


def _default_reference(groups: pd.Categorical) -> str:
    named = [name for name in groups.categories if name.casefold() in ("reference", "ref")]
    return str(named[0] if named else groups.value_counts().idxmax())


def _compare(reference: Floats, focal: Floats, mean_score: Floats) -> dict[str, float]:
    sizes = {"n_reference": int(reference.sum()), "n_focal": int(focal.sum())}
    if min(sizes.values()) < FEWEST_PER_GROUP:
        return sizes | dict.fromkeys(_COLUMNS, np.nan)
    figures = (*mantel_haenszel(reference, focal), *_logistic(reference, focal, mean_score))
    return sizes | dict(zip(_COLUMNS, figures, strict=True))


def _logistic(reference: Floats, focal: Floats, mean_score: Floats) -> tuple[float, float, float]:
    """p for group and interaction together, p for the interaction alone, and their gain in Nagelkerke R²."""
    counts = np.concatenate([reference, focal])
    score, is_focal = np.tile(mean_score - mean_score.mean(), 2), np.repeat([0.0, 1.0], len(mean_score))
    design = np.column_stack([np.ones_like(score), score, is_focal, score * is_focal])
    null, ability, uniform, full = (_log_likelihood(design[:, :terms], counts) for terms in range(1, 5))
    if not counts.sum(0).all():
        return np.nan, np.nan, np.nan
    n = counts.sum()
    gain = (np.exp(2 * (null - ability) / n) - np.exp(2 * (null - full) / n)) / (1 - np.exp(2 * null / n))
    return special.chdtrc(2, 2 * max(full - ability, 0)), special.chdtrc(1, 2 * max(full - uniform, 0)), gain


def _log_likelihood(design: Floats, counts: Floats) -> float:
    weights, n, right = np.zeros(design.shape[1]), counts.sum(1), counts[:, 1]
    for _ in range(25):
        p = special.expit(design @ weights)
        curvature = (design.T * (n * p * (1 - p))) @ design + 1e-8 * np.eye(len(weights))
        weights += (step := np.linalg.solve(curvature, design.T @ (right - n * p)))
        if np.abs(step).max() < 1e-6:
            break
    logits = design @ weights
    return float(right @ logits - n @ np.logaddexp(0, logits))


def _classify(table: pd.DataFrame) -> pd.DataFrame:
    """ETS: A if under 1 or not significant; C if at least 1.5 and significantly over 1; else B."""
    size = table["dif_delta"].abs()
    classes = {
        "too few": table[["n_reference", "n_focal"]].min(axis=1) < FEWEST_PER_GROUP,
        "": size.isna(),
        "A": (size < 1) | (table["dif_p"] >= 0.05),
        "C": (size >= 1.5) & ((size - 1) / table["dif_se"] > Z_90),
    }
    table["dif_class"] = np.select(list(classes.values()), list(classes), "B")
    table["dif_favours"] = table["reference"].where(table["dif_delta"] < 0, table["focal"]).where(size.notna(), "")
    return table.assign(**{f"{name}_q": benjamini_hochberg(table[f"{name}_p"]) for name in ("dif", "nonuniform")})
