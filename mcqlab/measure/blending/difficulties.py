"""Each item's one difficulty: its calibration on the bank's scale, blended with its prediction if that has skill."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcqlab.core.proportions import Z_90
from mcqlab.core.statistics import Statistics
from mcqlab.core.versions import Variant
from mcqlab.measure.blending.blend import Pilot, Population, blend
from mcqlab.measure.blending.priors import prior_beliefs
from mcqlab.measure.linking import AnalysedAdministration, Scale
from mcqlab.measure.linking.curves import SHARED, TYPICAL_VARIANCE
from mcqlab.ml.difficulty import SCALES, Predictions, Target

# Why an item has no difficulty, by its source.
WITHOUT_DIFFICULTY = {
    "unknown": "Its current version has no responses, and no prediction on this scale.",
    "not on the scale": "Its responses are in an administration that is not linked to the bank's scale.",
    "withheld": "Its key is in doubt, or its answers say too little of ability to give it a difficulty.",
}
_NOT_FITTED = "No prediction is blended in, since the model in use was not fitted to this bank's scale."
_NO_SKILL = "No prediction is blended in, since the model shows no skill on this bank's difficulties as they now stand."


@dataclass(frozen=True)
class Difficulties:
    """`items` has `difficulty`, `predicted` and `observed`, each with `_se` and a 90% `_low` and `_high`.

    `surprise_z` is observed less predicted, in standard errors. `worth` is the prediction's value in responses.
    """

    items: pd.DataFrame = field(repr=False)
    target: Target
    scale: str
    why_unblended: str

    def item(self, item_id: str) -> pd.Series | None:
        rows = self.items[(self.items["item_id"] == item_id) & self.items["difficulty"].notna()]
        return rows.iloc[0] if len(rows) else None

    @property
    def summary(self) -> str:
        return (
            self.why_unblended
            or f"A prediction is worth about {self.items['worth'].median():,.0f} responses to an item."
        )


def combine_difficulties(
    variants: Mapping[str, Variant], scale: Scale, predictions: Predictions | None, imported: Mapping[str, Statistics]
) -> Difficulties:
    """A row for each of the `variants`. The predictions' bank holds the best statistics, and `imported` its file's."""
    table = _calibrated(variants, scale)
    if not (predictions and predictions.fitted_to_bank):
        return _finish(table, "b", scale, _NOT_FITTED)
    target = predictions.model.target
    priors = prior_beliefs(predictions, imported if target == "logit" or scale.source == "imported" else {})
    if priors["predicted"].isna().all():
        return _finish(table, "b", scale, _NO_SKILL)
    posterior = _posterior(variants, scale, priors, target)
    is_usable = table["source"].reindex(priors.index).ne("withheld") | (posterior["n"] > 0)
    # On the scale of -logit p nothing is calibrated, so imported p-values go through the blend too.
    is_blended = is_usable & (priors["source"].ne("bank") if target == "logit" else priors["source"].eq("prediction"))
    if target == "logit":
        table = table[["source", "n"]].replace(
            {"source": dict.fromkeys(["calibrated", "imported", "imported and updated"], "not on the scale")}
        )
    names = np.where(
        priors["source"] == "prediction",
        np.where(posterior["n"] > 0, "blended", "predicted"),
        np.where(posterior["n"] > 0, "imported and updated", "imported"),
    )
    slopes = table.reindex(index=priors.index, columns=["a", "c"]).fillna({"a": priors["slope"], "c": priors["c"]})
    blended = posterior.join(slopes).assign(source=names)[is_blended]
    table = pd.concat([table.drop(blended.index), blended]).reindex(table.index)
    table = table.assign(
        predicted=priors["predicted"],
        predicted_se=priors["predicted_sd"],
        observed=posterior["observed"],
        observed_se=posterior["observed_se"],
        worth=1 / (priors["predicted_sd"] ** 2 * priors["slope"] ** 2 * TYPICAL_VARIANCE),
    )
    return _finish(table, target, scale, "")


def _calibrated(variants: Mapping[str, Variant], scale: Scale) -> pd.DataFrame:
    source = dict.fromkeys(variants, "unknown")
    for analysed in sorted(scale.administrations.values(), key=lambda each: each.is_on_scale):
        answered = _current_items(variants, analysed)
        source |= dict.fromkeys(answered, "withheld" if analysed.is_on_scale else "not on the scale")
        source |= dict.fromkeys(analysed.left_out.intersection(answered), "withheld")
    table = (
        scale.parameters(variants).rename(columns={"b": "difficulty", "se_b": "difficulty_se"}).reindex(list(variants))
    )
    is_calibrated = table["source"] == "calibrated"
    return table.assign(
        source=table["source"].astype(object).where(table["source"].notna(), pd.Series(source, dtype=object)),
        observed=table["difficulty"].where(is_calibrated),
        observed_se=table["difficulty_se"].where(is_calibrated),
    )


def _current_items(variants: Mapping[str, Variant], analysed: AnalysedAdministration) -> list[str]:
    """Those that were calibrated there in the wording, and under the key, that they have now."""
    administration = analysed.administration
    is_calibrated = administration.responses.has_scoring("scored", "pretest")
    return [
        item_id
        for (item_id, variant), counts in zip(administration.variants.items(), is_calibrated, strict=True)
        if counts and analysed.analysis and variants.get(item_id) == variant
    ]


def _posterior(variants: Mapping[str, Variant], scale: Scale, priors: pd.DataFrame, target: Target) -> pd.DataFrame:
    """Linked administrations keep their place on the scale. Any other is placed by its items' predictions."""
    pilots = [pilot for each in scale.administrations.values() if (pilot := _pilot(variants, each, priors, target))]
    linked, unlinked = ([pilot for pilot in pilots if bool(pilot.population) == side] for side in (True, False))
    source = scale.administrations.get(scale.source) if isinstance(scale.source, int) else None
    of_source = source.shared_error if source else np.zeros(len(SHARED))
    posterior = blend(linked, priors, of_source)
    return posterior.where(posterior["n"] > 0, blend(unlinked, priors, of_source)) if unlinked else posterior


