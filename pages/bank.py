from functools import partial

import streamlit as st

from mcqlab.ui import bank_changes, bank_upload, item_editor, layout, state
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.example import is_example

layout.heading("Bank", "Were my items read rightly?")
st.caption("Upload your items to predict their difficulty and find the ones to review. The file stays on this machine.")
bank_upload.upload_box()

if project := state.current_project():
    bank_upload.finish_upload(project)
    bank = get_bank(project)
    if is_example(project):
        st.info(
            "The example's items and estimates are model-written, with flaws planted. "
            "Its responses are simulated from those estimates."
        )
    bank_upload.receipt(project, bank)
    bank_upload.corrections_editor(project)
    if len(bank):
        st.page_link(state.page_file("difficulty"), label="Next: predict difficulty", icon=":material/arrow_forward:")
        views = {
            "Items": partial(bank_upload.bank_table, project),
            "Edit an item": partial(item_editor.edit_an_item, project, bank),
            "History": partial(bank_changes.history, project),
        }
        layout.tabs("bank", views)
