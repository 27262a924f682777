"""How well calibrated items describe the answers: mean squares, S-X², Q3 and observed proportions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mcqlab.core.matrix import NOT_SHOWN, RIGHT, Floats, Matrix
from mcqlab.measure.irt.calibration import Calibration
from mcqlab.measure.irt.curves import probability

MOST_ITEMS_FOR_Q3 = 1500
_LONGEST_FORM = 300
_ABILITY_BANDS = 10
_FEWEST_FOR_A_PAIR = 20
_PARAMETERS = {"rasch": 1, "2pl": 2, "3pl": 3}


@dataclass(frozen=True)
class ItemFit:
    """`items` is in the calibration's order; `observed` has each item's proportion correct by band of ability.

    `pairs` has, for each item, the other with which its Q3 lies furthest above the mean.
    """

    items: pd.DataFrame
    observed: pd.DataFrame
    pairs: pd.DataFrame


def item_fit(scores: Matrix, calibration: Calibration) -> ItemFit:
    usable = np.flatnonzero(calibration.items["b"].notna())
    items = calibration.items.iloc[usable]
    scores = scores if len(usable) == scores.items else scores.take(columns=usable)
    theta = calibration.persons["theta"].fillna(calibration.mean).to_numpy()
    squares, observed = _by_ability(scores, items, theta)
    table = pd.concat([squares, _s_x2(scores, items, calibration)], axis=1).set_axis(items.index)
    return ItemFit(table.reindex(calibration.items.index), observed, _q3(scores, items, theta))


def _by_ability(scores: Matrix, items: pd.DataFrame, theta: Floats) -> tuple[pd.DataFrame, pd.DataFrame]:
    count = int(np.clip(items["n"].median() // 20, 2, _ABILITY_BANDS))
    bands = np.searchsorted(np.quantile(theta, np.arange(1, count) / count), theta)
    squares, sums = [], []
    for column, (a, b, c) in enumerate(items[["a", "b", "c"]].to_numpy()):
        rows, values = scores.column(column)
        right, ability, band = values == RIGHT, theta[rows], bands[rows]
        p = np.clip(c + (1 - c) * special.expit(a * (ability - b)), 1e-9, 1 - 1e-9)
        residual, variance = (right - p) ** 2, p * (1 - p)
        squares.append((residual.sum() / variance.sum(), (residual / variance).mean()))
        sums.append([np.bincount(band, weights, count) for weights in (None, ability, right)])
    n, abilities, correct = np.array(sums).transpose(1, 0, 2).reshape(3, -1)
    observed = pd.DataFrame({"item_id": np.repeat(items["item_id"].to_numpy(), count), "n": n.astype(int)})[n > 0]
    observed = observed.assign(theta=abilities[n > 0] / n[n > 0], p_value=correct[n > 0] / n[n > 0])
    return pd.DataFrame(squares, columns=["infit", "outfit"]), observed


def _s_x2(scores: Matrix, items: pd.DataFrame, calibration: Calibration) -> pd.DataFrame:
    """Orlando and Thissen (2000), summed over the forms. `misfit` is the root mean square gap in p, less noise."""
    sums = np.zeros((len(items), 4))
    forms = calibration.forms
    z = np.linspace(-6, 6, 121)
    # The forms cover the items that were fitted, of which some may have been left without parameters.
    has_parameters = calibration.items["b"].notna().to_numpy()[calibration.item_sets >= 0]
    for form, holds in enumerate(forms.holds[:, has_parameters] if forms else []):
        if not forms or not 3 <= holds.sum() <= _LONGEST_FORM:
            continue
        part = (
            scores
            if scores.is_complete
            else scores.take(np.flatnonzero(forms.of_person == form), np.flatnonzero(holds))
        )
        mean = calibration.form_means[form] if len(calibration.form_means) == len(forms.holds) else calibration.mean
        sums[holds] += _form_statistics(part, probability(items[holds], mean + calibration.sd * z), np.exp(-(z**2) / 2))
    statistic, cells, excess, people = sums.T
    df = cells - np.where(items["is_anchor"], 0, _PARAMETERS[calibration.model])
    table = pd.DataFrame({"s_x2": statistic, "s_x2_df": df, "s_x2_p": special.chdtrc(np.maximum(df, 1), statistic)})
    return table.assign(misfit=np.sqrt(np.maximum(excess, 0) / np.maximum(people, 1))).where(table["s_x2_df"] > 0)


def _form_statistics(scores: Matrix, p: Floats, weights: Floats) -> Floats:
    totals, values = scores.count(RIGHT, axis=1), scores.dense()
    people = np.bincount(totals, minlength=len(p) + 1)[1:-1]
    rows = []
    for item, rest in enumerate(_without_each(p, np.ones((1, p.shape[1])))):
        # The chances of each total from 1 to J - 1, with this item right and with it wrong.
        with_right, with_wrong = rest[:-1] @ (weights * p[item]), rest[1:] @ (weights * (1 - p[item]))
        right = np.bincount(totals, values[:, item] == RIGHT, len(p) + 1)[1:-1]
        n, observed, expected = _merge_sparse_cells(
            people, right, people * with_right / (with_right + with_wrong + 1e-300)
        )
        variance = expected * (1 - expected / n)
        gap = (observed - expected) ** 2
        rows.append(((gap / variance).sum(), len(n), ((gap - variance) / n).sum(), n.sum()))
    return np.array(rows)


def _without_each(p: Floats, outside: Floats) -> Iterator[Floats]:
    """For each item, the distribution of the others' total [J, Q] (Lord and Wingersky), sharing work by halves."""
    if len(p) == 1:
        yield outside
        return
    first, second = np.array_split(p, 2)
    for half, others in ((first, second), (second, first)):
        totals = outside
        for item in others:
            totals = np.pad(totals * (1 - item), ((0, 1), (0, 0))) + np.pad(totals * item, ((1, 0), (0, 0)))
        yield from _without_each(half, totals)


