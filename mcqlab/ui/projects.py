"""The sidebar that switches, creates, renames and deletes projects, and what an empty page offers."""

from functools import partial

import streamlit as st

from mcqlab.core.items import Bank
from mcqlab.store import Project
from mcqlab.ui import files, layout, messages, state
from mcqlab.workflows.administrations import list_administrations
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.example import open_example
from mcqlab.workflows.projects import create_project, delete_project, list_projects, open_project_file, rename_project


def project_chooser() -> None:
    names = list_projects()
    linked = next((project for project in names if project.path.stem == st.query_params.get("project")), None)
    project = state.current_project()
    if project not in names:
        project = linked or next(iter(names), None)
    state.open_project(project)
    if project:
        choices = sorted(names, key=names.__getitem__)
        picked = st.selectbox("Project", choices, choices.index(project), format_func=names.__getitem__)
        if picked != project:
            state.open_project(picked)
            st.rerun()
    with st.container(horizontal=True):
        if st.button("New", icon=":material/add:"):
            _new_project()
        if project and st.button("Rename", icon=":material/edit:"):
            _rename(project, names[project])
        if project and st.button("Delete", icon=":material/delete:"):
            whole = f"The project {names[project]}, with its items, responses, models and decisions"
            layout.confirm_removal([whole], partial(delete_project, project))
        if project:
            files.download("Save a copy", project.path.name, project.to_bytes)
    st.caption("Projects are saved on this machine as you work.")


def require_bank(or_responses: bool = False) -> tuple[Project, Bank]:
    """The open project and its bank; without one, the page says what to do and ends."""
    project = state.current_project()
    if not (project and (len(get_bank(project)) or (or_responses and list_administrations(project)))):
        st.info("This page needs an item bank. Upload yours on the Bank page, or try the example.")
        with st.container(horizontal=True, vertical_alignment="center"):
            example_button()
            st.page_link(state.page_file("bank"), label="Upload a bank", icon=":material/upload:")
        st.stop()
    return project, get_bank(project)


def example_button() -> None:
    if st.button("Open the example", help="40 model-written maths and science items, in a project of their own."):
        state.open_project(open_example())
        st.rerun()


@st.dialog("Rename the project")
def _rename(project: Project, name: str) -> None:
    with st.form("rename-project", border=False), messages.shown_errors():
        wanted = st.text_input("New name", name)
        if st.form_submit_button("Save the name", type="primary"):
            rename_project(project, wanted)
            st.rerun()


@st.dialog("New project")
def _new_project() -> None:
    with st.form("new-project", border=False):
        name = st.text_input("Name")
        if st.form_submit_button("Create", type="primary"):
            with messages.shown_errors():
                state.open_project(create_project(name))
                st.switch_page(state.page_file("bank"))
    if upload := files.new_upload("Or open a project's file", "project-file", ("mcqlab",)):
        with messages.shown_errors():
            state.open_project(open_project_file(upload))
            st.switch_page(state.page_file("bank"))
