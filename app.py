"""The dashboard: `streamlit run app.py`."""

import streamlit as st

from mcqlab.ui.start import lifespan, main, on_error

# With a function as its entry, Streamlit leaves pages/ to st.navigation, so deep links work on a fresh server.
app = st.App(main, lifespan=lifespan, on_script_error=on_error)

if __name__ == "__main__":
    app.run()
