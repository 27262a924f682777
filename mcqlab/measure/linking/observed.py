"""The best that is known of each item's current version, as targets for a model and beside its predictions."""

from collections.abc import Mapping
from dataclasses import replace

from mcqlab.core.history import BankHistory
from mcqlab.core.statistics import NO_STATISTICS, Statistics
from mcqlab.measure.linking.scale import AnalysedAdministration, Scale, usable_parameters


def best_statistics(history: BankHistory, scale: Scale) -> Mapping[str, Statistics]:
    """The p-value and counts of the item's largest administration, and its parameters on the bank's scale."""
    best = dict(history.bank.statistics)
    if not scale.administrations:
        return best
    observed: dict[str, tuple[tuple[bool, float], Statistics]] = {}
    for analysed in scale.administrations.values():
        for item_id, statistics in _observed_in(history, analysed).items():
            rank = (item_id not in analysed.left_out, statistics.sample_size or 0.0)
            if item_id not in observed or rank > observed[item_id][0]:
                observed[item_id] = rank, statistics
    for item_id, (_, statistics) in observed.items():
        given = best.get(item_id, NO_STATISTICS)
        best[item_id] = replace(
            statistics, difficulty=given.difficulty, discrimination=given.discrimination, guessing=given.guessing
        )
    parameters = scale.parameters(history.variants)
    with_own = sum(given.difficulty is not None for given in best.values())
    # Difficulties in a unit of the user's own cannot join the scale, and remain what a model should learn.
    if scale.source is None or (with_own >= len(parameters) and not usable_parameters(history.imported_parameters)):
        return best
    best = {item_id: replace(own, difficulty=None, discrimination=None, guessing=None) for item_id, own in best.items()}
    for item_id, a, b, c, *_, source in parameters.itertuples():
        own = best.get(item_id, NO_STATISTICS)
        best[item_id] = replace(own, difficulty=b, discrimination=a, guessing=c or None, parameter_source=source)
    return best


def _observed_in(history: BankHistory, analysed: AnalysedAdministration) -> dict[str, Statistics]:
    administration, found = analysed.administration, {}
    for item_id, statistics in analysed.analysis.statistics.items() if analysed.analysis else ():
        version = administration.item(item_id)[1].version
        if version and administration.variants[item_id] == history.variants.get(item_id):
            sat = statistics.counts[: len(version.content.letters)]
            counts = history.current[item_id].version.content.in_order(sat, version.content)
            found[item_id] = replace(statistics, counts=counts, observed_in=administration.title)
    return found
