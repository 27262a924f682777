"""The bank's scale, built from what sets it and then from each administration in turn.

An administration is linked to those before it, so one that comes later never moves it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from mcqlab.core.administration import Administration, ScaleSource
from mcqlab.core.matrix import Floats
from mcqlab.core.statistics import Statistics
from mcqlab.core.versions import Variant
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.classical import Totals
from mcqlab.measure.linking.curves import (
    SHARED,
    Takers,
    calibrated_curves,
    error_of_sample,
    imported_curves,
    pool,
    shared_variance,
)
from mcqlab.measure.linking.link import FEWEST_FOR_A_FIRM_LINK, Line, Link, fit_link
from mcqlab.measure.linking.rescale import rescale
from mcqlab.measure.linking.words import describe_link, why_apart

Standing = Literal["sets the scale", "linked", "kept apart"]
# Difficulties that are spread more widely than this are not in logits.
_WIDEST_SPREAD = 3.0
# In logits or ability SDs. A difficulty known less well than this says nothing, and is withheld.
_LARGEST_ERROR = 1.0


@dataclass(frozen=True)
class AnalysedAdministration:
    """The analysis is on the bank's scale unless it is kept apart. Where there is none, `problem` says why."""

    administration: Administration
    analysis: Analysis | None
    problem: str = ""
    standing: Standing = "kept apart"
    link: Link | None = None

    @property
    def calibration(self) -> irt.Calibration | None:
        """One that can be linked."""
        calibration = self.analysis.calibration if self.analysis else None
        return calibration if calibration and calibration.converged else None

    @property
    def is_on_scale(self) -> bool:
        return self.standing != "kept apart"

    @property
    def passing(self) -> int | None:
        """How many reach its cut score, if it has one."""
        cut = self.administration.cut
        return None if cut is None or not self.analysis else int(Totals(self.analysis.responses).passes(cut).sum())

    @property
    def shared_error(self) -> Floats:
        """That of all its abilities and difficulties, as in `SHARED`; of its least certain link, if it has several."""
        assert self.calibration
        if self.link and self.link.lines:
            return max((line.shared for line in self.link.lines), key=lambda shared: shared[-1])
        return error_of_sample(self.calibration)

    @property
    def scale_error(self) -> float:
        """The standard error of its people's mean."""
        assert self.calibration
        return float(shared_variance(self.shared_error, np.asarray(self.calibration.mean)) ** 0.5)

    @cached_property
    def left_out(self) -> set[str]:
        """The items whose answers here say nothing of their difficulty in the bank."""
        unlinked = self.link.common["item_id"][~self.link.common["is_anchor"]] if self.link and self.link.lines else ()
        anchors = self.link.common["item_id"][self.link.common["is_anchor"]] if self.link else ()
        return {*unlinked, *(self.analysis.suspects if self.analysis else ())} - set(anchors)

    def describe_standing(self) -> list[str]:
        if self.standing == "sets the scale":
            return ["This administration sets the bank's scale."]
        if not self.calibration:
            return ["Not on the bank's scale, since it has no calibration."]
        if self.link and self.link.lines:
            return describe_link(self.link, self.calibration, self.scale_error)
        why = why_apart(self.link, self.calibration)
        return [f"Not on the bank's scale, so its θ and b cannot be compared with others'. {why}"]


@dataclass(frozen=True)
class Scale:
    """`curves` has the pooled a, b, c, `se_b` and `n` of each variant, at the row that `rows` gives it."""

    source: ScaleSource | None
    name: str
    administrations: Mapping[int, AnalysedAdministration]
    curves: pd.DataFrame = field(repr=False)
    rows: Mapping[Variant, int] = field(repr=False)

    def parameters(self, variants: Mapping[str, Variant]) -> pd.DataFrame:
        """By item id, of those that are on the scale, with their `source`."""
        found = {item_id: row for item_id, variant in variants.items() if (row := self.rows.get(variant)) is not None}
        table = self.curves.reindex(found.values()).set_axis(list(found)).dropna(subset="b")
        kinds = [~table["is_imported"].eq(True), table["n"] == 0]
        source = np.select(kinds, ["calibrated", "imported"], "imported and updated")
        return table[["a", "b", "c", "se_b", "n"]].assign(source=source)

    def keeps_apart(self, earlier: "Scale") -> list[str]:
        """The titles of the administrations that were on the `earlier` scale, and are not on this one."""
        apart = {number: each for number, each in self.administrations.items() if not each.is_on_scale}
        return [each.administration.title for n, each in apart.items() if earlier.administrations[n].is_on_scale]


def usable_parameters(imported: Mapping[Variant, Statistics]) -> dict[Variant, Statistics]:
    """None, unless there are enough of them for a scale and they are in logits."""
    usable = {
        variant: given
        for variant, given in imported.items()
        if given.discrimination is None or given.discrimination > 0
    }
    is_scale = (
        len(usable) >= FEWEST_FOR_A_FIRM_LINK
        and np.std([given.difficulty or 0.0 for given in usable.values()]) <= _WIDEST_SPREAD
    )
    return usable if is_scale else {}


def can_set_scale(analysed: AnalysedAdministration) -> bool:
    """Unasked, that is. Forms with no item in common can too, if the user holds their takers equally able."""
    return analysed.calibration is not None and analysed.calibration.is_connected


