"""Flags from an analysis of real responses. Each needs both an effect that matters and evidence beyond noise."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcqlab.core.proportions import Z_90, Z_95, bonferroni_z
from mcqlab.core.responses import UNREADABLE
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.classical.options import OMITTED_LABEL
from mcqlab.review.flags import Flag, Severity
from mcqlab.review.observed import dead_distractors, extreme_p
from mcqlab.review.thresholds import Thresholds

_SIGNIFICANT = 0.05
# Jodoin and Gierl's bound for moderate DIF.
_MODERATE_R2 = 0.035
_SERIOUS_DISCRIMINATION = 0.10
# The share of a two-sided 95% interval that makes a one-sided one.
_ONE_SIDED = Z_90 / Z_95
# On shorter tests, mean squares from estimated abilities run low even where the model is true.
_FEWEST_FOR_MEAN_SQUARES = 10


def response_flags(analysis: Analysis, thresholds: Thresholds) -> Iterator[Flag]:
    compared = int(analysis.items["se_drift"].count())
    for item, row in zip(analysis.responses.items, analysis.items.itertuples(), strict=True):
        if not row.n:
            continue
        yield from extreme_p(row.item_id, row.p_value, row.n, item.chance, thresholds)
        yield from _miskey(row, thresholds)
        yield from _low_discrimination(row, thresholds)
        yield from _misfit(row, analysis, thresholds)
        yield from _drift(row, compared, thresholds)
    yield from _dif(analysis, thresholds)
    yield from _local_dependence(analysis, thresholds)
    yield from _rarely_chosen(analysis, thresholds)


def _miskey(row: Any, thresholds: Thresholds) -> Iterator[Flag]:
    if row.miskey_z > thresholds.miskey_z and row.rival_rest > 0:
        key = "nobody chose it" if np.isnan(row.item_rest) else f"{row.item_rest:.2f}"
        evidence = (
            f"Abler people choose option {row.rival}, not the key, {row.key}: its item-rest r is {row.rival_rest:.2f} "
            f"(the key's: {key}; z = {row.miskey_z:.2f}), and {row.rival_share:.0%} chose it."
        )
        action = f"Check the key: option {row.rival} is the likely one. Rekey only if the content agrees."
        yield Flag(row.item_id, "miskey", "critical", evidence, action, row.miskey_z)


def _low_discrimination(row: Any, thresholds: Thresholds) -> Iterator[Flag]:
    r = row.item_rest
    if r + _ONE_SIDED * (row.item_rest_high - r) < thresholds.low_discrimination:
        severity: Severity = "critical" if r < 0 else "serious" if r < _SERIOUS_DISCRIMINATION else "warning"
        evidence = (
            f"Its item-rest r is {r:.2f} ({row.item_rest_low:.2f} to {row.item_rest_high:.2f}), "
            f"under the limit of {thresholds.low_discrimination:.2f}."
        )
        action = "Check the key, and look for a second defensible answer or content outside the test."
        yield Flag(row.item_id, "low_discrimination", severity, evidence, action, -r)


def _misfit(row: Any, analysis: Analysis, thresholds: Thresholds) -> Iterator[Flag]:
    action = "Look at its curve against the observed points, and do not rely on its parameters."
    is_rasch = analysis.calibration is not None and analysis.calibration.model == "rasch"
    if is_rasch and len(analysis.items) >= _FEWEST_FOR_MEAN_SQUARES:
        # Their standard deviations are about √(2/n) and, for an outfit, √((1/pq - 4)/n) at the least.
        noise = {"infit": 2.0, "outfit": max(2.0, 2 / max(row.p_value * (1 - row.p_value), 1e-9) - 4)}
        for name, variance in noise.items():
            value = getattr(row, name)
            is_outside = value < thresholds.mean_square_low or value > thresholds.mean_square_high
            if is_outside and abs(value - 1) > 3 * np.sqrt(variance / row.n):
                limits = f"{thresholds.mean_square_low:g} to {thresholds.mean_square_high:g}"
                evidence = f"Its {name} mean square is {value:.2f}, outside {limits}."
                yield Flag(
                    row.item_id, "misfit", "warning" if value > 1 else "advice", evidence, action, abs(value - 1)
                )
                return
    if row.s_x2_q < _SIGNIFICANT and row.misfit >= thresholds.misfit:
        evidence = (
            f"Observed and expected proportions correct differ by about {row.misfit:.2f} "
            f"(S-X² {row.s_x2:.1f} on {row.s_x2_df:.0f} df, corrected {_p(row.s_x2_q)})."
        )
        yield Flag(row.item_id, "misfit", "warning", evidence, action, row.misfit)


def _drift(row: Any, compared: int, thresholds: Thresholds) -> Iterator[Flag]:
    if compared and abs(row.drift) > max(thresholds.drift, bonferroni_z(compared) * row.se_drift):
        evidence = (
            f"It is {abs(row.drift):.2f} {'harder' if row.drift > 0 else 'easier'} here than its difficulty on the "
            f"scale (standard error {row.se_drift:.2f})."
        )
        action = "Drop it from the anchors." if row.is_anchor else "It is left out of the link."
        action += " Check whether it has leaked." if row.drift < 0 else " Check for a change in what is taught."
        yield Flag(row.item_id, "drift", "serious", evidence, action, abs(row.drift))


def _dif(analysis: Analysis, thresholds: Thresholds) -> Iterator[Flag]:
    action = "Have a fairness panel look for content that is not part of what the test measures."
    for row in [] if analysis.dif is None else analysis.dif.itertuples():
        if row.dif_q < _SIGNIFICANT and abs(row.dif_delta) >= thresholds.dif_delta:
            other = row.focal if row.dif_favours == row.reference else row.reference
            evidence = (
                f"At equal total scores it favours '{row.dif_favours}' over '{other}': Mantel-Haenszel delta "
                f"{row.dif_delta:.2f}, ETS class {row.dif_class}, corrected {_p(row.dif_q)}."
            )
            severity: Severity = "serious" if row.dif_class == "C" else "warning"
            yield Flag(row.item_id, "dif", severity, evidence, action, abs(row.dif_delta))
        elif row.nonuniform_q < _SIGNIFICANT and row.logistic_r2 >= thresholds.dif_r2:
            evidence = (
                f"The gap between '{row.reference}' and '{row.focal}' changes with the total score (non-uniform DIF): "
                f"R² gain {row.logistic_r2:.3f}, corrected {_p(row.nonuniform_q)}."
            )
            severity = "warning" if row.logistic_r2 >= _MODERATE_R2 else "advice"
            yield Flag(row.item_id, "dif", severity, evidence, action, row.logistic_r2)


def _local_dependence(analysis: Analysis, thresholds: Thresholds) -> Iterator[Flag]:
    # Residuals of easy or hard items are far from normal, so the bar is that for ten times the pairs.
    least_z = bonferroni_z(5 * len(analysis.items) ** 2)
    for row in analysis.fit.pairs.itertuples() if analysis.fit else []:
        if row.q3_above_mean > thresholds.q3 and row.q3_above_mean * np.sqrt(row.n) > least_z:
            evidence = (
                f"It goes with {row.other_item} more than ability explains: "
                f"Q3 is {row.q3:.2f}, {row.q3_above_mean:.2f} above the mean."
            )
            action = "Check whether one gives the other away, and keep them off the same form."
            yield Flag(row.item_id, "local_dependence", "warning", evidence, action, row.q3_above_mean)


def _rarely_chosen(analysis: Analysis, thresholds: Thresholds) -> Iterator[Flag]:
    options = analysis.options
    single = [item.item_id for item in analysis.responses.items if not item.select_all]
    wrong = options[options["item_id"].isin(single) & (options["share"] < thresholds.dead_distractor)]
    wrong = wrong[~wrong["is_key"].astype(bool) & ~wrong["option"].isin([OMITTED_LABEL, UNREADABLE])]
    for item_id, rows in wrong.groupby("item_id", sort=False):
        yield from dead_distractors(item_id, dict(zip(rows["option"], rows["share"], strict=True)), thresholds)


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
