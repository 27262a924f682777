from functools import partial

import streamlit as st

from mcqlab.project.analysing import current_analysis
from mcqlab.ui import analysis, layout, projects, response_upload, state

layout.heading("Responses", "How did the items work with real test takers?")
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
views = {
    "Items": partial(analysis.item_statistics, project, current),
    "Whole test": partial(analysis.whole_test, project, current),
    "Groups (DIF)": partial(analysis.group_differences, current),
}
layout.tabs("responses", views)
analysis.export(project, current)
