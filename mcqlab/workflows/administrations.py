"""A project's administrations: adding, tying, renaming and removing them. None replaces or changes another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from mcqlab.core.administration import AdministeredItem, Administration, AnalysisSettings, Tie
from mcqlab.core.errors import InputError
from mcqlab.core.history import BankHistory
from mcqlab.core.matrix import Matrix
from mcqlab.core.responses import Responses
from mcqlab.core.versions import Version
from mcqlab.core.words import checked_name
from mcqlab.formats.responses.ties import SAME_TEST, find_ties
from mcqlab.measure.linking import can_set_scale, usable_parameters
from mcqlab.measure.repeats import repeated_people
from mcqlab.store import Project, administrations, banks, derived
from mcqlab.store.administrations import Header
from mcqlab.store.schema import get_setting, put_setting
from mcqlab.workflows.analyses import CellCache, run_analysis
from mcqlab.workflows.banks import get_history

TOPICS = ("bank", "administrations")
_ANSWERS: CellCache[Responses] = CellCache(lambda responses: responses.choices)


def list_administrations(project: Project) -> dict[int, str]:
    """Titles by number."""
    with project.read() as db:
        return {header.number: f"{header.number}. {header.name}" for header in administrations.list_headers(db)}


@derived(*TOPICS, keep=2)
def get_administrations(project: Project) -> dict[int, Administration]:
    """By number. One whose answers are damaged is there too, so that it can be named and removed."""
    history = get_history(project)
    with project.read() as db:
        saved = [(header, administrations.read_items(db, header.number)) for header in administrations.list_headers(db)]
    return {header.number: _assemble(project, history, header, items) for header, items in saved}


def get_administration(project: Project, number: int) -> Administration:
    if not (found := get_administrations(project).get(number)):
        raise InputError(f"This project has no administration {number}. It may have been removed in another tab.")
    return found


def usual_settings(responses: Responses) -> AnalysisSettings:
    """A column named group is compared unasked, if it holds groups."""
    named = (name for name in responses.group_columns if name.casefold() == "group")
    return AnalysisSettings(group=next((name for name in named if responses.people[name].nunique() > 1), None))


def add_administration(
    project: Project,
    responses: Responses,
    revision: Mapping[str, str],
    settings: AnalysisSettings,
    cut: float | None = None,
) -> int:
    """`responses` were read with the bank as it stood at the `revision`. What cannot be analysed is refused."""
    history, earlier = get_history(project), get_administrations(project)
    # Counting one set twice would halve every variance.
    if twin := next((each for each in earlier.values() if each.digest == responses.digest), None):
        raise InputError(f"These responses are already in the project, as {twin.title}.")
    for each in earlier.values():
        if repeated := repeated_people(responses, each.responses):
            raise InputError(
                f"{repeated:,} of these people are already in the project with much the same answers, in {each.title}. "
                "Remove that first if this file replaces it, or upload only the people that it lacks."
            )
    new = replace(Administration.of(responses, history, settings, _checked_cut(cut)), digest=responses.digest)
    is_keyed = any(item.keys for item in responses.items)
    can_set = is_keyed and can_set_scale(run_analysis(new))
    with project.write("administrations", "scale", seen=revision) as db:
        known, unused = _same_outside_items(new, list(earlier.values())), count(banks.next_uid(db))
        uids = [
            column.uid if column.version else known.get(item_id) or next(unused)
            for item_id, column in zip(responses.item_ids, new.columns, strict=True)
        ]
        number = administrations.add_administration(db, responses, uids, settings, cut)
        ties = {position: tie for position, column in enumerate(new.columns) if (tie := column.source.tie)}
        administrations.add_ties(db, number, ties)
        # Fixed now, so that parameters in a later upload do not take the scale over.
        if not earlier and can_set and get_setting(db, "scale", object) is None:
            put_setting(db, "scale", "imported" if usable_parameters(history.imported_parameters) else number)
    return number


def plan_ties(
    project: Project, bank: Mapping[str, Version], only: int | None = None
) -> tuple[dict[int, Mapping[int, Tie]], tuple[str, ...]]:
    """For each administration, the ties of its items that have no version yet; and what to say of them."""
    planned: dict[int, Mapping[int, Tie]] = {}
    notes: tuple[str, ...] = ()
    for number, administration in get_administrations(project).items():
        columns = administration.columns
        untied = {column.source.uploaded.item_id: n for n, column in enumerate(columns) if not column.version}
        if untied and only in (None, number):
            sat = {column.uid for column in columns if column.version}
            free = {item_id: version for item_id, version in bank.items() if version.uid not in sat}
            ties = find_ties(replace(administration.responses, name=administration.title), untied, free)
            planned |= {number: ties.by_position} if ties.by_position else {}
            notes += ties.notes
    return planned, notes


def current_versions(project: Project) -> dict[str, Version]:
    return {item_id: item.version for item_id, item in get_history(project).current.items()}


def tie_to_bank(project: Project, number: int) -> tuple[str, ...]:
    revision = project.revision(*TOPICS)
    ties, notes = plan_ties(project, current_versions(project), number)
    with project.write("administrations", seen=revision) as db:
        administrations.add_ties(db, number, ties.get(number, {}))
    return notes


def set_settings(project: Project, number: int, settings: AnalysisSettings) -> None:
    """Settings that cannot be analysed are refused."""
    run_analysis(replace(get_administration(project, number), settings=settings))
    with project.write("administrations") as db:
        administrations.set_settings(db, number, settings)


def set_cut(project: Project, number: int, cut: float | None) -> None:
    with project.write("administrations") as db:
        administrations.set_cut(db, number, _checked_cut(cut))


def rename_administration(project: Project, number: int, name: str) -> None:
    with project.write("administrations") as db:
        administrations.set_name(db, number, checked_name(name))


def _checked_cut(cut: float | None) -> float | None:
    if cut is not None and not 0 <= cut <= 1:
        raise InputError("A cut score is a proportion correct, from 0 to 1.")
    return cut


def _assemble(
    project: Project, history: BankHistory, header: Header, items: Sequence[AdministeredItem]
) -> Administration:
    def read_answers() -> Responses:
        with project.read() as db:
            return administrations.read_answers(db, header)

    try:
        saved = _ANSWERS.get((project, header.number, header.digest), read_answers)
    except InputError as error:
        nobody = Responses(
            header.name, (), Matrix(np.zeros((0, 0), np.uint8)), pd.DataFrame({"person_id": []}), False, ""
        )
        return Administration(header.number, nobody, (), header.settings, header.cut, damage=error.message)
    answers, columns = zip(*(item.resolve(history, saved.is_scored) for item in items), strict=True)
    letters = [column.version.content.letters if column.version and not saved.is_scored else () for column in columns]
    responses = replace(saved, name=header.name, items=answers).with_options_first(letters)
    return Administration(header.number, responses, columns, header.settings, header.cut, header.digest)


def _same_outside_items(new: Administration, earlier: Sequence[Administration]) -> dict[str, int]:
    """Without a bank to vouch for them, equal ids are the same items only where the keys agree too."""
    outside = {
        answers.item_id: answers
        for answers, column in zip(new.responses.items, new.columns, strict=True)
        if not column.version
    }
    uids: dict[str, int] = {}
    for other in earlier:
        shared = [
            (answers, column.source)
            for answers, column in zip(other.responses.items, other.columns, strict=True)
            if not column.version and column.source.uploaded.item_id in outside
        ]
        keys = [({answers.keys, own.uploaded.keys}, outside[own.uploaded.item_id].keys) for answers, own in shared]
        agree = [new_keys in old_keys for old_keys, new_keys in keys if new_keys and any(old_keys)]
        if not agree or np.mean(agree) >= SAME_TEST:
            uids = {own.uploaded.item_id: own.uid for _, own in shared} | uids
    return uids