def _merge_sparse_cells(people: np.ndarray, right: np.ndarray, expected: Floats) -> Floats:
    """Join neighbouring totals until each cell expects at least one right and one wrong answer."""
    cells: list[Floats] = []
    current = np.zeros(3)
    for cell in np.column_stack([people, right, expected]):
        current = current + cell
        if min(current[2], current[0] - current[2]) >= 1:
            cells.append(current)
            current = np.zeros(3)
    if cells:
        cells[-1] = cells[-1] + current
    return np.array(cells).reshape(-1, 3).T


def _q3(scores: Matrix, items: pd.DataFrame, theta: Floats) -> pd.DataFrame:
    """Yen's Q3: the correlation of two items' residuals, among those who saw both."""
    columns = ["item_id", "other_item", "n", "q3", "q3_above_mean"]
    if not 3 <= len(items) <= MOST_ITEMS_FOR_Q3:
        return pd.DataFrame(columns=columns)
    n, sums, squares, products = np.zeros((4, len(items), len(items)))
    a, b, c = items[["a", "b", "c"]].to_numpy(np.float32).T
    for rows, block in scores.row_blocks(4096):
        values = Matrix(block).dense()
        shown = (values != NOT_SHOWN).astype(np.float32)
        p = c + (1 - c) * special.expit(a * (theta[rows, None].astype(np.float32) - b))
        residual = ((values == RIGHT) - p) * shown
        both = shown[:, :1] if scores.is_complete else shown
        for total, left, right in ((n, shown, both), (sums, residual, both), (squares, residual**2, both)):
            total += left.T @ right
        products += residual.T @ residual
    varies = items["varies"].to_numpy(bool)
    counts = (n >= _FEWEST_FOR_A_PAIR) & ~np.eye(len(items), dtype=bool) & np.outer(varies, varies)
    if not counts.any():
        return pd.DataFrame(columns=columns)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - sums**2 / n
        q3 = np.where(counts, (products - sums * sums.T / n) / np.sqrt(spread * spread.T), np.nan)
    excess, ids = q3 - np.nanmean(q3), items["item_id"].to_numpy()
    item = np.flatnonzero(counts.any(1))
    other = np.nan_to_num(excess * np.sqrt(n), nan=-np.inf).argmax(1)[item]
    found = (ids[item], ids[other], n[item, other].astype(int), q3[item, other], excess[item, other])
    return pd.DataFrame(dict(zip(columns, found, strict=True)))
