"""How hard is each item, all things considered, and what should we pilot next?"""

import streamlit as st

from mcqlab.project.reviewing import current_estimates, current_findings
from mcqlab.ui import pretest, projects

st.header("Pretest")
project, bank = projects.require_bank()
with st.spinner("Blending predictions with responses"):
    estimates = current_estimates(project)
if isinstance(estimates, str):
    st.info(estimates)
    st.stop()

one, plan = st.tabs(["One difficulty per item", "Plan a pilot"])
with one:
    pretest.one_estimate(current_findings(project), estimates)
with plan:
    pretest.planner(current_findings(project), estimates)
