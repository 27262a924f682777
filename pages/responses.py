"""How did the items work with real test takers?"""

import streamlit as st

from mcqlab.project.administrations import current_analysis
from mcqlab.project.banks import own_bank
from mcqlab.ui import analysis, projects, response_upload, state

st.header("Responses")
project = state.current_project()
with st.spinner("Analysing the responses"):
    current = current_analysis(project) if project else None

if project is None or current is None:
    st.caption("Upload what test takers answered. The key comes from your bank, a row named KEY, or a key file.")
    response_upload.upload_box()
    projects.example_button()
    st.stop()

response_upload.toolbar(project, current)
analysis.headline(current)
of_items, of_test, of_groups = st.tabs(["Items", "Whole test", "Groups (DIF)"], key="responses-tab", on_change="rerun")
if of_items.open:
    with of_items:
        analysis.item_statistics(project, own_bank(project), current)
if of_test.open:
    with of_test:
        analysis.whole_test(project, current)
if of_groups.open:
    with of_groups:
        analysis.group_differences(current)
analysis.export(project, current)
