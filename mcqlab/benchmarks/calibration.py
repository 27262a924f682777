"""A benchmark's calibration, with its verdict."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mcqlab.benchmarks import engines, ranks
from mcqlab.benchmarks.engines import Engine
from mcqlab.core.errors import InputError
from mcqlab.core.progress import Progress, silent
from mcqlab.core.proportions import Z_95
from mcqlab.core.records import to_json
from mcqlab.core.words import note_on
from mcqlab.formats.evaluations.read import Results
from mcqlab.formats.saved import Saved, SavedFormat
from mcqlab.formats.tables import csv_bytes
from mcqlab.formats.tables.cells import unguard_formula
from mcqlab.measure import irt

FORMAT_VERSION = 1
KIND = "benchmark"
_BEST, _LEADING = 5, 10


@dataclass(frozen=True)
class Summary:
    """`separated` is the share of pairs among the ten best models whose results differ beyond chance."""

    name: str
    engine: Engine
    model: irt.Model
    verdict: str
    best_accuracy: float
    separated: float
    solved_by_all: float
    solved_by_none: float
    peak_theta: float
    top_information_share: float
    auc: float | None
    held_out_auc: float | None
    held_out_log_loss: float | None
    kendall_tau: dict[str, float | None]
    notes: tuple[str, ...]
    credit: str = ""
    metric: str = irt.METRIC
    kind: str = KIND
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Benchmark(Saved):
    FORMAT = SavedFormat(KIND, FORMAT_VERSION, Summary, ("items.csv", "models.csv"), "summary.json", "calibration")

    summary: Summary
    items: pd.DataFrame = field(repr=False)
    models: pd.DataFrame = field(repr=False)

    @cached_property
    def information(self) -> pd.DataFrame:
        """`information_observed` leaves out items that all or none solved, whose b comes from the prior alone."""
        return _information(self.items, self.models["theta"])

    def files(self) -> dict[str, bytes]:
        tables = {"items.csv": csv_bytes(self.items.round(5)), "models.csv": csv_bytes(self.models.round(5))}
        return tables | {self.FORMAT.header: to_json(self.summary, 1).encode()}

    @classmethod
    def assemble(cls, facts: Summary, files: Mapping[str, bytes]) -> Self:
        texts = dict.fromkeys(["item_id", "model", "third", "same_as"], unguard_formula)
        return cls(facts, *(pd.read_csv(io.BytesIO(files[name]), converters=texts) for name in cls.FORMAT.contents))


def calibrate_benchmark(
    results: Results, engine: Engine = "em", *, prior_width: float = 1.0, seed: int = 0, progress: Progress = silent
) -> Benchmark:
    """Identical runs count once in the fit, and each keeps its place on the leaderboard."""
    scores = results.scores
    twin = (
        scores.index.to_series().groupby(pd.util.hash_pandas_object(scores, index=False).to_numpy()).transform("first")
    )
    distinct = scores[twin == scores.index]
    if len(distinct) < 2 or scores.shape[1] < 2:
        raise InputError("A benchmark needs at least two items, and two models whose results differ.")
    if engine == "py-irt" and len(distinct) < engines.FEWEST_FOR_2PL:
        raise InputError(f"py-irt's 2PL needs {engines.FEWEST_FOR_2PL} models. Use the default engine.")
    progress(0.05, "Fitting")
    values = distinct.to_numpy()
    fitted = engines.fit(values, engine, prior_width, seed)
    items = _item_table(distinct, fitted)
    models = _model_table(scores, twin, pd.Series(fitted.theta, distinct.index), items)
    progress(0.5, "Fitting again without a tenth of the results")
    held_out = engines.held_out_fit(values, engine, seed)
    leading = distinct.loc[pd.Series(fitted.theta, distinct.index).nlargest(_LEADING).index]
    curve, known = _information(items, models["theta"]), ~np.isnan(values)
    complete = models[models["items"] >= 0.5 * models["items"].max()]
    best, separated = float(complete["accuracy"].max()), _share_separated(leading.to_numpy())
    summary = Summary(
        name=results.name,
        engine=engine,
        model="2pl" if len(distinct) >= engines.FEWEST_FOR_2PL else "rasch",
        verdict=_verdict(best, separated, len(leading)),
        best_accuracy=best,
        separated=separated,
        solved_by_all=float((items["solved"] == 1).mean()),
        solved_by_none=float((items["solved"] == 0).mean()),
        peak_theta=float(curve["theta"][curve["information"].idxmax()]),
        top_information_share=float(
            irt.information(items, models["theta"][:_BEST]).mean() / curve["information"].max()
        ),
        auc=engines.auc(values[known], fitted.chances[known]),
        held_out_auc=held_out[0],
        held_out_log_loss=held_out[1],
        kendall_tau=ranks.agreement(models, scores, items["third"]),
        notes=tuple(_notes(models, len(distinct), len(items), fitted.converged)),
    )
    return Benchmark(summary, items, models)


def _item_table(scores: pd.DataFrame, fitted: engines.Fit) -> pd.DataFrame:
    items = pd.DataFrame(
        {"item_id": scores.columns, "n": scores.count().to_numpy(), "solved": scores.mean().to_numpy()}
    )
    # The priors keep slopes positive, so an item that stronger models miss shows only in its correlation.
    theta = np.where(scores.notna(), fitted.theta[:, None], np.nan)
    x, y = theta - np.nanmean(theta, 0), (scores - scores.mean()).to_numpy()
    spread = np.sqrt(np.nansum(x**2, 0) * np.nansum(y**2, 0))
    items = pd.concat([items, fitted.items], axis=1).assign(
        ability_r=np.nansum(x * y, 0) / np.where(spread > 0, spread, np.nan)
    )
    return items.assign(third=ranks.thirds(items))


def _model_table(scores: pd.DataFrame, twin: pd.Series, theta: pd.Series, items: pd.DataFrame) -> pd.DataFrame:
    ability, se = theta[twin].to_numpy(), irt.abilities(scores, items)["se"].to_numpy()
    best, worst = ranks.rank_ranges(ability, se)
    table = pd.DataFrame({"model": scores.index, "accuracy": scores.mean(axis=1), "theta": ability, "se": se})
    table = table.assign(
        low=ability - Z_95 * se, high=ability + Z_95 * se, best_rank=best.astype(int), worst_rank=worst.astype(int)
    )
    table = table.assign(items=scores.count(axis=1), same_as=twin.where(twin != scores.index, ""))
    return table.join(ranks.accuracy_by_third(scores, items["third"])).sort_values(
        "theta", ascending=False, kind="stable", ignore_index=True
    )


def _information(items: pd.DataFrame, abilities: pd.Series) -> pd.DataFrame:
    theta = np.arange(10 * min(-4, np.floor(abilities.min())), 10 * max(4, np.ceil(abilities.max())) + 1) / 10
    observed = irt.information(items[items["solved"].between(0, 1, "neither")], theta)
    return pd.DataFrame(
        {"theta": theta, "information": irt.information(items, theta), "information_observed": observed}
    )


def _share_separated(scores: np.ndarray) -> float:
    """McNemar's test on each pair's common items. It uses no model, so no prior can move it."""
    wins = (scores == 1).astype(float) @ (scores == 0).T
    differs = np.abs(wins - wins.T) > Z_95 * np.sqrt(wins + wins.T)
    return float(differs[np.triu_indices(len(scores), 1)].mean())


def _verdict(best: float, separated: float, leading: int) -> str:
    how = "still tells the best models apart" if separated >= 0.5 else "hardly tells the best models apart"
    room = "little" if best >= 0.9 else "some" if best >= 0.7 else "plenty of"
    share = "most" if separated >= 0.5 else "under half of the"
    return (
        f"It {how}: {share} pairs among the top {leading} differ beyond chance. "
        f"It has {room} headroom: the best model solves {best:.0%}."
    )


def _notes(models: pd.DataFrame, distinct: int, items: int, converged: bool) -> list[str]:
    copies = [f"{row.model} (as {row.same_as})" for row in models.itertuples() if row.same_as]
    partial = models["model"][models["items"] < items]
    notes = []
    if distinct < engines.FEWEST_FOR_2PL:
        notes.append(
            f"{distinct} models are too few for a 2PL, so a Rasch model was fitted. Read all of this as rough."
        )
    notes += note_on("Identical runs, which count once", copies)
    notes += note_on("Did not run every item, so their accuracy is not like for like", partial)
    return notes if converged else [*notes, "The fit did not converge."]
