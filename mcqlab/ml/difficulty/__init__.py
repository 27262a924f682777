"""Difficulty before piloting, by sampled students (Feng, Tran, Sireci and Lan, 2025).

Only records and results are imported here. `predict`, `train` and `backtest` live in modules of
their own, which load torch.
"""

from mcqlab.ml.difficulty.facts import SHIPPED_CHECKPOINT, ModelFacts, RouteFacts
from mcqlab.ml.difficulty.metrics import Accuracy
from mcqlab.ml.difficulty.results import ItemPrediction, Predictions
from mcqlab.ml.difficulty.routes import ROUTES, Route
from mcqlab.ml.difficulty.settings import Settings
from mcqlab.ml.difficulty.targets import SCALES, Target, choose_target, labelled, observed_difficulty

__all__ = [
    "ROUTES",
    "SCALES",
    "SHIPPED_CHECKPOINT",
    "Accuracy",
    "ItemPrediction",
    "ModelFacts",
    "Predictions",
    "Route",
    "RouteFacts",
    "Settings",
    "Target",
    "choose_target",
    "labelled",
    "observed_difficulty",
]
