"""Choosing, downloading, loading and deleting a project's checkpoints."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from mcqlab.formats.tables import Upload
from mcqlab.formats.tables.archive import zip_bytes
from mcqlab.store import Project
from mcqlab.ui import files, layout, messages
from mcqlab.workflows import models


def chooser(project: Project, kind: str, shipped: Path, load: Callable[[Project, Upload], None]) -> str | None:
    """The id of the model in use, or None for the shipped one."""
    names = {"": "The shipped model", **models.list_models(project, kind)}
    chosen = models.chosen_model(project, kind) or ""

    def archive() -> bytes:
        if chosen:
            return zip_bytes(models.read_files(project, chosen))
        return zip_bytes({path.name: path.read_bytes() for path in shipped.iterdir()})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = st.selectbox("Model in use", list(names), list(names).index(chosen), names.__getitem__)
        if picked != chosen:
            models.choose_model(project, kind, picked or None)
            st.rerun()
        files.download("Download", f"{kind}-checkpoint.zip", archive)
        with st.popover("Load", icon=":material/upload:"):
            upload = files.new_upload("A checkpoint's zip", f"{kind}-checkpoint", ("zip",))
        layout.remove_button(
            f"The model {names[chosen]}", partial(models.delete_model, project, kind, chosen), disabled=not chosen
        )
    if upload:
        with messages.shown_errors():
            load(project, upload)
            st.rerun()
    return chosen or None
