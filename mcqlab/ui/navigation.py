"""The dashboard's entry: its pages, its sidebar, and what it shows when something fails."""

import streamlit as st

from mcqlab.errors import InputError, describe_fault
from mcqlab.ui import messages, projects, state

_PAGES = {
    "Items": (
        ("bank", "Bank", "inventory_2"),
        ("difficulty", "Difficulty", "scatter_plot"),
        ("responses", "Responses", "fact_check"),
        ("review", "Review", "flag"),
        ("pretest", "Pretest", "event_upcoming"),
    ),
    "Better predictions": (("annotate", "Annotate", "edit_note"), ("models", "Models", "model_training")),
    "More views": (
        ("attention", "Attention", "grid_on"),
        ("benchmarks", "LLM benchmarks", "leaderboard"),
    ),
}


def main() -> None:
    st.set_page_config(page_title="mcqlab", page_icon="📝", layout="wide")
    st.html("<style>[data-testid=stMainBlockContainer]{padding: 3rem 2.5rem 4rem}</style>")
    pages = {
        section: [
            st.Page(state.page_file(name), title=title, icon=f":material/{icon}:", url_path=name)
            for name, title, icon in entries
        ]
        for section, entries in _PAGES.items()
    }
    home = st.Page(lambda: st.switch_page(state.page_file("bank")), title="mcqlab", default=True, visibility="hidden")
    page = st.navigation({"": [home], **pages}, expanded=True)
    with messages.shown_errors():
        with st.sidebar:
            projects.project_chooser()
        page.run()


def on_error(error: Exception) -> bool:
    """Streamlit has logged the error; the user gets words, not a traceback."""
    if isinstance(error, InputError):
        messages.problem(error.message)
    else:
        details = "Your project is saved. The terminal that runs the server has the details."
        messages.problem(f"{describe_fault(error)} {details}")
    return True
