"""Deciding on an item, with what that would do to each administration that it touches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from mcqlab.core.decisions import ACTIONS, SCORINGS, Action, Decision
from mcqlab.core.errors import InputError
from mcqlab.measure.classical.rescoring import Effect
from mcqlab.store import Project
from mcqlab.ui import layout, messages, state
from mcqlab.workflows import decisions
from mcqlab.workflows.administrations import TOPICS, get_administration, list_administrations
from mcqlab.workflows.decisions import Proposal, Reach

_MEANINGS: dict[Action, str] = {
    "retire": "It leaves pilot plans. Past scores stay as they are.",
    "credit": "Everyone who was shown it gets the point.",
    "drop": "It counts in no score, and is not calibrated.",
    "pretest": "It is calibrated, and counts in no score.",
    "score": "It counts by its key.",
}


def decision_panel(project: Project, item_id: str, present: int | None) -> None:
    """`present` is the administration that is being looked at, if the item has one."""
    with st.container(border=True), messages.shown_errors():
        reach = decisions.find_reach(project, item_id, present)
        # The key changes with the options, so that a choice never carries over to other ones.
        key = f"{state.fresh_key('decision')}-{item_id}-{present}-{hash(tuple(reach.options.items()))}"
        action = st.pills(
            "Decision", _actions(project, item_id, present, reach), format_func=ACTIONS.__getitem__, key=key
        )
        if action:
            _propose(project, Proposal(item_id, action, present=present), reach, f"{key}-{action}")
        _history(project, item_id, decisions.get_decisions(project).get(item_id, ()))


def _actions(project: Project, item_id: str, present: int | None, reach: Reach) -> list[Action]:
    answers = get_administration(project, present).item(item_id)[0] if present else None
    can_rekey = bool(reach.options) and bool(reach.rekeyable or reach.reaches_bank)
    rescorings = [
        action for action, scoring in SCORINGS.items() if answers and answers.keys and scoring != answers.scoring
    ]
    return [*(action for action in ACTIONS if action not in SCORINGS and (can_rekey or action != "rekey")), *rescorings]


def _propose(project: Project, proposal: Proposal, reach: Reach, key: str) -> None:
    if meaning := _MEANINGS.get(proposal.action):
        st.caption(meaning)
    if proposal.action == "rekey":
        labels = {label: f"{label}  {text[:60]}" for label, text in reach.options.items()}
        keys = st.multiselect(
            "Accept as right",
            list(labels),
            format_func=labels.__getitem__,
            key=f"{key}-keys",
            placeholder="One option, or several",
        )
        proposal = _where(project, replace(proposal, keys=tuple(keys)), reach.rekeyable, reach.reaches_bank, key)
    elif proposal.action in SCORINGS:
        proposal = _where(project, proposal, reach.administrations, False, key)
    try:
        effects = decisions.preview_decision(project, proposal)
    except InputError as error:
        st.text(error.message)
        return
    _effects(effects)
    note = st.text_input("Note", key=f"{key}-note")
    button = f"{key}-save-{project.revision(*TOPICS)}"
    if state.outdated_click("decision", button):
        messages.cautions(["The project was changed elsewhere meanwhile. Nothing was saved: read the effect again."])
    if st.button("Save the decision", type="primary", key=button):
        state.outdated_click("decision", None)
        decisions.decide(project, replace(proposal, note=note))
        state.reset("decision")
        state.choose_item(proposal.item_id)
        if proposal.present:
            state.choose_administration(proposal.present, proposal.item_id)
        st.rerun()


def _where(project: Project, proposal: Proposal, possible: Sequence[int], reaches_bank: bool, key: str) -> Proposal:
    titles, chosen = list_administrations(project), []
    if possible:
        default = [number for number in possible if number == proposal.present]
        chosen = st.multiselect(
            "Rescore", possible, default, titles.__getitem__, key=f"{key}-where", placeholder="No past administration"
        )
    label = "And future administrations: the bank gets a version with this key"
    future = reaches_bank and (not possible or st.checkbox(label, True, key=f"{key}-future"))
    if untouched := [titles[number] for number in possible if number not in chosen]:
        st.text(f"Left as they are: {', '.join(untouched)}.")
    return replace(proposal, administrations=tuple(chosen), future=future)


def _effects(effects: Mapping[str, Effect]) -> None:
    for title, effect in effects.items():
        crossing = (
            "No cut score is set."
            if effect.now_pass is None
            else f"{effect.now_pass:,} would rise to the cut score, and {effect.now_fail:,} would fall below it."
        )
        figures = {"p": effect.p_value, "item-rest r": effect.item_rest, "alpha": effect.alpha}
        moves = [
            f"{name} {' → '.join('none' if pd.isna(x) else f'{x:.2f}' for x in pair)}" for name, pair in figures.items()
        ]
        st.text(
            f"{title}: {effect.scores_changed:,} of {effect.people:,} scores change. {crossing}\n{' · '.join(moves)}"
        )


def _history(project: Project, item_id: str, made: Sequence[Decision]) -> None:
    for decision in made:
        st.text(decision.summary)
    if made and st.button("Undo", icon=":material/undo:", key=f"undo-{made[-1].number}"):
        undo = partial(decisions.undo_decision, project, item_id, made[-1])
        layout.confirm("Undo this decision?", decisions.describe_undo(project, item_id, made[-1]), "Undo it", undo)
