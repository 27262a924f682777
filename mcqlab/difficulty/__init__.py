"""Difficulty before piloting, by sampled students (Feng, Tran, Sireci and Lan, 2025).

Only records and results are imported here. `predict`, `train` and `backtest` live in modules of
their own, which load torch.
"""

from mcqlab.difficulty.facts import SHIPPED_CHECKPOINT, ModelFacts, RouteFacts, read_facts
from mcqlab.difficulty.metrics import Accuracy
from mcqlab.difficulty.results import ItemPrediction, Predictions
from mcqlab.difficulty.routes import ROUTES, Route
from mcqlab.difficulty.settings import Settings
from mcqlab.difficulty.targets import SCALES, Target, choose_target, labelled, observed_difficulty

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
    "read_facts",
]
