"""Can I trust the predictions on my bank?"""

import streamlit as st

from mcqlab.ui import fitting, level_training, projects

st.header("Models")
project, bank = projects.require_bank()
difficulty, levels = st.tabs(["Difficulty", "Easy, Medium or Hard"], key="models-tab", on_change="rerun")
if difficulty.open:
    with difficulty:
        fitting.model_in_use(project)
        fitting.fit_and_test(project, bank)
if levels.open:
    with levels:
        level_training.level_models(project, bank)
