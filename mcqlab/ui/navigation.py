"""The dashboard's pages, and the sidebar around them."""

import streamlit as st

from mcqlab.ui import layout, messages, projects, state
from mcqlab.workflows.prefetch import prefetch, prepare_for_torch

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
_STYLE = """<style>
[data-testid=stMainBlockContainer] { padding: 4rem 2.5rem 4rem }
.st-key-unseen { position: fixed; top: 0; visibility: hidden; pointer-events: none }
</style>"""


def show_page() -> None:
    st.set_page_config(page_title="mcqlab", page_icon="📝", layout="wide")
    st.html(_STYLE)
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
        project = state.current_project()
        # The first page needs no torch, and should not wait.
        if page.url_path not in ("", "bank"):
            prepare_for_torch()
        try:
            page.run()
        finally:
            if project and page is not home:
                prefetch(project)
    if project and not st.session_state.get("has-charts"):
        _load_chart_libraries()
        st.session_state["has-charts"] = True


def _load_chart_libraries() -> None:
    """They take the server and the browser a second, which unseen charts spend while the first page is read."""
    from mcqlab.charts import bars, theme

    with st.container(key="unseen", width=200):
        layout.plot(theme.figure("", "").add_scatter(x=[0], y=[0], mode="lines"))
        st.dataframe([0])
        st.altair_chart(bars.histogram([0], "", ""))
