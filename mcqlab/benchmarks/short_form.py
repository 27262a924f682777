"""A shorter test from a calibration, and placing a new model on it."""

import numpy as np
import pandas as pd

from mcqlab.benchmarks.calibration import Benchmark
from mcqlab.core.errors import InputError
from mcqlab.core.words import listing
from mcqlab.measure import irt

_PRIOR_WIDENING = 2.0


def informative_form(items: pd.DataFrame, size: int, low: float, high: float) -> pd.DataFrame:
    """For telling models apart from θ = low to high. Each pick most lowers the mean error variance there."""
    items = items[items["solved"].between(0, 1, "neither")]
    information = irt.item_information(items, np.linspace(low, high, 21))
    total, chosen = np.ones(information.shape[1]), list[int]()
    for _ in range(min(size, len(items))):
        variance = (1 / (total + information)).mean(1)
        variance[chosen] = np.inf
        chosen.append(int(variance.argmin()))
        total += information[chosen[-1]]
    return items.iloc[chosen]


def stratified_form(items: pd.DataFrame, size: int, seed: int = 0) -> pd.DataFrame:
    """For estimating accuracy: one item at random from each of `size` equal bands of difficulty."""
    rng = np.random.default_rng(seed)
    bands = np.array_split(np.lexsort([items["b"], -items["solved"]]), min(size, len(items)))
    return items.iloc[[rng.choice(band) for band in bands]]


def place_models(benchmark: Benchmark, scores: pd.DataFrame) -> pd.DataFrame:
    """Each new model's θ on the benchmark's scale and its expected accuracy on all of it, from any of its items."""
    ids = benchmark.items["item_id"]
    if len(unknown := scores.columns.difference(ids, sort=False)):
        raise InputError(
            f"{len(unknown):,} of these {scores.shape[1]:,} items are not in {benchmark.summary.name}: "
            f"{listing(unknown, 3)}. Its ids look like {ids[0]}. Remove those, or choose the benchmark that has them."
        )
    return place(benchmark.items, benchmark.models["theta"], scores)


def place(items: pd.DataFrame, known: pd.Series, scores: pd.DataFrame) -> pd.DataFrame:
    """The prior is wider than the known models' spread, since a new model may well beat them all."""
    results = scores.reindex(columns=items["item_id"]).to_numpy()
    placed = irt.abilities(results, items, known.mean(), _PRIOR_WIDENING * max(known.std(), 0.5))
    expected = irt.probability(items, placed["theta"]).T
    return (
        placed.assign(
            items=scores.count(axis=1).to_numpy(),
            expected_accuracy=np.where(np.isnan(results), expected, results).mean(1),
            rank=[1 + (known > theta).sum() for theta in placed["theta"]],
        )
        .set_axis(pd.Index(scores.index, name="model"))
        .reset_index()
    )
