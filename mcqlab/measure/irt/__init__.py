"""Rasch, 2PL and 3PL models by marginal maximum likelihood.

Logistic metric, D = 1: P = c + (1 - c) σ(a(θ - b)).
"""

from mcqlab.core.administration import Model
from mcqlab.measure.irt.calibration import (
    METRIC,
    MODELS,
    Calibration,
    TooLittleDataError,
    calibrate,
    suggest_model,
)
from mcqlab.measure.irt.curves import information, item_information, probability
from mcqlab.measure.irt.priors import WEAK_PRIORS, Priors
from mcqlab.measure.irt.scoring import abilities

__all__ = [
    "METRIC",
    "MODELS",
    "WEAK_PRIORS",
    "Calibration",
    "Model",
    "Priors",
    "TooLittleDataError",
    "abilities",
    "calibrate",
    "information",
    "item_information",
    "probability",
    "suggest_model",
]