def _pilot(
    variants: Mapping[str, Variant], analysed: AnalysedAdministration, priors: pd.DataFrame, target: Target
) -> Pilot | None:
    if not (analysis := analysed.analysis):
        return None
    ids, scores = pd.Index(analysis.responses.item_ids), analysis.responses.scores
    usable = set(_current_items(variants, analysed)).intersection(priors.index) - analysed.left_out
    columns = np.flatnonzero(ids.isin(usable) & (analysis.items["n"] > 0))
    rows, population = priors.index.get_indexer(ids[columns]), None
    if analysed.is_on_scale and analysed.calibration and target == "b":
        population = Population(analysed.calibration.mean, analysed.calibration.total_sd, analysed.shared_error)
    elif (priors["source"].iloc[rows] != "bank").sum() < 2:
        return None
    return (
        Pilot(scores if len(columns) == len(ids) else scores.take(columns=columns), rows, population)
        if len(rows)
        else None
    )


def _finish(table: pd.DataFrame, target: Target, scale: Scale, why_unblended: str) -> Difficulties:
    kinds = ("difficulty", "predicted", "observed")
    columns = ["source", "n", *(f"{kind}{part}" for kind in kinds for part in ("", "_se")), "worth", "a", "c"]
    table = table.reindex(columns=columns).fillna({"n": 0}).astype({"n": int})
    for kind in kinds:
        table[f"{kind}_low"], table[f"{kind}_high"] = (table[kind] + z * table[f"{kind}_se"] for z in (-Z_90, Z_90))
    table["surprise_z"] = (table["observed"] - table["predicted"]) / np.hypot(
        table["observed_se"], table["predicted_se"]
    )
    where = scale.name if target == "b" and scale.name else "the scale of the model in use"
    return Difficulties(
        table.rename_axis("item_id").reset_index(), target, f"{SCALES[target]} on {where}", why_unblended
    )
