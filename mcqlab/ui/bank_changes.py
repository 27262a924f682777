"""What a new upload would change, and the bank's history."""

from dataclasses import fields
from functools import partial

import pandas as pd
import streamlit as st

from mcqlab.core.changes import KINDS, ItemChange
from mcqlab.core.words import note_on
from mcqlab.store import Project
from mcqlab.ui import layout, messages, state
from mcqlab.workflows import banks, uploads
from mcqlab.workflows.uploads import Preview


def confirm_upload(project: Project, preview: Preview) -> None:
    plan, key = preview.plan, f"preview-{project.revision('upload', *preview.revision)}"
    with st.form(key), messages.shown_errors():
        st.subheader("What this upload would change")
        st.text(f"{preview.file.name}: {plan.summary}. No past score changes, and you can undo it.")
        if left_out := preview.receipt.problems:
            lines = [f"Row {problem.row}: {problem.cause}" for problem in left_out[:10]]
            messages.cautions(
                [f"Rows that cannot be read, whose items would not be in the bank: {len(left_out):,}.", *lines]
            )
        changes = pd.DataFrame(map(vars, plan.changes), columns=[field.name for field in fields(ItemChange)])
        is_reworded = changes["can_be_cosmetic"].astype(bool)
        is_kept = (changes["kind"] == "kept") | changes["undoes_rekey"].astype(bool)
        changes["kind"] = changes["kind"].map(KINDS)
        cosmetic = _ticked(
            changes[is_reworded],
            "Cosmetic",
            "New wording starts without statistics, unless you tick it as cosmetic.",
            key,
        )
        if undone := [change.item_id for change in plan.changes if change.undoes_rekey]:
            messages.cautions(
                note_on("The file would undo a rekey. Put the new key in it, or tick these below", undone)
            )
        overwritten = _ticked(
            changes[is_kept],
            "Use the file's",
            "You changed these here. The file replaces that only if you tick them.",
            key,
        )
        if len(others := changes[~is_reworded & ~is_kept]):
            layout.table(
                others,
                {"item_id": layout.text("Item"), "kind": layout.text("Change"), "what": layout.text("What", 600)},
            )
        messages.notes(preview.notes)
        if state.outdated_click("upload", f"{key}-apply"):
            messages.cautions(
                ["The project was changed elsewhere meanwhile. Nothing was applied: read this list again."]
            )
        with st.container(horizontal=True):
            is_applied = st.form_submit_button("Apply these changes", type="primary", key=f"{key}-apply")
            is_discarded = st.form_submit_button("Discard this file")
        if is_applied:
            state.outdated_click("upload", None)
            uploads.apply_preview(project, uploads.revise_preview(project, preview, cosmetic, overwritten))
        if is_discarded:
            uploads.discard_upload(project)
        if is_applied or is_discarded:
            st.rerun()


def history(project: Project) -> None:
    changes = banks.list_changes(project)[::-1]
    layout.table(pd.DataFrame(map(vars, changes)), {"time": layout.text("When"), "summary": layout.text("Change", 800)})
    if (last := banks.last_undoable_change(project)) and st.button(
        f"Undo the last {last.kind}", icon=":material/undo:", key=f"undo-change-{last.number}"
    ):
        with messages.shown_errors():
            lines = banks.describe_undo(project, last)
            layout.confirm("Undo this change?", lines, "Undo it", partial(banks.undo_change, project, last))
    st.caption("A rekey is undone with its decision, on the Review page.")


def _ticked(changes: pd.DataFrame, label: str, explanation: str, key: str) -> set[str]:
    if changes.empty:
        return set()
    st.caption(explanation)
    columns = {
        "is_ticked": st.column_config.CheckboxColumn(label),
        "item_id": layout.text("Item"),
        "what": layout.text("What", 480),
        "words": layout.text("Words", 420),
    }
    shown = changes.assign(is_ticked=False)[list(columns)]
    edited = st.data_editor(
        shown, column_config=columns, disabled=list(columns)[1:], hide_index=True, key=f"{key}-{label}"
    )
    is_all = len(changes) > 5 and st.checkbox(f"{label}, for all {len(changes):,}", key=f"{key}-{label}-all")
    return set(edited["item_id"][edited["is_ticked"] | is_all])
