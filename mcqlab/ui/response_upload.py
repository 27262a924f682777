"""Uploading responses."""

from typing import Any, get_args

import streamlit as st

from mcqlab.core.errors import InputError
from mcqlab.formats.responses.coding import NoKeyError
from mcqlab.formats.responses.options import AnswerFormat
from mcqlab.formats.responses.read import OtherKeyError
from mcqlab.ui import files, messages, state
from mcqlab.workflows.banks import get_history
from mcqlab.workflows.scripting import add_responses

# A file that could not be read yet stays in the session only, since it may hold names.
_WAITING = "waiting-responses"


def is_waiting() -> bool:
    return bool(st.session_state.get(_WAITING))


def upload_box() -> None:
    label = "Responses: a row per person or a row per answer. Names and e-mail addresses are not kept."
    if upload := files.new_upload(label, "responses"):
        st.session_state[_WAITING] = {"file": upload, "key": None, "await_keys": False, "own_keys": False}
    if not (waiting := st.session_state.get(_WAITING)):
        return
    outcome = st.container()
    left, right = st.columns([2, 1])
    with left:
        waiting["key"] = files.new_upload("Key file, with item_id and key", "key") or waiting["key"]
        if waiting["key"]:
            st.text(f"Using the key in {waiting['key'].name}.")
    written = right.selectbox("Answers are written as", get_args(AnswerFormat), None, placeholder="Work it out")
    with outcome:
        _try_to_add(waiting, written)
        messages.problem(waiting["cause"])
    with st.container(horizontal=True):
        if waiting["fault"] is OtherKeyError:
            st.button("Score it by its own key", on_click=waiting.update, kwargs={"own_keys": True})
        if waiting["fault"] is NoKeyError:
            st.button("Keep it until its bank comes", on_click=waiting.update, kwargs={"await_keys": True})
        st.button("Discard this file", on_click=waiting.clear)


def _try_to_add(waiting: dict[str, Any], written: AnswerFormat | None) -> None:
    """Only another key, format or bank can change the outcome, and a large file takes long to read."""
    project = state.project_for(waiting["file"].name)
    choices = {name: waiting[name] for name in ("key", "await_keys", "own_keys")}
    if waiting.get("tried") == (attempt := (choices, written, get_history(project).variants)):
        return
    try:
        with st.spinner("Reading the responses"):
            added = add_responses(project, waiting["file"], answer_format=written, **choices)
            # A click stops this run at its next use of Streamlit, its session included.
            waiting.clear()
        state.choose_administration(added.administration.number)
        st.rerun()
    except InputError as error:
        waiting.update(tried=attempt, cause=error.message, fault=type(error))
