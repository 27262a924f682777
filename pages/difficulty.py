from functools import partial

import streamlit as st

from mcqlab.report import bank_with_results
from mcqlab.ui import files, jobs, layout, predictions, projects
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.predictions import get_predictions, run_prediction

layout.heading("Difficulty", "How hard will each item be?")
project, bank = projects.require_bank()
current = get_predictions(project)
is_complete = current is not None and len(current.bank) == len(bank)
jobs.job_button(project, "predict", "Run inference", partial(run_prediction, project), primary=not is_complete)

if current is None:
    st.info(
        "Run inference to predict each item's difficulty. It runs on this machine, and goes on if you leave the page. "
        "The first run downloads a text encoder of 90 MB."
    )
    st.stop()

predictions.model_summary(project, current, bank)
predictions.overview(project, current)
predictions.item_panel(project)
with st.container(horizontal=True):
    files.table_downloads("Predictions", "predictions", lambda: {"items": bank_with_results(get_findings(project))})
