"""Rebuild the shipped checkpoint: `python -m mcqlab.ml.difficulty.shipped DATA_FOLDER`."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcqlab.core.items import Bank
from mcqlab.formats.banks import read_bank
from mcqlab.ml.difficulty import metrics
from mcqlab.ml.difficulty.checkpoint import Checkpoint
from mcqlab.ml.difficulty.facts import SHIPPED_CHECKPOINT, RouteFacts
from mcqlab.ml.difficulty.prediction import predict
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.settings import Settings
from mcqlab.ml.difficulty.targets import observed_difficulties
from mcqlab.ml.difficulty.training import train

_POPULATION = "U.S. students in grades 4, 8 and 12"
_NOTES = (
    "Training data: NAEP U.S. History and Economics assessments, 1994-2022. U.S. Department of Education, IES, "
    "NCES; public domain. Collected by Säuberli, Frassinelli and Plank (github.com/mainlp/llm-psychometrics).",
    "The intervals are set on 39 physics items answered by 50 people: Fitzpatrick, Heusser and Manning "
    "(github.com/ContextLab/efficient-learning-khan; MIT). Their coverage there is therefore no test of them. "
    "Coverage on NAEP is that of the narrower intervals that NAEP's own errors give.",
    "The rationales and estimates of both banks were written by a frontier LLM that saw no statistics. "
    "The items are public, so it may have met some of them in training.",
    "NAEP figures are from five folds split by item family. Subject and grade are not inputs, since other banks "
    "have other ones. All training text is English.",
)


def build(data: Path) -> Checkpoint:
    naep = replace(read_bank(data / "banks" / "naep_annotated.csv"), name="NAEP history and economics")
    physics = replace(read_bank(data / "banks" / "physics_annotated.csv"), name="introductory physics")
    trained = train(naep, Settings(population=_POPULATION, use_metadata=False))
    routes = {route: _with_transfer(trained, route, physics) for route in trained.facts.routes}
    return replace(trained, facts=replace(trained.facts, routes=routes, shipped=True, notes=_NOTES))


def _with_transfer(trained: Checkpoint, route: Route, other: Bank) -> RouteFacts:
    """Widen a route's interval to its errors on a bank that it was not trained on."""
    known = trained.facts.routes[route]
    by_id = predict(other, replace(trained, facts=replace(trained.facts, routes={route: known}))).by_id
    predictions = [by_id[item.item_id] for item in other]
    observed = observed_difficulties(other, trained.facts.target)
    predicted = np.array([prediction.difficulty for prediction in predictions])
    width = max(known.half_width, metrics.conformal_half_width(predicted - observed, trained.facts.level))
    divergences = metrics.share_divergences(other, [prediction.shares for prediction in predictions])
    transfer = metrics.measure(other.name, observed, predicted, divergences, np.full(len(other), width))
    return replace(known, half_width=width, transfer=transfer)


if __name__ == "__main__":
    build(Path(sys.argv[1])).save(SHIPPED_CHECKPOINT)
