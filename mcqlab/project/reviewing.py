"""A project's flags, and its items with every result."""

import pandas as pd

from mcqlab.project.banks import current_bank
from mcqlab.project.database import Project, derived
from mcqlab.project.predicting import PREDICTION_TOPICS, current_predictions
from mcqlab.report.exports import items_with_results
from mcqlab.review import Thresholds, flag


def current_thresholds(project: Project) -> Thresholds:
    return project.setting("thresholds", Thresholds) or Thresholds()


def set_thresholds(project: Project, thresholds: Thresholds) -> None:
    project.set_setting("thresholds", thresholds)


@derived(*PREDICTION_TOPICS, "thresholds")
def current_flags(project: Project) -> pd.DataFrame:
    """Every flag, with the findings that are only information."""
    bank, predictions = current_bank(project), current_predictions(project)
    return flag(bank, predictions, thresholds=current_thresholds(project), information=True)


@derived(*PREDICTION_TOPICS)
def current_results(project: Project) -> pd.DataFrame:
    return items_with_results(current_bank(project), current_predictions(project))
