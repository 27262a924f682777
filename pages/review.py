"""Which items need a second look?"""

import streamlit as st

from mcqlab.project.predicting import current_predictions
from mcqlab.ui import projects, review

st.header("Review")
project, bank = projects.require_bank()
if current_predictions(project) is None:
    st.caption("Run inference on the Difficulty page to add flags from predictions.")

flags = review.flag_list(project)
review.exports(project, flags)
review.item_panel(project, bank, flags)
