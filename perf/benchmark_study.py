"""The figures on LLM benchmarks: `python perf/benchmark_study.py DATA_FOLDER forms|engines`."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from mcqlab.benchmarks import engines, read_results, short_form
from mcqlab.benchmarks.shipped import SOURCES

SIZE, DRAWS = 100, 20


def short_forms(scores: pd.DataFrame) -> pd.Series:
    """The mean absolute error in accuracy, for complete runs that were left out of the calibration, in five folds."""
    scores = scores.dropna().drop_duplicates().sample(frac=1, random_state=0)
    errors = []
    for fold in range(5):
        new = scores.iloc[fold::5]
        known = scores.drop(new.index)
        fitted = engines.fit(known.to_numpy())
        items = fitted.items.assign(item_id=known.columns, solved=known.mean().to_numpy())
        forms = [("informative", short_form.informative_form(items, SIZE, *np.quantile(fitted.theta, [0.05, 0.95])))]
        forms += [("stratified", short_form.stratified_form(items, SIZE, seed)) for seed in range(DRAWS)]
        forms += [("random", items.sample(SIZE, random_state=seed)) for seed in range(DRAWS)]
        for name, form in forms:
            part, truth = new[form["item_id"]], new.mean(axis=1).to_numpy()
            placed = short_form.place(items, pd.Series(fitted.theta), part)["expected_accuracy"]
            errors += [
                (f"{name}, placed", abs(placed - truth).mean()),
                (f"{name}, plain mean", abs(part.mean(axis=1) - truth).mean()),
            ]
    return pd.DataFrame(errors).groupby(0)[1].mean()


def both_engines(scores: pd.DataFrame) -> pd.Series:
    """One fit each on nine tenths of the cells, judged on the rest."""
    values = scores.drop_duplicates().to_numpy()
    hidden = ~np.isnan(values) & (np.random.default_rng(0).random(values.shape) < 0.1)
    figures, abilities = {}, []
    for engine in engines.ENGINES:
        started = time.perf_counter()
        fitted = engines.fit(np.where(hidden, np.nan, values), engine)
        figures[f"{engine}, seconds"] = time.perf_counter() - started
        chances = fitted.chances[hidden].clip(1e-6, 1 - 1e-6)
        figures[f"{engine}, log loss"] = -np.log(np.where(values[hidden] == 1, chances, 1 - chances)).mean()
        abilities.append(fitted.theta)
    return pd.Series(figures | {"correlation": np.corrcoef(abilities)[0, 1]})


if __name__ == "__main__":
    study = {"forms": short_forms, "engines": both_engines}[sys.argv[2]]
    results = {name: read_results([Path(sys.argv[1]) / "llm" / f"{stem}.csv"]) for stem, (name, _) in SOURCES.items()}
    print(pd.DataFrame({name: study(read.scores) for name, read in results.items()}).round(4).to_string())
