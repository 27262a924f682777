"""From results to flags and difficulties, in a project or outside one."""

from collections.abc import Mapping, Sequence

import pandas as pd

from mcqlab.core.decisions import Decision
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank
from mcqlab.core.versions import Variant
from mcqlab.measure.blending import combine_difficulties
from mcqlab.measure.linking import AnalysedAdministration, Scale
from mcqlab.ml.difficulty import Predictions
from mcqlab.report import Findings
from mcqlab.review import Thresholds, flag


def gather_findings(
    title: str,
    bank: Bank,
    history: BankHistory,
    scale: Scale,
    predictions: Predictions | None,
    thresholds: Thresholds,
    information: bool = True,
) -> Findings:
    variants = current_variants(history, scale)
    has_difficulties = bool(scale.administrations or scale.source or (predictions and predictions.fitted_to_bank))
    difficulties = combine_difficulties(variants, scale, predictions, bank.statistics) if has_difficulties else None
    analysed = {each.administration.title: each for each in scale.administrations.values() if each.analysis}
    analyses = {name: each.analysis for name, each in analysed.items() if each.analysis}
    flags = flag(bank, predictions, analyses, difficulties=difficulties, thresholds=thresholds, information=information)
    flags = _mark_earlier_versions(flags, analysed, history.variants) if analysed else flags
    return Findings(
        title,
        bank,
        history,
        flags,
        thresholds,
        predictions,
        tuple(scale.administrations.values()),
        variants,
        difficulties,
    )


def administration_findings(
    analysed: AnalysedAdministration,
    history: BankHistory,
    thresholds: Thresholds,
    decisions: Mapping[str, Sequence[Decision]] | None = None,
) -> Findings:
    """Of one administration alone, with its items as they were sat."""
    administration = analysed.administration
    own = {item_id: made for item_id, made in (decisions or {}).items() if item_id in administration.positions}
    flags, bank = flag(analysis=analysed.analysis, thresholds=thresholds), administration.bank_as_sat(history)
    return Findings(
        administration.title,
        bank,
        history,
        flags,
        thresholds,
        None,
        (analysed,),
        administration.variants,
        decisions=own,
    )


def current_variants(history: BankHistory, scale: Scale) -> dict[str, Variant]:
    """The bank's items; then any that no bank holds, as they were last given, on the scale if they ever were."""
    outside: dict[str, Variant] = {}
    for analysed in sorted(scale.administrations.values(), key=lambda each: each.is_on_scale):
        outside |= {
            item_id: variant for item_id, variant in analysed.administration.variants.items() if not variant.wording
        }
    return history.variants | outside


def _mark_earlier_versions(
    flags: pd.DataFrame, analysed: Mapping[str, AnalysedAdministration], in_bank: Mapping[str, Variant]
) -> pd.DataFrame:
    """Such a flag still bears on that administration's scores, but may have been dealt with in the bank."""
    differs = [
        title in analysed
        and item_id in in_bank
        and analysed[title].administration.variants[item_id] != in_bank[item_id]
        for title, item_id in zip(flags["administration"], flags["item_id"], strict=True)
    ]
    marked = flags["evidence"] + " The bank's version now has other words or another key."
    return flags.assign(evidence=flags["evidence"].mask(pd.Series(differs, dtype=bool), marked))
