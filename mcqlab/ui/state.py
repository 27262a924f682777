"""What follows the user from page to page: the open project, the chosen item and the chosen administration.

All of it lives in the tab, and none of it changes a result.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st

from mcqlab.core.resources import resource
from mcqlab.store import Project
from mcqlab.workflows.example import is_example
from mcqlab.workflows.projects import create_project


def page_file(name: str) -> Path:
    return resource("pages") / f"{name}.py"


def current_project() -> Project | None:
    project: Project | None = st.session_state.get("project")
    return project


def open_project(project: Project | None) -> None:
    if project != current_project() and current_project() is not None:
        # Widgets must not carry one project's choices into another.
        st.session_state.clear()
        st.query_params.clear()
    st.session_state["project"] = project
    if project and st.query_params.get("project") != project.path.stem:
        st.query_params["project"] = project.path.stem


def project_for(file_name: str, spare_example: bool = False) -> Project:
    """The open project, or a new one named after the first file that is uploaded."""
    project = current_project()
    if project is None or (spare_example and is_example(project)):
        project = create_project(Path(file_name).stem or "Project")
    open_project(project)
    return project


def chosen_item(among: Sequence[str]) -> str:
    wanted = st.session_state.get("item", st.query_params.get("item"))
    return str(wanted) if wanted in among else among[0]


def choose_item(item_id: str) -> None:
    st.session_state["item"] = item_id
    st.query_params["item"] = item_id


def choose_administration(number: int, for_item: str | None = None) -> None:
    """`for_item` says that it was chosen while looking at that item."""
    st.session_state["administration"] = number
    st.session_state["administration-for"] = for_item


def administration_picker(
    label: str, titles: Mapping[int, str], usual: int, name: str, for_item: str | None = None
) -> int:
    """The chosen one; or the `usual` one if that is not among them, or was not chosen for this item."""
    key, chosen = f"{name}-administration", st.session_state.get("administration")
    is_meant = for_item in (None, st.session_state.get("administration-for"))
    st.session_state[key] = chosen if chosen in titles and is_meant else usual
    return st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: choose_administration(st.session_state[key], for_item),
    )


def outdated_click(name: str, button: str | None) -> str | None:
    """The key of a button that was clicked after another tab had changed what it stood for, and so its key.

    Call this each time `button` is drawn, and with None before acting on it, so that a double click is not mistaken.
    """
    last, st.session_state[f"last-{name}"] = st.session_state.get(f"last-{name}"), button
    return last if last and last != button and st.session_state.get(last) else None


def fresh_key(name: str) -> str:
    """A widget key that `reset` changes, which is how an uploader or a form is emptied."""
    return f"{name}-{st.session_state.get(f'{name}-resets', 0)}"


def reset(name: str) -> None:
    st.session_state[f"{name}-resets"] = st.session_state.get(f"{name}-resets", 0) + 1


def remember_notes(name: str, notes: Sequence[str]) -> None:
    """Keep messages for the run that follows a rerun."""
    st.session_state[f"{name}-notes"] = list(notes)


def recall_notes(name: str) -> list[str]:
    return list(st.session_state.pop(f"{name}-notes", []))
