import streamlit as st

from mcqlab.ui import case_file, layout, messages, projects, review
from mcqlab.workflows.findings import get_findings

layout.heading("Review", "Which items need a second look, and what do we do with them?")
project, bank = projects.require_bank(or_responses=True)
with st.spinner("Checking the items"):
    findings = get_findings(project)
if len(bank) and findings.predictions is None:
    st.caption("Run inference on the Difficulty page to add flags from predictions.")
messages.cautions(
    f"{each.administration.title} is not analysed. {each.problem}" for each in findings.administrations if each.problem
)

shown = review.flag_list(project, findings)
review.exports(project, shown)
case_file.case_file(project, findings, shown)
