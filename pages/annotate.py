import streamlit as st

from mcqlab.ui import annotate, files, layout, projects
from mcqlab.workflows.levels import get_bank_table

layout.heading("Annotate", "What would test takers choose, and why?")
project, bank = projects.require_bank()
st.caption(
    "An LLM explains each option and estimates the share choosing it. Those estimates are what makes predictions "
    "accurate. A panel's judgements or an LMS's feedback fit the same `estimate_*` and `rationale_*` columns."
)
if setup := annotate.setup_form(project):
    annotate.sending(project, setup)
annotate.annotated_items(project, bank)
with st.container(horizontal=True):
    files.table_downloads("Annotated bank", "annotated-bank", lambda: {"items": get_bank_table(project)})
