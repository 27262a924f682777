"""The pieces that every page is laid out with, so that all look and behave alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from mcqlab.ui import messages

_Choice = TypeVar("_Choice")


def heading(title: str, question: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        st.header(title, anchor=False, width="content")
        st.markdown(f":gray[{question}]", width="content")


def tabs(name: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Only the open one is worked out."""
    for tab, show in zip(st.tabs(list(views), key=f"{name}-tab", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                show()


def metrics(figures: Mapping[str, str | None]) -> None:
    for column, (label, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value, border=True)


def table(frame: pd.DataFrame, columns: Mapping[str, Any], **options: Any) -> None:
    """Those of the `columns` that the frame has, in their order."""
    shown = frame[[column for column in columns if column in frame]]
    st.dataframe(shown, column_config=columns, hide_index=True, placeholder="", **options)


def plot(figure: Any, key: str | None = None) -> None:
    """A Plotly figure."""
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def choice(
    label: str, choices: Sequence[_Choice], chosen: _Choice, describe: Callable[[Any], str], key: str
) -> _Choice:
    """A select box that starts at what was chosen, or at the first choice if that is no longer on offer."""
    return st.selectbox(
        label, choices, choices.index(chosen) if chosen in choices else 0, describe, key=f"{key}-{label}"
    )


def remove_button(name: str, remove: Callable[[], None], disabled: bool = False) -> None:
    if st.button("Remove", icon=":material/delete:", disabled=disabled):
        confirm_removal([name], remove)


def confirm_removal(lines: Sequence[str], remove: Callable[[], None]) -> None:
    confirm("Remove this for good?", lines, "Remove for good", remove)


def confirm(question: str, lines: Sequence[str], answer: str, act: Callable[[], None]) -> None:
    """The dialog stays bound to what it names, so a double click cannot reach whatever is shown next."""

    @st.dialog(question)
    def ask() -> None:
        for line in lines:
            st.text(line)
        if st.button(answer, type="primary"):
            with messages.shown_errors():
                act()
                st.rerun()

    ask()


def number(label: str, digits: int = 2, help: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format=f"%.{digits}f", help=help)


def text(label: str, width: int | None = None) -> Any:
    return st.column_config.TextColumn(label, width=width)


def figure(value: float | None, digits: int = 2) -> str | None:
    return None if value is None else f"{value:.{digits}f}"
