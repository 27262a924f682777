"""Can I trust the predictions on my bank?"""

import streamlit as st

from mcqlab.ui import fitting, projects

st.header("Models")
project, bank = projects.require_bank()
fitting.model_in_use(project)
fitting.fit_and_test(project, bank)
