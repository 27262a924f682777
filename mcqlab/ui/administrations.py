"""Choosing among a project's administrations, and each one's own settings."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mcqlab.core.administration import Administration
from mcqlab.core.responses import BLANK_READINGS
from mcqlab.formats.anchors import anchors_as_text
from mcqlab.formats.tables import Upload
from mcqlab.measure import irt
from mcqlab.store import Project
from mcqlab.ui import files, layout, messages, response_upload, state
from mcqlab.workflows import administrations, scale


def toolbar(project: Project, titles: dict[int, str]) -> int:
    """It needs no analysis, so an administration that cannot be analysed can still be changed or removed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = state.administration_picker("Administration", titles, max(titles), "responses")
        administration = administrations.get_administration(project, number)
        with st.popover("Settings", icon=":material/tune:", disabled=bool(administration.damage)):
            _settings(project, administration)
        if st.button("Remove", icon=":material/delete:"):
            layout.confirm_removal(
                scale.describe_removal(project, number), partial(scale.remove_administration, project, number)
            )
    with st.expander("Add another administration", expanded=response_upload.is_waiting()):
        response_upload.upload_box()
    return number


def offer_to_tie(project: Project, administration: Administration) -> None:
    """An upload of the bank ties what it can. This is for what is left, as in a project from an earlier mcqlab."""
    number = administration.number
    if all(column.version for column in administration.columns):
        return
    ties, notes = administrations.plan_ties(project, administrations.current_versions(project), number)
    if ties:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Tie to the bank",
                type="primary",
                on_click=messages.on_click(administrations.tie_to_bank, project, number),
            )
            st.text(f"The bank has {len(ties[number]):,} of these items. Tying them to it changes no score.")
    else:
        messages.cautions(notes)


def _settings(project: Project, administration: Administration) -> None:
    """The form belongs to one administration as it stands, so what was refused goes nowhere else."""
    saved, responses = administration.settings, administration.responses
    models, groups, blanks = [None, *irt.MODELS], [None, *responses.group_columns], list(BLANK_READINGS)
    references = [None, *(responses.people[saved.group].cat.categories if saved.group in responses.people else ())]
    key = f"settings-{administration.number}-{hash((saved, responses.name))}"
    with st.form(key, border=False), messages.shown_errors():
        name = st.text_input("Name", responses.name, key=f"{key}-name")
        chosen = replace(
            saved,
            model=layout.choice(
                "Model", models, saved.model, lambda m: irt.MODELS[m] if m else "By the sample's size", key
            ),
            blanks=layout.choice("Blanks", blanks, saved.blanks, BLANK_READINGS.__getitem__, key),
            group=layout.choice("Groups to compare", groups, saved.group, lambda name: name or "None", key),
            reference=layout.choice("Reference group", references, saved.reference, lambda n: n or "Automatic", key),
            priors=st.checkbox(
                "Weak priors, which keep poor items and small samples finite", saved.priors, key=f"{key}-priors"
            ),
        )
        label = "Fixed parameters from elsewhere: item_id, a, b and c. Administrations here are linked without them."
        anchors = st.file_uploader(label, files.TABLE_TYPES, key=f"{key}-anchors")
        keeps_anchors = bool(saved.anchors) and st.checkbox(
            "Use the fixed parameters given earlier", True, key=f"{key}-keep"
        )
        if st.form_submit_button("Apply", type="primary"):
            fixed = (
                anchors_as_text(Upload(anchors.name, anchors.getvalue()))
                if anchors
                else saved.anchors
                if keeps_anchors
                else None
            )
            chosen = replace(chosen, anchors=fixed, reference=chosen.reference if chosen.group == saved.group else None)
            with st.spinner("Analysing"):
                if chosen != saved:
                    administrations.set_settings(project, administration.number, chosen)
                if name != responses.name:
                    administrations.rename_administration(project, administration.number, name)
            st.rerun()
