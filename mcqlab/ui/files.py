"""Uploads and downloads."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import streamlit as st

from mcqlab.formats.tables import Upload, csv_bytes, xlsx_bytes
from mcqlab.ui import state

TABLE_TYPES = ("csv", "tsv", "txt", "xlsx", "xls", "ods")


def new_upload(label: str, name: str, types: Sequence[str] = TABLE_TYPES) -> Upload | None:
    """The file, on the one run after it arrives. The uploader is then emptied, so that the same name can come again."""
    return next(iter(new_uploads(label, name, types, several=False)), None)


def new_uploads(label: str, name: str, types: Sequence[str], several: bool = True) -> list[Upload]:
    key = state.fresh_key(name)

    def take() -> None:
        files = st.session_state[key] if several else [st.session_state[key]]
        st.session_state[f"{name}-arrived"] = [Upload(file.name, file.getvalue()) for file in files if file]
        state.reset(name)

    st.file_uploader(label, type=types, key=key, on_change=take, accept_multiple_files=several)
    return list(st.session_state.pop(f"{name}-arrived", []))


def download(label: str, file_name: str, make: Callable[[], bytes], primary: bool = False) -> None:
    """The file is made only when the button is clicked."""
    kind = "primary" if primary else "secondary"
    st.download_button(label, make, file_name, icon=":material/download:", on_click="ignore", type=kind)  # type: ignore[arg-type]


def table_downloads(label: str, file_stem: str, sheets: Callable[[], Mapping[str, pd.DataFrame]]) -> None:
    download(f"{label} (xlsx)", f"{file_stem}.xlsx", lambda: xlsx_bytes(sheets()))
    download(f"{label} (CSV)", f"{file_stem}.csv", lambda: csv_bytes(next(iter(sheets().values()))))
