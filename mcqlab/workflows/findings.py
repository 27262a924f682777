"""Everything that is known of a project's items, for the pages and the exports."""

from dataclasses import replace

from mcqlab.measure.blending import Difficulties, combine_difficulties
from mcqlab.report import Findings
from mcqlab.review import Thresholds
from mcqlab.store import Project, derived
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.banks import get_history
from mcqlab.workflows.decisions import get_decisions
from mcqlab.workflows.gather import current_variants, gather_findings
from mcqlab.workflows.levels import get_levels
from mcqlab.workflows.predictions import PREDICTION_TOPICS, get_predictions
from mcqlab.workflows.scale import get_scale


def get_thresholds(project: Project) -> Thresholds:
    return project.setting("thresholds", Thresholds) or Thresholds()


def set_thresholds(project: Project, thresholds: Thresholds) -> None:
    project.set_setting("thresholds", thresholds)


@derived(*PREDICTION_TOPICS, "thresholds", "decisions", "levels", "name")
def get_findings(project: Project) -> Findings:
    return replace(_flagged(project), title=project.name, decisions=get_decisions(project), levels=get_levels(project))


def get_scaled_difficulties(project: Project) -> Difficulties | None:
    """Always on the bank's scale, even where the model in use predicts on that of -logit p."""
    difficulties, scale = get_findings(project).difficulties, get_scale(project)
    if difficulties is None or difficulties.target == "b":
        return difficulties
    return combine_difficulties(current_variants(get_history(project), scale), scale, None, {})


@derived(*PREDICTION_TOPICS, "thresholds")
def _flagged(project: Project) -> Findings:
    results = (get_bank(project), get_history(project), get_scale(project), get_predictions(project))
    return gather_findings("", *results, get_thresholds(project))
