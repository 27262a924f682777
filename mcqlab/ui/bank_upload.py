"""Uploading a bank, its receipt, and correcting how it was read."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
import streamlit as st

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.examples.bank import template
from mcqlab.formats.banks import COLUMNS, KEY_FORMATS, AmbiguousDifficultyError, AmbiguousKeysError, recognise_columns
from mcqlab.formats.tables import Table
from mcqlab.store import Project
from mcqlab.ui import bank_changes, files, items, layout, messages, projects, state
from mcqlab.workflows import uploads
from mcqlab.workflows.banks import Corrections, get_receipt
from mcqlab.workflows.levels import get_bank_table

_PASS_THROUGH = "(pass through)"
_AUTOMATIC = "Work it out"


def upload_box() -> None:
    upload = files.new_upload("Item bank: a row per item, with a stem, 2 to 10 options and a key", "bank")
    with st.container(horizontal=True):
        projects.example_button()
        files.table_downloads("Template", "bank-template", lambda: {"items": template()})
    if upload:
        with messages.shown_errors(), st.spinner("Reading the bank"):
            uploads.keep_upload(state.project_for(upload.name, spare_example=True), upload)
            st.rerun()


def finish_upload(project: Project) -> None:
    """Apply a first upload, show what a later one would change, or ask what stops it from being read."""
    if not uploads.is_pending(project):
        return
    reading = uploads.get_corrections(project)
    try:
        with st.spinner("Reading the bank"):
            if (preview := uploads.preview_upload(project)).is_first:
                uploads.apply_preview(project, preview)
    except InputError as error:
        messages.problem(error.message)
        with st.container(horizontal=True):
            for label, answer in _answers(error, reading).items():
                st.button(label, type="primary", on_click=messages.on_click(uploads.correct_upload, project, answer))
            st.button("Discard this file", on_click=messages.on_click(uploads.discard_upload, project))
    else:
        if not preview.is_first:
            bank_changes.confirm_upload(project, preview)


def bank_table(project: Project) -> None:
    st.dataframe(items.search(get_bank_table(project), "bank"), hide_index=True, placeholder="")


def receipt(project: Project, bank: Bank) -> None:
    saved = get_receipt(project)
    if not saved or uploads.is_pending(project):
        return
    st.subheader("What was read")
    st.text(f"{saved.name} ({saved.read_as}). Each key was read as {KEY_FORMATS[saved.key_format]}.")
    counts = {
        "Items read": len(bank),
        "Rows left out": len(saved.problems),
        "With statistics": sum(map(bank.is_piloted, bank)),
        "With estimates": sum(item.has_estimates for item in bank),
    }
    layout.metrics({label: f"{count:,}" for label, count in counts.items()})
    if saved.problems:
        st.warning("These rows are not in the bank. Mend them in your file and upload it again.")
        st.dataframe(pd.DataFrame({"Row": each.row, "Why": each.cause} for each in saved.problems), hide_index=True)
    messages.notes(saved.notes)


def corrections_editor(project: Project) -> None:
    if not uploads.has_upload(project):
        return
    pending, reading, saved = uploads.is_pending(project), uploads.get_corrections(project), get_receipt(project)
    try:
        table = uploads.get_uploaded_table(project)
    except InputError:
        table = None
    guessed = recognise_columns(list(table.frame)) | reading.columns if table else {}
    mapping = saved.columns if saved and not pending else guessed
    form_key = f"reading-{project.revision('upload')}"
    with st.expander("How the columns were understood", expanded=pending), st.form(form_key, border=False):
        corrections = _column_editor(table, mapping, form_key) if table else {}
        left, middle, right = st.columns(3)
        formats = [None, *KEY_FORMATS]
        key_format = left.selectbox(
            "The key column holds",
            formats,
            formats.index(reading.key_format),
            lambda f: KEY_FORMATS[f] if f else _AUTOMATIC,
        )
        encoding = middle.text_input(
            "Encoding, if letters look wrong", reading.encoding or "", placeholder="such as cp1251"
        )
        sheets = [None, *(table.sheets if table else ())]
        sheet = right.selectbox(
            "Sheet", sheets, sheets.index(reading.sheet) if reading.sheet in sheets else 0, lambda s: s or _AUTOMATIC
        )
        if st.form_submit_button("Read it this way", type="primary"):
            same_table = (sheet, encoding.strip() or None) == (reading.sheet, reading.encoding)
            columns = reading.columns | corrections if same_table else {}
            uploads.correct_upload(project, Corrections(columns, key_format, encoding.strip() or None, sheet))
            st.rerun()


def _column_editor(table: Table, mapping: Mapping[str, str], key: str) -> dict[str, str]:
    """The headers whose meaning the user changed."""
    shown = pd.DataFrame(
        {
            "Your column": list(table.frame),
            "Read as": [mapping.get(header) or _PASS_THROUGH for header in table.frame],
            "First value": [next((cell for cell in table.frame[header] if cell), "") for header in table.frame],
        }
    )
    edited = st.data_editor(
        shown,
        column_config={"Read as": st.column_config.SelectboxColumn(options=[_PASS_THROUGH, *COLUMNS], required=True)},
        disabled=["Your column", "First value"],
        hide_index=True,
        key=f"{key}-columns",
    )
    changed = edited[edited["Read as"] != shown["Read as"]]
    return dict(zip(changed["Your column"], changed["Read as"].replace(_PASS_THROUGH, ""), strict=True))


def _answers(error: InputError, reading: Corrections) -> dict[str, Corrections]:
    if isinstance(error, AmbiguousKeysError):
        return {f"Keys are {KEY_FORMATS[name]}": replace(reading, key_format=name) for name in error.candidates}
    if isinstance(error, AmbiguousDifficultyError):
        meanings = {"It is the proportion correct": "p_value", "It is an IRT difficulty": "difficulty"}
        return {label: replace(reading, columns=reading.columns | {error.header: to}) for label, to in meanings.items()}
    return {}
