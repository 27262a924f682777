"""The list of flags, their thresholds and their exports."""

from dataclasses import fields, replace

import pandas as pd
import streamlit as st

from mcqlab.charts import curves
from mcqlab.core.words import counted
from mcqlab.formats.tables.archive import zip_bytes
from mcqlab.measure.analysis import Analysis
from mcqlab.report import Findings, bank_with_results, flag_sheets
from mcqlab.review import RULES, SEVERITIES, Thresholds
from mcqlab.store import Project
from mcqlab.ui import files, items, layout, messages
from mcqlab.workflows.exports import project_files
from mcqlab.workflows.findings import get_thresholds, set_thresholds


def flag_list(project: Project, findings: Findings) -> Findings:
    """Show the flags, and return the findings with those that the user's filter leaves."""
    counts = findings.flags["severity"].value_counts()
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        shown = st.pills(
            "Show",
            SEVERITIES,
            default=SEVERITIES[:-1],
            selection_mode="multi",
            key="severities",
            persist_state="session",
        )
        with st.popover("Thresholds", icon=":material/tune:"):
            _threshold_editor(project)
    flags = findings.flags[findings.flags["severity"].isin(shown)]
    if flags.empty:
        st.success("No flags of these kinds.")
        return replace(findings, flags=flags)
    tally = ", ".join(
        f"{counts[severity]:,} {severity}" for severity in SEVERITIES if severity in shown and severity in counts
    )
    st.caption(
        f"{counted(flags['item_id'].nunique(), 'item')}, worst first: {tally}. Click a flag to open its item's case."
    )
    columns = {
        "severity": layout.text("Severity"),
        "item_id": layout.text("Item"),
        "rule": layout.text("Flag"),
        **({"administration": layout.text("Administration")} if len(findings.administrations) > 1 else {}),
        "evidence": layout.text("Evidence", 390),
        "action": layout.text("Suggested action", 250),
        "decision": layout.text("Decision"),
    }
    standing = {item_id: made[-1].action for item_id, made in findings.decisions.items()}
    table = flags.assign(rule=flags["rule"].map(RULES), decision=flags["item_id"].map(standing))
    if "administration" in flags:
        numbers = {each.administration.title: each.administration.number for each in findings.administrations}
        table["administration_number"] = [numbers.get(title, 0) for title in flags["administration"]]
    items.item_table(table, "review", columns, 350, row_height=78)
    return replace(findings, flags=flags)


def exports(project: Project, findings: Findings) -> None:
    def report() -> bytes:
        from mcqlab.report.committee import report_html

        return report_html(findings)

    with st.container(horizontal=True):
        files.download("Committee report", "item-review.html", report, primary=True)
        files.table_downloads("Flagged items", "flagged-items", lambda: flag_sheets(findings))
        files.table_downloads("All items", "bank-with-results", lambda: {"items": bank_with_results(findings)})
        files.download("Everything (zip)", "project-export.zip", lambda: zip_bytes(project_files(project)))


def item_flags(flags: pd.DataFrame, item_id: str) -> None:
    own = flags[flags["item_id"] == item_id]
    if own.empty:
        st.caption("No flag is raised on this item.")
    for raised in own.itertuples():
        with st.container(gap="xxsmall"):
            st.markdown(f"{messages.severity_badge(raised.severity)} **{RULES[raised.rule]}**")
            where = getattr(raised, "administration", "")
            st.text(f"{where}{': ' if where else ''}{raised.evidence}\n→ {raised.action}")


def option_table(analysis: Analysis, item_id: str) -> None:
    columns = {
        "option": layout.text("Option"),
        "is_key": "Key",
        "count": "People",
        "share": layout.number("Share"),
        "mean_rest": layout.number("Their mean on the rest"),
        "item_rest": layout.number("Item-rest r"),
    }
    if len(options := analysis.options_of(item_id)):
        layout.table(options, columns)


def observed_item(analysis: Analysis, item_id: str) -> None:
    if (row := analysis.item(item_id)) is None or not row["n"]:
        return
    parts = [f"{row['n']:,} people", f"p {row['p_value']:.2f} ({row['p_low']:.2f} to {row['p_high']:.2f})"]
    if pd.notna(row["item_rest"]):
        parts.append(f"item-rest r {row['item_rest']:.2f} ({row['item_rest_low']:.2f} to {row['item_rest_high']:.2f})")
    if row["a"] < 0:
        parts.append("its slope is negative, so its b is no difficulty")
    elif pd.notna(row["se_b"]):
        parts.append(f"calibrated b {row['b']:.2f} (SE {row['se_b']:.2f})")
    st.text(" · ".join(filter(None, [*parts, row["note"]])), help="The intervals are 95%.")
    left, right = st.columns(2, gap="medium")
    if analysis.option_statistics:
        with left:
            layout.plot(curves.option_curves(analysis, item_id))
    if pd.notna(row["b"]):
        with right:
            layout.plot(curves.item_curve(analysis, item_id))


def _threshold_editor(project: Project) -> None:
    current = get_thresholds(project)
    with st.form(f"thresholds-{project.revision('thresholds')}", border=False):
        with st.container(horizontal=True):
            applied, restored = (
                st.form_submit_button("Apply", type="primary"),
                st.form_submit_button("Restore defaults"),
            )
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
        if applied or restored:
            with messages.shown_errors():
                set_thresholds(project, Thresholds.of(values if applied else {}))
                st.rerun()
