"""Messages that may hold a user's text. Streamlit's own alerts read Markdown, and would fetch an image link."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from mcqlab.core.errors import InputError

_SEVERITY_COLOURS = {
    "critical": "red",
    "serious": "orange",
    "warning": "yellow",
    "advice": "blue",
    "information": "gray",
}


def problem(text: str) -> None:
    _boxed(":red[:material/error:]", [text])


def cautions(lines: Iterable[str]) -> None:
    _boxed(":orange[:material/warning:]", list(lines))


def notes(lines: Iterable[str]) -> None:
    _boxed(":blue[:material/info:]", list(lines))


def severity_badge(severity: str) -> str:
    return f":{_SEVERITY_COLOURS[severity]}-badge[{severity}]"


@contextmanager
def shown_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problem(error.message)


def on_click(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A button's callback. It runs before the page does, so an error that it let through would leave no page."""

    def run() -> None:
        with shown_errors():
            action(*arguments)

    return run


def _boxed(icon: str, lines: list[str]) -> None:
    if lines:
        with st.container(border=True, horizontal=True, wrap=False):
            st.markdown(icon, width="content")
            with st.container(gap="xsmall"):
                for line in lines:
                    st.text(line)