def build_scale(
    analysed: Sequence[AnalysedAdministration],
    imported: Mapping[Variant, Statistics],
    chosen: ScaleSource | None = None,
) -> Scale:
    """Set by what was `chosen`, if that can; else by imported parameters, else by the first administration that can."""
    imported, by_number = usable_parameters(imported), {each.administration.number: each for each in analysed}
    possible = [*(["imported"] if imported else []), *(n for n, each in by_number.items() if each.calibration)]
    default: ScaleSource | None = (
        "imported" if imported else next((n for n, each in by_number.items() if can_set_scale(each)), None)
    )
    source: ScaleSource | None = chosen if chosen in possible else default
    builder = _Builder()
    if source == "imported":
        builder.start_from_parameters(imported)
    elif source is not None:
        by_number[source] = builder.start_from(by_number[source])
    # A later administration may connect an earlier one that had no item on the scale.
    waiting = [number for number in by_number if number != source] if source is not None else []
    while waiting:
        by_number |= {number: builder.link(by_number[number]) for number in waiting}
        apart = [number for number in waiting if not by_number[number].is_on_scale]
        waiting = apart if len(apart) < len(waiting) else []
    return Scale(source, builder.name, by_number, builder.known(), builder.rows)


class _Builder:
    def __init__(self) -> None:
        self.name, self.sd, self.is_rasch, self.imported = "", 1.0, False, 0
        self.rows: dict[Variant, int] = {}
        self.curves = imported_curves([])

    def start_from_parameters(self, imported: Mapping[Variant, Statistics]) -> None:
        self.rows = {variant: row for row, variant in enumerate(imported)}
        self.curves, self.imported = imported_curves(list(imported.values())), len(imported)
        self.name = "the bank's scale, set by its imported parameters"
        self.is_rasch = bool((self.curves["a"] == 1).all() and not self.curves["c"].any())

    def start_from(self, analysed: AnalysedAdministration) -> AnalysedAdministration:
        assert analysed.analysis
        assert analysed.calibration
        self.name = f"the bank's scale, set by {analysed.administration.title}"
        self.sd, self.is_rasch = analysed.calibration.total_sd, analysed.calibration.model == "rasch"
        analysis = replace(analysed.analysis, scale=self._label(analysed.calibration))
        return self._add(replace(analysed, analysis=analysis, standing="sets the scale"))

    def link(self, analysed: AnalysedAdministration) -> AnalysedAdministration:
        if not (analysed.analysis and (calibration := analysed.calibration)):
            return analysed
        administration, known = analysed.administration, self.known()
        new = self._curves_of(analysed)
        new = new[new.index.isin(known.index)]
        new = new.assign(
            is_suspect=new["item_id"].isin(analysed.analysis.suspects),
            choice=[administration.item(item_id)[1].source.is_anchor for item_id in new["item_id"]],
        )
        lines: list[Line | None] = []
        tables = []
        for number in range(calibration.item_sets.max() + 1):
            part = new[new["item_set"] == number]
            line, common = fit_link(
                part,
                known.loc[part.index],
                Takers.of(part, calibration.mean, calibration.total_sd),
                usual_stretch=self.sd / calibration.total_sd,
                is_stretch_fixed=self.is_rasch and calibration.model == "rasch",
            )
            lines.append(line)
            tables.append(common)
        unlinked = tuple(number for number, line in enumerate(lines) if not line)
        link = Link(tuple(filter(None, lines)) if all(lines) else (), pd.concat(tables, ignore_index=True), unlinked)
        if not link.lines:
            return replace(analysed, link=link)
        analysis = rescale(analysed.analysis, calibration, link, self._label(calibration))
        return self._add(replace(analysed, analysis=analysis, standing="linked", link=link))

    def known(self) -> pd.DataFrame:
        shared = shared_variance(self.curves[SHARED].to_numpy(float), self.curves["b"].to_numpy(float))
        se_b = (self.curves["own_error"] ** 2 + shared) ** 0.5
        curves = self.curves.assign(se_b=se_b, is_imported=self.curves.index < self.imported)
        return curves[(curves["se_b"] < _LARGEST_ERROR * max(self.sd, 1)) | curves["is_imported"]]

    def _add(self, analysed: AnalysedAdministration) -> AnalysedAdministration:
        curves = self._curves_of(analysed)
        # With guessing and without it, b means different things, so an item keeps the kind of curve that it has.
        apart = {*analysed.left_out, *(analysed.link.under_other_model if analysed.link else ())}
        curves = curves[~curves["item_id"].isin(apart) & (curves["a"] > 0)][self.curves.columns]
        self.curves = pool(pd.concat([self.curves, curves]) if len(self.curves) else curves)
        return analysed

    def _curves_of(self, analysed: AnalysedAdministration) -> pd.DataFrame:
        assert analysed.calibration
        calibration, variants = analysed.calibration, analysed.administration.variants
        items = calibration.items.assign(item_set=calibration.item_sets).dropna(subset="b")
        items = items.assign(is_anchor=items["is_anchor"] & items["se_b"].isna())
        rows = [self.rows.setdefault(variants[item_id], len(self.rows)) for item_id in items["item_id"]]
        lines = analysed.link.lines if analysed.is_on_scale and analysed.link else ()
        shared = np.array([line.shared for line in lines])[items["item_set"]] if lines else error_of_sample(calibration)
        return calibrated_curves(items, calibration, shared).join(items[["item_id", "item_set"]]).set_axis(rows)

    def _label(self, calibration: irt.Calibration) -> str:
        return f"{irt.MODELS[calibration.model]} b on {self.name}"
