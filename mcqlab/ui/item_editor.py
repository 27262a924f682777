"""Editing an item on the page, and its versions."""

import streamlit as st

from mcqlab.core.history import ItemHistory
from mcqlab.core.items import LETTERS, Bank
from mcqlab.core.versions import Version, describe_edit
from mcqlab.store import Project
from mcqlab.ui import items, messages, state
from mcqlab.workflows import banks
from mcqlab.workflows.administrations import get_administrations


def edit_an_item(project: Project, bank: Bank) -> None:
    item = banks.get_history(project).current[items.item_picker(bank, list(bank.by_id), "editor")]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _editor(project, item.version)
    with right:
        for number in sorted(item.versions, reverse=True):
            _version(project, item, item.versions[number])


def _editor(project: Project, version: Version) -> None:
    content, key = version.content, f"edit-{version.uid}-{hash(version)}"
    texts = [*content.texts, ""][: len(LETTERS)]
    if stale := state.outdated_click("edit", key):
        typed = (st.session_state.get(f"{stale}-{name}") for name in ("passage", "stem", *LETTERS))
        lead = "This item was changed elsewhere meanwhile, so your edit was not saved. It read:"
        messages.cautions([lead, *filter(None, typed)])
    with st.form(f"{key}-form", enter_to_submit=False), messages.shown_errors():
        with st.expander("Passage", expanded=bool(content.passage)):
            passage = st.text_area("Passage", content.passage, key=f"{key}-passage", label_visibility="collapsed")
        stem = st.text_area("Stem", content.stem, key=f"{key}-stem")
        options, keys = [], []
        for position, (letter, text) in enumerate(zip(LETTERS, texts, strict=False)):
            is_key = position < len(content.letters) and content.letters[position] in content.keys
            field = st.text_area if "\n" in text else st.text_input
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                keys += [position] * st.checkbox(f"{letter} is a key", is_key, key=f"{key}-key-{letter}", width=100)
                hint = "Empty: no such option"
                options.append(
                    field(
                        f"Option {letter}", text, key=f"{key}-{letter}", label_visibility="collapsed", placeholder=hint
                    )
                    or ""
                )
        is_cosmetic = st.checkbox("The edit is cosmetic, so its statistics carry over", key=f"{key}-cosmetic")
        st.caption(
            "Past answers keep the text and key that they were given under. To rescore them, rekey on the Review page."
        )
        if st.form_submit_button("Save as a new version", type="primary", key=key):
            state.outdated_click("edit", None)
            banks.edit_item(
                project,
                version,
                passage=passage or "",
                stem=stem or "",
                options=options,
                keys=keys,
                is_cosmetic=is_cosmetic,
            )
            st.rerun()


def _version(project: Project, item: ItemHistory, version: Version) -> None:
    sat = [
        each.title
        for each in get_administrations(project).values()
        if version in (column.version for column in each.columns)
    ]
    parent = item.versions[version.parent] if version.parent else None
    with st.container(border=True):
        st.markdown(f"**Version {version.number}**" + (" (in the bank)" if version.number == item.current else ""))
        lines = (
            [f"Changed from version {parent.number}: {describe_edit(parent.content, version.content)}."]
            if parent
            else []
        )
        st.text("\n".join([*lines, f"Sat in {', '.join(sat)}." if sat else "Nobody has sat it."]))
        if version.number != item.current:
            items.item_text(item.as_item(version))
        if parent and parent.content.words != version.content.words:
            mark = messages.on_click(banks.mark_cosmetic, project, version, not version.is_cosmetic)
            key = f"cosmetic-{version.uid}-{version.number}-{version.is_cosmetic}"
            st.checkbox("A cosmetic edit: statistics carry over", version.is_cosmetic, key=key, on_change=mark)
