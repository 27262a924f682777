"""The bank's one scale: what sets it, which items anchor each administration, and removing an administration."""

from collections.abc import Collection

import numpy as np

from mcqlab.core.administration import Model, ScaleSource
from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.core.responses import Responses
from mcqlab.core.words import note_on
from mcqlab.measure.irt.calibration import FEWEST_ANSWERS
from mcqlab.measure.linking import AnalysedAdministration, Scale, build_scale, usable_parameters
from mcqlab.measure.linking.observed import best_statistics
from mcqlab.store import Project, administrations, banks, decisions, derived
from mcqlab.store.schema import get_setting, put_setting
from mcqlab.workflows.administrations import TOPICS, get_administration, get_administrations, list_administrations
from mcqlab.workflows.analyses import analyse_as_far_as_possible
from mcqlab.workflows.annotations import ANNOTATED_TOPICS, get_bank
from mcqlab.workflows.banks import get_history

SCALE_TOPICS = (*TOPICS, "scale")
MEASURED_TOPICS = (*ANNOTATED_TOPICS, *SCALE_TOPICS)


@derived(*SCALE_TOPICS, keep=2)
def get_scale(project: Project) -> Scale:
    return _scale_if(project, read_scale_source(project))


def read_scale_source(project: Project) -> ScaleSource | None:
    chosen = project.setting("scale", object)
    return chosen if isinstance(chosen, int) else "imported" if chosen else None


def get_analysed(project: Project, number: int) -> AnalysedAdministration:
    get_administration(project, number)
    return get_scale(project).administrations[number]


@derived(*MEASURED_TOPICS)
def get_measured_bank(project: Project) -> Bank:
    """The bank with the best statistics of each item, from its file or from its administrations."""
    bank = get_bank(project)
    return Bank(bank.items, bank.name, best_statistics(get_history(project), get_scale(project)))


def list_scale_sources(project: Project) -> dict[ScaleSource, str]:
    """All that could set the scale, with their titles."""
    sources: dict[ScaleSource, str] = {}
    if usable_parameters(get_history(project).imported_parameters):
        sources["imported"] = "The parameters in the bank's file"
    every = get_scale(project).administrations.items()
    return sources | {number: each.administration.title for number, each in every if each.calibration}


def describe_scale_change(project: Project, source: ScaleSource) -> list[str]:
    return [
        f"{list_scale_sources(project).get(source, 'This')} will set the scale.",
        *_say_kept_apart(project, _scale_if(project, source)),
        "Every difficulty and ability moves; no score does. Fit any model of your own again afterwards.",
    ]


def set_scale_source(project: Project, source: ScaleSource) -> None:
    if source not in list_scale_sources(project):
        raise InputError("This cannot set the scale, since it has no calibration.")
    project.set_setting("scale", source)


def model_of_scale(project: Project, responses: Responses) -> Model | None:
    """A 3PL, if the scale has one for most of the common items and there are answers enough to fit it."""
    if np.median(responses.choices.count(None, axis=0)) < FEWEST_ANSWERS["3pl"]:
        return None
    variants = get_history(project).variants
    common = get_scale(project).parameters({name: variants[name] for name in responses.item_ids if name in variants})
    return "3pl" if (common["c"] > 0).mean() > 0.5 else None


def choose_anchors(project: Project, number: int, anchors: Collection[str] | None) -> None:
    """Of the administration's common items, these and no others are its anchors. None leaves that to the link."""
    analysed = get_analysed(project, number)
    common = set(analysed.link.common["item_id"]) if analysed.link else set()
    choices = [
        (position, item_id in anchors if anchors is not None and item_id in common else None)
        for item_id, position in analysed.administration.positions.items()
    ]
    with project.write("administrations") as db:
        administrations.set_anchors(db, number, choices)


def describe_removal(project: Project, number: int) -> list[str]:
    """All that goes, or moves, with the administration."""
    scale, removed = get_scale(project), get_administration(project, number)
    with project.read() as db:
        lost, every = set(decisions.only_about(db, number)), decisions.read_decisions(db)
    ids = {
        uid: item_id
        for item_id, column in zip(removed.positions, removed.columns, strict=True)
        for uid in (column.uid, column.source.uid)
    }
    gone = [f"{ids.get(uid, '')}, {made.summary}" for uid, own in every.items() for made in own if made.number in lost]
    lines = [f"The administration {removed.title}, with its answers."]
    lines += [f"Decisions that concern only it go too: {len(gone):,}.", *gone[:10]] if gone else []
    others = [each for other, each in scale.administrations.items() if other != number and each.is_on_scale]
    if scale.source == number and len(scale.administrations) > 1:
        lines.append("It sets the bank's scale. Another will, so every difficulty and ability moves. No score changes.")
    elif scale.administrations[number].is_on_scale and others:
        lines.append(
            "The bank's difficulties, and links made through its items, are worked out without it. No score changes."
        )
    return [*lines, *_say_kept_apart(project, _scale_if(project, read_scale_source(project), without=number))]


def remove_administration(project: Project, number: int) -> None:
    if number not in list_administrations(project):
        return
    with project.write("bank", "administrations", "decisions", "scale") as db:
        decisions.move_to_tied_items(db, number)
        decisions.delete_decisions(db, decisions.only_about(db, number))
        administrations.delete_administration(db, number)
        banks.delete_unused_versions(db)
        if get_setting(db, "scale", object) == number:
            put_setting(db, "scale", None)


def _scale_if(project: Project, source: ScaleSource | None, without: int | None = None) -> Scale:
    kept = (each for number, each in get_administrations(project).items() if number != without)
    return build_scale(list(map(analyse_as_far_as_possible, kept)), get_history(project).imported_parameters, source)


def _say_kept_apart(project: Project, later: Scale) -> tuple[str, ...]:
    return note_on("These would have no link, and leave the scale", later.keeps_apart(get_scale(project)), 20)
