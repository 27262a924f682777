import streamlit as st

from mcqlab.project.banks import bank_table, own_bank
from mcqlab.project.example import is_example
from mcqlab.ui import bank_upload, items, layout, state

layout.heading("Bank", "Were my items read rightly?")
st.caption("Upload your items to predict their difficulty and find the ones to review. The file stays on this machine.")
bank_upload.upload_box()

if project := state.current_project():
    bank_upload.finish_upload(project)
    bank = own_bank(project)
    if is_example(project):
        st.info(
            "The example's items and estimates are model-written, with flaws planted. "
            "Its responses are simulated from those estimates."
        )
    bank_upload.receipt(project, bank)
    bank_upload.reading_editor(project)
    if len(bank):
        st.page_link(state.page_file("difficulty"), label="Next: predict difficulty", icon=":material/arrow_forward:")
        st.dataframe(items.search(bank_table(project), "bank"), hide_index=True, placeholder="")
