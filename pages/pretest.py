from functools import partial

import streamlit as st

from mcqlab.ui import layout, pretest, projects
from mcqlab.workflows.findings import get_findings

layout.heading("Pretest", "How hard is each item, all things considered, and what should we pilot next?")
project, bank = projects.require_bank(or_responses=True)
with st.spinner("Blending predictions with responses"):
    findings = get_findings(project)
if findings.difficulties is None:
    st.info("This needs a bank with responses, or with a model fitted to it on the Models page.")
    st.stop()

views = {
    "One difficulty per item": partial(pretest.one_difficulty, findings, findings.difficulties),
    "Plan a pilot": partial(pretest.planner, findings, findings.difficulties),
}
layout.tabs("pretest", views)
