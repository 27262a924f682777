"""Two ways to fit a benchmark, with one result on one scale; and how well a fit predicts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from mcqlab.benchmarks import py_irt_engine
from mcqlab.core.matrix import Floats
from mcqlab.measure import irt

Engine = Literal["em", "py-irt"]
ENGINES: dict[Engine, str] = {
    "em": "mcqlab (marginal maximum likelihood)",
    "py-irt": "py-irt (variational, as in the paper)",
}
FEWEST_FOR_2PL = 15
_HELD_OUT = 0.1


def paper_priors(width: float = 1.0) -> irt.Priors:
    """b ~ N(0, 1) and log a ~ N(0, 0.25²). With so few models it is these that set the scale."""
    return irt.Priors(slope_sd=0.25 * width, log_slope=True, difficulty_sd=width, adaptive=False)


@dataclass(frozen=True)
class Fit:
    """`items` has a, b and c."""

    items: pd.DataFrame
    theta: Floats
    converged: bool

    @property
    def chances(self) -> Floats:
        return irt.probability(self.items, self.theta).T


def fit(scores: Floats, engine: Engine = "em", prior_width: float = 1.0, seed: int = 0) -> Fit:
    """py-irt's scale floats, so it is given the mean and spread of our abilities."""
    model: irt.Model = "2pl" if len(scores) >= FEWEST_FOR_2PL else "rasch"
    ours = irt.calibrate(scores, model, priors=paper_priors(prior_width), standard_errors=False)
    theta = ours.persons["theta"].to_numpy()
    if engine == "em":
        return Fit(ours.items[["a", "b", "c"]], theta, ours.converged)
    items, standard = py_irt_engine.fit(scores, seed)
    mean, sd = theta.mean(), theta.std()
    return Fit(items.assign(a=items["a"] / sd, b=mean + sd * items["b"]), mean + sd * standard, True)


def held_out_fit(scores: Floats, engine: Engine, seed: int = 0) -> tuple[float | None, float | None]:
    """AUC and log loss on a tenth of the cells, fitted on the rest."""
    known = ~np.isnan(scores)
    hidden = known & (np.random.default_rng(seed).random(scores.shape) < _HELD_OUT)
    left = known & ~hidden
    hidden &= left.any(0) & left.any(1, keepdims=True)
    if hidden.sum() < 20:
        return None, None
    chances = fit(np.where(hidden, np.nan, scores), engine, seed=seed).chances[hidden].clip(1e-6, 1 - 1e-6)
    return auc(scores[hidden], chances), float(-np.log(np.where(scores[hidden] == 1, chances, 1 - chances)).mean())


def auc(outcomes: Floats, chances: Floats) -> float | None:
    """The chance that a solved cell is ranked over an unsolved one."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(outcomes, chances)) if np.ptp(outcomes) else None
