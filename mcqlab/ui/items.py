"""Finding an item, and showing its text as text."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from mcqlab.core.items import Bank, Item, squash
from mcqlab.ui import layout, state

_LABEL_CHARACTERS = 90
_LONG_TEXT = 600
# Longer lists make every click slow in the browser.
_MOST_LISTED = 1000


def search(table: pd.DataFrame, name: str, columns: Sequence[str] = ("item_id", "stem")) -> pd.DataFrame:
    wanted = st.text_input(
        "Search", key=f"{name}-search", placeholder="Search ids and text", label_visibility="collapsed", type="search"
    ).strip()
    if not wanted:
        return table
    hits = [table[column].str.contains(wanted, case=False, regex=False) for column in columns if column in table]
    return table[pd.concat(hits, axis=1).any(axis=1)]


def item_table(
    table: pd.DataFrame, name: str, columns: Mapping[str, Any], height: int = 280, row_height: int = 35, panel: str = ""
) -> None:
    """A sortable table in which any click chooses the row's item, and its `administration_number` if it has one.

    With a `panel`, only that is redrawn.
    """
    ids = table["item_id"].tolist()
    numbers = table["administration_number"].tolist() if "administration_number" in table else None
    key = f"{name}-table"

    def choose() -> None:
        if cells := st.session_state[key].selection.cells:
            state.choose_item(ids[row := cells[0][0]])
            if numbers and numbers[row]:
                state.choose_administration(numbers[row], ids[row])
        if panel:
            st.rerun(panel)

    height = min(height, row_height * len(table) + 38)
    layout.table(
        table, columns, height=height, row_height=row_height, key=key, on_select=choose, selection_mode="single-cell"
    )


def item_picker(bank: Bank, ids: Sequence[str], name: str) -> str:
    """The chosen item's id. Items that only a response file names have no text in the bank."""

    def label(item_id: str) -> str:
        stem = bank[item_id].stem if item_id in bank.by_id else ""
        return f"{item_id}  {squash(stem[:_LABEL_CHARACTERS])}{'…' if len(stem) > _LABEL_CHARACTERS else ''}".strip()

    def choose() -> None:
        if st.session_state[key] in ids:
            state.choose_item(st.session_state[key])

    key, chosen = f"{name}-item", state.chosen_item(ids)
    start = max(0, min(ids.index(chosen) - _MOST_LISTED // 2, len(ids) - _MOST_LISTED))
    is_long = len(ids) > _MOST_LISTED
    hint = f"The {_MOST_LISTED:,} nearest items are listed. For any other, type its id." if is_long else None
    st.session_state[key] = chosen
    st.selectbox(
        "Item",
        ids[start : start + _MOST_LISTED],
        format_func=label,
        key=key,
        on_change=choose,
        accept_new_options=is_long,
        help=hint,
    )
    return chosen


def item_text(item: Item, rationales: bool = False) -> None:
    with st.container(height=170 if len(item.prompt) > _LONG_TEXT else "content", border=False):
        st.text(item.prompt)
    with st.container(gap="xxsmall"):
        for option in item.options:
            with st.container(horizontal=True, wrap=False, gap="xsmall"):
                st.markdown(
                    f":green-badge[{option.letter} key]" if option.is_key else f":gray-badge[{option.letter}]", width=52
                )
                reason = f"\n↳ {option.rationale}" if rationales and option.rationale else ""
                st.text(option.text + reason, width="stretch")
