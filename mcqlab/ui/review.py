"""The list of flags, their thresholds and their exports."""

from dataclasses import fields

import pandas as pd
import streamlit as st

from mcqlab.bank import Bank
from mcqlab.project import Project
from mcqlab.project.reviewing import current_flags, current_results, current_thresholds, set_thresholds
from mcqlab.report import flag_sheets
from mcqlab.review import RULES, SEVERITIES, Thresholds
from mcqlab.ui import files, items, messages


def flag_list(project: Project) -> pd.DataFrame:
    """Show the flags, and return those that the user's filter leaves."""
    flags = current_flags(project)
    counts = flags["severity"].value_counts()
    shown = st.pills(
        "Show",
        SEVERITIES,
        default=SEVERITIES[:-1],
        selection_mode="multi",
        format_func=lambda severity: f"{severity} ({counts.get(severity, 0):,})",
        key="severities",
        persist_state="session",
    )
    flags = flags[flags["severity"].isin(shown)]
    if flags.empty:
        st.success("No flags of these kinds.")
        return flags
    st.caption(f"{len(flags):,} flags on {flags['item_id'].nunique():,} items, worst first. Click one to see its item.")
    columns = {
        "severity": items.text("Severity"),
        "item_id": items.text("Item"),
        "rule": items.text("Flag"),
        "evidence": items.text("Evidence", 470),
        "action": items.text("Suggested action", 300),
    }
    items.item_table(flags.assign(rule=flags["rule"].map(RULES)), "review", columns, 362, row_height=54)
    return flags


def exports(project: Project, flags: pd.DataFrame) -> None:
    with st.container(horizontal=True):
        files.table_downloads(
            "Flagged items",
            "flagged-items",
            lambda: flag_sheets(flags, current_results(project), current_thresholds(project)),
        )
        with st.popover("Thresholds", icon=":material/tune:"):
            _threshold_editor(project)


def item_flags(flags: pd.DataFrame, item_id: str) -> None:
    for raised in flags[flags["item_id"] == item_id].itertuples():
        with st.container(gap="xxsmall"):
            st.markdown(f"{messages.severity_badge(raised.severity)} **{RULES[raised.rule]}**")
            st.text(f"{raised.evidence}\n→ {raised.action}")


def item_panel(project: Project, bank: Bank, flags: pd.DataFrame) -> None:
    with st.container(border=True):
        item_id = items.item_picker(bank, list(dict.fromkeys([*flags["item_id"], *bank.by_id])), "review")
        left, right = st.columns(2, gap="medium")
        with left:
            items.item_text(bank[item_id])
        with right:
            item_flags(current_flags(project), item_id)


def _threshold_editor(project: Project) -> None:
    current = current_thresholds(project)
    with st.form(f"thresholds-{project.revision('thresholds')}", border=False):
        columns = st.columns(2)
        values = {
            limit.name: columns[index % 2].number_input(
                limit.metadata["meaning"],
                limit.metadata["low"],
                limit.metadata["high"],
                getattr(current, limit.name),
                0.01,
            )
            for index, limit in enumerate(fields(current))
        }
        with st.container(horizontal=True):
            applied, restored = (
                st.form_submit_button("Apply", type="primary"),
                st.form_submit_button("Restore defaults"),
            )
        if applied or restored:
            with messages.shown_errors():
                set_thresholds(project, Thresholds.of(values if applied else {}))
                st.rerun()
