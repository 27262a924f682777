"""Is this item Easy, Medium or Hard, and which words did the model attend to?"""

from functools import partial

import streamlit as st

from mcqlab.project.levelling import run_levels
from mcqlab.ui import attention, jobs, projects

st.header("Attention")
project, bank = projects.require_bank()
jobs.job_button(project, "levels", "Give every item a level", partial(run_levels, project), primary=False)
if item := attention.pick_item(bank):
    attention.item_attention(project, item)
