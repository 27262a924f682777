"""The server starts to listen before the pages' libraries are imported, so that the browser loads meanwhile."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from mcqlab.core.errors import InputError, describe_fault
from mcqlab.ui import messages

_IMPORTING = threading.Thread(target=import_module, args=("mcqlab.ui.navigation",), daemon=True)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _IMPORTING.start()
    yield


def main() -> None:
    # Two threads that import one circle of modules can each get half of it.
    _IMPORTING.join()
    from mcqlab.ui.navigation import show_page

    show_page()


def on_error(error: Exception) -> bool:
    """Streamlit has logged the error; the user gets words, not a traceback."""
    if isinstance(error, InputError):
        messages.problem(error.message)
    else:
        messages.problem(
            f"{describe_fault(error)} Your project is saved. The terminal that runs the server has the details."
        )
    return True
