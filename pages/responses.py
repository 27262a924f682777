from functools import partial

import streamlit as st

from mcqlab.ui import administrations, analysis, layout, messages, projects, response_upload, scale, state
from mcqlab.workflows.administrations import list_administrations
from mcqlab.workflows.scale import get_analysed

layout.heading("Responses", "How did the items work with real test takers?")
project = state.current_project()
if project is None or not (titles := list_administrations(project)):
    st.caption("Upload what test takers answered. The key comes from your bank, a row named KEY, or a key file.")
    response_upload.upload_box()
    projects.example_button()
    st.stop()

number = administrations.toolbar(project, titles)
with st.spinner("Analysing the responses"):
    analysed = get_analysed(project, number)
administrations.offer_to_tie(project, analysed.administration)
if analysed.analysis is None:
    messages.problem(analysed.problem)
    st.stop()

analysis.headline(analysed, analysed.analysis)
views = {
    "Items": partial(analysis.item_statistics, project, analysed, analysed.analysis),
    "Whole test": partial(analysis.whole_test, project, analysed, analysed.analysis),
    "Groups (DIF)": partial(analysis.group_differences, analysed.analysis),
    "Scoring": partial(analysis.scoring, project, analysed),
    "Scale": partial(scale.link_to_scale, project, analysed),
}
layout.tabs("responses", views)
analysis.export(project, number)
