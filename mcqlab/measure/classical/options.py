"""Who chooses each option, and whether a distractor behaves more like the key than the key does."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mcqlab.core.matrix import RIGHT, Floats
from mcqlab.core.responses import UNREADABLE, ItemAnswers, Responses
from mcqlab.measure.classical.totals import Totals

OMITTED_LABEL = "(omitted)"
_BANDS = 5
_FEWEST_FOR_A_RIVAL = 5


@dataclass(frozen=True)
class OptionStatistics:
    """`table` has a row per item and option; `curves` one for each band of total score too, lowest first.

    `key_check` has a row per item: the distractor with the highest item-rest r, and the z by which it beats the key.
    """

    table: pd.DataFrame
    curves: pd.DataFrame
    key_check: pd.DataFrame


def option_statistics(responses: Responses, totals: Totals) -> OptionStatistics:
    bands = np.minimum(totals.percentile * _BANDS, _BANDS - 1).astype(np.uint16)
    options: list[dict[str, Any]] = []
    by_band, checks = [], []
    for position, item in enumerate(responses.items):
        rows, codes = responses.choices.column(position)
        labels, codes = (OMITTED_LABEL, *item.options), codes.astype(np.intp) - 1
        rest = totals.rest(position, rows, totals.scores.column(position)[1] == RIGHT)
        counts, means, r = _against_rest(codes, rest, len(labels))
        options += (
            {
                "item_id": item.item_id,
                "option": label,
                "is_key": label in item.keys,
                "count": count,
                "mean_rest": mean,
                "item_rest": each,
            }
            for label, count, mean, each in zip(labels, counts, means, r, strict=True)
        )
        by_band.append(np.bincount(codes * _BANDS + bands[rows], minlength=len(labels) * _BANDS))
        checks.append(_check_key(item, counts[1:], r[1:], len(codes)))
    table = pd.DataFrame(options)
    table.insert(4, "share", table["count"] / table.groupby("item_id")["count"].transform("sum"))
    curves = table.loc[table.index.repeat(_BANDS), ["item_id", "option", "is_key"]].assign(
        band=np.tile(np.arange(1, _BANDS + 1), len(table)), count=np.concatenate(by_band)
    )
    curves["share"] = curves["count"] / curves.groupby(["item_id", "band"])["count"].transform("sum")
    listed = (table["count"] > 0) | (table["option"] != OMITTED_LABEL)
    curves = curves[listed[curves.index].to_numpy() & curves["share"].notna()]
    return OptionStatistics(table[listed].reset_index(drop=True), curves.reset_index(drop=True), pd.DataFrame(checks))


def _against_rest(codes: np.ndarray, rest: Floats, options: int) -> tuple[np.ndarray, Floats, Floats]:
    """Each option's count, its choosers' mean rest score, and the correlation of choosing it with that score."""
    counts = np.bincount(codes, minlength=options)
    known = ~np.isnan(rest)
    codes, rest = (codes, rest) if known.all() else (codes[known], rest[known])
    if not len(rest):
        return counts, np.full(options, np.nan), np.full(options, np.nan)
    chosen = np.bincount(codes, minlength=options)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = np.bincount(codes, rest, options) / chosen
        r = (means - rest.mean()) / rest.std() * np.sqrt(chosen / (len(rest) - chosen))
    return counts, means, np.where(np.isfinite(r) & (np.ptp(rest) > 0), r, np.nan)


def _check_key(item: ItemAnswers, counts: np.ndarray, r: Floats, n: int) -> dict[str, object]:
    rivals = [
        index
        for index, option in enumerate(item.options)
        if counts[index] >= _FEWEST_FOR_A_RIVAL and np.isfinite(r[index]) and _is_rival(option, item)
    ]
    if not rivals or n < 10:
        return {"rival": "", "rival_share": np.nan, "rival_rest": np.nan, "miskey_z": np.nan}
    best, shares = max(rivals, key=lambda index: r[index]), counts / n
    is_key = np.isin(item.options, item.keys)
    p, q = shares[is_key].sum(), shares[best]
    # Covariances add up over the accepted options.
    key_r = np.nansum((r * np.sqrt(shares * (1 - shares)))[is_key]) / np.sqrt(p * (1 - p)) if p else 0.0
    # Choosing one option excludes the other, so their correlations with the rest have opposed errors.
    between = -np.sqrt(p * q / ((1 - p) * (1 - q)))
    gap = np.diff(np.arctanh(np.clip([key_r, r[best]], -0.999, 0.999)))[0]
    z = gap * np.sqrt((n - 3) / (2 * (1 - between)))
    return {"rival": item.options[best], "rival_share": q, "rival_rest": r[best], "miskey_z": z}


def _is_rival(option: str, item: ItemAnswers) -> bool:
    """A part of a select-all key is partial knowledge, which able people show too."""
    is_part = item.select_all and any(set(option) < set(key) for key in item.keys)
    return option not in item.keys and option != UNREADABLE and not is_part
