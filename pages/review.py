import streamlit as st

from mcqlab.project.reviewing import current_findings
from mcqlab.ui import case_file, layout, projects, review

layout.heading("Review", "Which items need a second look, and what do we do with them?")
project, bank = projects.require_bank(or_responses=True)
with st.spinner("Checking the items"):
    findings = current_findings(project)
if len(bank) and findings.predictions is None:
    st.caption("Run inference on the Difficulty page to add flags from predictions.")

shown = review.flag_list(project, findings)
review.exports(shown)
case_file.case_file(project, findings, shown)
