"""Annotations kept in a project, apart from the uploaded items, so that a new upload loses none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from mcqlab import llm
from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank, Item, digest
from mcqlab.core.progress import Progress
from mcqlab.core.records import from_json, to_json
from mcqlab.formats.tables import Upload, clean_text
from mcqlab.llm import by_hand
from mcqlab.llm.plan import STAMP, cleared, filled
from mcqlab.llm.replies import checked_shares
from mcqlab.llm.run import BATCH_SIZE
from mcqlab.store import Project, derived, results
from mcqlab.workflows.banks import get_history

ANNOTATED_TOPICS = ("bank", "annotations", "annotation_setup")
EDITED = "edited by the user"
Way = Literal["server", "local", "chat"]


@dataclass(frozen=True)
class Setup:
    """Everything about asking but the key, which is never saved."""

    population: str = ""
    way: Way = "server"
    model: str = ""
    endpoint: llm.Endpoint | None = None
    batch_size: int = BATCH_SIZE
    overwrite: bool = False


def get_setup(project: Project) -> Setup:
    return project.setting("annotation_setup", Setup) or Setup()


def save_setup(project: Project, setup: Setup) -> None:
    project.set_setting("annotation_setup", setup)


@derived(*ANNOTATED_TOPICS)
def get_bank(project: Project) -> Bank:
    """The bank's current versions, annotated: by the chosen model, else by the latest; and above all by the user."""
    bank, setup = get_history(project).bank, get_setup(project)
    if not (saved := [from_json(llm.Annotation, data) for data in results.read_annotations(project, setup.model)]):
        return bank
    by_request = {annotation.request: annotation for annotation in saved}
    bank = llm.apply_annotations(bank, setup.population, None, by_request, setup.overwrite)
    if not any(annotation.model == EDITED for annotation in saved):
        return bank
    items = (_edited(item, edit) if (edit := by_request.get(_edit_id(item))) else item for item in bank)
    return bank.with_items(items)


@derived(*ANNOTATED_TOPICS)
def get_annotation_plan(project: Project) -> llm.Plan:
    bank, setup = get_history(project).bank, get_setup(project)
    answered = results.answered_requests(project, setup.model)
    return llm.plan_requests(bank, setup.population, setup.model, answered, setup.batch_size, setup.overwrite)


def run_annotation(project: Project, setup: Setup, plan: llm.Plan, key: str, progress: Progress) -> str:
    """Runs the plan and the setup that the user was shown, whatever another tab has changed since."""
    progress(0, "Connecting")
    backend: llm.Backend
    if setup.way == "server" and setup.endpoint:
        from mcqlab.llm.server import Server

        backend = Server(setup.endpoint, key)
    else:
        from mcqlab.llm.local import LocalModel

        backend = LocalModel(setup.model)
    return llm.run_plan(plan, backend, lambda outcomes: _save(project, outcomes), progress)


def import_replies(project: Project, file: Upload) -> str:
    setup = get_setup(project)
    outcomes = by_hand.read_replies(file, get_bank(project), setup.population, setup.model)
    _save(project, outcomes)
    usable = sum(isinstance(outcome, llm.Annotation) for outcome in outcomes)
    return f"{file.name}: {usable:,} of the {len(outcomes):,} items in it were usable."


def edit_annotation(project: Project, item: Item, rationales: Sequence[str], estimates: Sequence[float | None]) -> None:
    try:
        shares = checked_shares(list(estimates)) if any(estimate is not None for estimate in estimates) else ()
    except ValueError as error:
        raise InputError(str(error)) from error
    _save(project, [llm.Annotation(_edit_id(item), EDITED, tuple(map(clean_text, rationales)), shares)])


def discard_edit(project: Project, item: Item) -> None:
    results.delete_annotation(project, _edit_id(item))


@derived(*ANNOTATED_TOPICS)
def get_annotation_table(project: Project) -> pd.DataFrame:
    """A row per item, those with an error first."""
    bank, setup = get_bank(project), get_setup(project)
    errors, population = results.failed_requests(project, setup.model), setup.population
    table = pd.DataFrame(
        {
            "item_id": item.item_id,
            "stem": item.stem,
            "estimate": sum(key.estimate or 0.0 for key in item.keys) if item.has_estimates else None,
            "source": item.annotated_by or ("your file" if item.has_estimates else ""),
            "error": errors.get(llm.request_id(item, population), "") if errors else "",
        }
        for item in bank
    )
    return table.sort_values("error", key=lambda error: error == "", kind="stable")


def _edit_id(item: Item) -> str:
    """An edit holds whatever the key is, and whoever the test takers are said to be."""
    return digest([item.prompt, [option.text for option in item.options]])


def _edited(item: Item, edit: llm.Annotation) -> Item:
    """Without a stamp, so that no later run takes the user's words for a stale reply."""
    return replace(
        filled(cleared(item), edit), extra={name: value for name, value in item.extra.items() if name != STAMP}
    )


def _save(project: Project, outcomes: Sequence[llm.Outcome]) -> None:
    answers = [(each.request, each.model, to_json(each)) for each in outcomes if isinstance(each, llm.Annotation)]
    failures = [(each.request, each.model, each.cause) for each in outcomes if isinstance(each, llm.Failure)]
    results.save_annotations(project, answers, failures)
