"""Uploading responses, choosing among a project's sets of them, and how each is analysed."""

from dataclasses import replace
from functools import partial
from typing import get_args

import streamlit as st

from mcqlab.core.errors import InputError
from mcqlab.core.responses import BLANK_READINGS
from mcqlab.formats.anchors import read_anchors
from mcqlab.formats.responses.labels import AnswerFormat
from mcqlab.formats.tables import csv_bytes
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis
from mcqlab.project import Project, administrations, analysing
from mcqlab.project.items import KEY_TOPICS
from mcqlab.ui import files, layout, messages, state

# A file that could not be read yet stays in the session only, since it may hold names.
_WAITING = "waiting-responses"


def upload_box() -> None:
    label = "Responses: a row per person or a row per answer. Names and e-mail addresses are not kept."
    if upload := files.new_upload(label, "responses"):
        st.session_state[_WAITING] = {"file": upload, "key": None}
    if not (waiting := st.session_state.get(_WAITING)):
        return
    outcome = st.container()
    left, right = st.columns([2, 1])
    with left:
        waiting["key"] = files.new_upload("Key file, with item_id and key", "key") or waiting["key"]
        if waiting["key"]:
            st.text(f"Using the key in {waiting['key'].name}.")
    written = right.selectbox("Answers are written as", get_args(AnswerFormat), None, placeholder="Work it out")
    project = state.project_for(waiting["file"].name)
    # Only another key, format or bank can change the outcome, and a large file takes long to read.
    if waiting.get("tried") != (attempt := (waiting["key"], written, project.revision(*KEY_TOPICS))):
        try:
            with outcome, st.spinner("Reading the responses"):
                administrations.import_responses(project, waiting["file"], waiting["key"], written)
                # A click stops this run at its next use of Streamlit, its session included.
                waiting.clear()
            st.rerun()
        except InputError as error:
            waiting.update(tried=attempt, cause=error.message)
    with outcome:
        messages.problem(waiting["cause"])
    st.button("Discard this file", on_click=waiting.clear)


def toolbar(project: Project, analysis: Analysis) -> None:
    names, number = administrations.list_administrations(project), administrations.chosen_administration(project)
    if number is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = st.selectbox("Administration", list(names), list(names).index(number), names.__getitem__)
        if picked != number:
            administrations.choose_administration(project, picked)
            st.rerun()
        with st.popover("Settings", icon=":material/tune:"):
            _settings(project, number, analysis)
        layout.remove_button(
            f"The responses {names[number]}", partial(administrations.delete_administration, project, number)
        )
    with st.expander("Add another administration", expanded=bool(st.session_state.get(_WAITING))):
        upload_box()


def _settings(project: Project, number: int, analysis: Analysis) -> None:
    saved, people = administrations.analysis_options(project, number), analysis.responses.people
    models, groups, blanks = [None, *irt.MODELS], [None, *analysis.responses.group_columns], list(BLANK_READINGS)
    suggested = f"Suggested for this sample: {irt.MODELS[analysis.suggested_model]}"
    references = [None, *(people[saved.group].cat.categories if saved.group else ())]
    chosen = replace(
        saved,
        model=st.selectbox("Model", models, models.index(saved.model), lambda m: irt.MODELS[m] if m else suggested),
        blanks=st.selectbox("Blanks", blanks, blanks.index(saved.blanks), BLANK_READINGS.__getitem__),
        group=st.selectbox("Groups to compare", groups, groups.index(saved.group), lambda name: name or "None"),
        reference=st.selectbox(
            "Reference group", references, references.index(saved.reference), lambda n: n or "Automatic"
        ),
        priors=st.checkbox("Weak priors, which keep poor items and small samples finite", saved.priors),
    )
    chosen = chosen if chosen.group == saved.group else replace(chosen, reference=None)
    with messages.shown_errors():
        if upload := files.new_upload("Anchors, to put this sample on their scale: item_id, a, b and c", "anchors"):
            chosen = replace(chosen, anchors=csv_bytes(read_anchors(upload)).decode("utf-8-sig"))
        if saved.anchors and st.button("Stop using the anchors"):
            chosen = replace(chosen, anchors=None)
        if chosen != saved:
            with st.spinner("Analysing"):
                analysing.set_analysis_options(project, number, chosen)
            st.rerun()
