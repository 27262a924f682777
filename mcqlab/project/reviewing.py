"""Everything that is known of a project's items, and deciding on them."""

from collections.abc import Collection, Sequence
from datetime import datetime

import pandas as pd

from mcqlab.core.decisions import Action, Decision
from mcqlab.core.errors import InputError
from mcqlab.measure.blending import Estimates, estimate_difficulties
from mcqlab.measure.classical.cut import RekeyEffect, preview_rekey
from mcqlab.project import administrations, decisions
from mcqlab.project.analysing import all_responses, current_analysis
from mcqlab.project.banks import current_bank, own_bank
from mcqlab.project.database import Project, derived
from mcqlab.project.items import keyed_items
from mcqlab.project.levelling import current_levels
from mcqlab.project.predicting import PREDICTION_TOPICS, current_predictions
from mcqlab.report import Findings
from mcqlab.review import Thresholds, flag

DEFAULT_CUT = 0.6
REKEY_RULE = "Choose a key other than the present one, and leave at least one distractor."


def current_thresholds(project: Project) -> Thresholds:
    return project.setting("thresholds", Thresholds) or Thresholds()


def set_thresholds(project: Project, thresholds: Thresholds) -> None:
    project.set_setting("thresholds", thresholds)


def cut_score(project: Project) -> float:
    """As a proportion correct."""
    return project.setting("cut", float) or DEFAULT_CUT


def set_cut_score(project: Project, cut: float) -> None:
    project.set_setting("cut", cut)


@derived(*PREDICTION_TOPICS)
def current_estimates(project: Project) -> Estimates | str:
    """The estimates, or why there are none."""
    responses, predictions = all_responses(project), current_predictions(project)
    if not len(own_bank(project)) or not (responses or (predictions and predictions.fitted_to_bank)):
        return "This needs a bank with responses, or with a model fitted to it on the Models page."
    try:
        return estimate_difficulties(current_bank(project), own_bank(project), responses, predictions)
    except InputError as error:
        return error.message


@derived(*PREDICTION_TOPICS, "thresholds", "decisions", "cut", "levels")
def current_findings(project: Project) -> Findings:
    decided = decisions.by_subject(project)
    return Findings(
        title=project.name,
        bank=own_bank(project),
        flags=_flags(project),
        thresholds=current_thresholds(project),
        predictions=current_predictions(project),
        analysis=current_analysis(project),
        estimates=_estimates(project),
        decisions={item_id: decided[subject] for item_id, subject in _subjects(project).items() if subject in decided},
        cut=cut_score(project),
        levels=current_levels(project),
    )


def decide(project: Project, item_id: str, action: Action, note: str = "", new_keys: Sequence[str] = ()) -> None:
    subject = _subject(project, item_id)
    options, keys = rekey_choices(project, item_id)
    time = datetime.now().strftime("%Y-%m-%d %H:%M")
    if action != "rekey":
        decisions.record(project, subject, Decision(action, note.strip(), time))
        return
    if not is_rekey(new_keys, options, keys):
        raise InputError(REKEY_RULE)
    decisions.record(project, subject, Decision(action, note.strip(), time, keys, tuple(sorted(new_keys)), options))


def undo_decision(project: Project, item_id: str, seen: Decision) -> None:
    decisions.undo(project, _subject(project, item_id), seen)


def is_rekey(new_keys: Collection[str], options: Collection[str], keys: Collection[str]) -> bool:
    return bool(new_keys) and set(new_keys) != set(keys) and set(new_keys) < set(options)


def rekey_choices(project: Project, item_id: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """The options' texts by label, and the present keys. There are none where only right and wrong are known."""
    analysis = current_analysis(project)
    answers = next((item for item in analysis.responses.items if item.item_id == item_id), None) if analysis else None
    if analysis and answers and analysis.responses.is_scored:
        return {}, ()
    if item := own_bank(project).by_id.get(item_id):
        return item.option_texts, item.key_letters
    return (dict.fromkeys(answers.options, ""), answers.keys) if answers else ({}, ())


def rekey_effect(project: Project, item_id: str, keys: Sequence[str]) -> RekeyEffect | None:
    analysis = current_analysis(project)
    if analysis is None or item_id not in analysis.responses.item_ids:
        return None
    return preview_rekey(analysis.responses, item_id, keys, cut_score(project))


def _estimates(project: Project) -> Estimates | None:
    estimates = current_estimates(project)
    return estimates if isinstance(estimates, Estimates) else None


@derived(*PREDICTION_TOPICS, "thresholds")
def _flags(project: Project) -> pd.DataFrame:
    return flag(
        own_bank(project),
        current_predictions(project),
        current_analysis(project),
        estimates=_estimates(project),
        thresholds=current_thresholds(project),
        information=True,
    )


def _subject(project: Project, item_id: str) -> str:
    if (subject := _subjects(project).get(item_id)) is None:
        raise InputError(f"{item_id} is no longer in this project.")
    return subject


def _subjects(project: Project) -> dict[str, str]:
    number = administrations.chosen_administration(project)
    of_responses = {} if number is None else administrations.administration(project, number).subjects
    return {**of_responses, **{item.item_id: str(uid) for uid, item in keyed_items(project).items()}}
