from functools import partial

import streamlit as st

from mcqlab.project.reviewing import current_estimates, current_findings
from mcqlab.ui import layout, pretest, projects

layout.heading("Pretest", "How hard is each item, all things considered, and what should we pilot next?")
project, bank = projects.require_bank()
with st.spinner("Blending predictions with responses"):
    estimates = current_estimates(project)
if isinstance(estimates, str):
    st.info(estimates)
    st.stop()

findings = current_findings(project)
views = {
    "One difficulty per item": partial(pretest.one_estimate, findings, estimates),
    "Plan a pilot": partial(pretest.planner, findings, estimates),
}
layout.tabs("pretest", views)
