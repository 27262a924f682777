"""All the evidence on one item, and the decision on it."""

import pandas as pd
import streamlit as st

from mcqlab.charts.difficulties import three_difficulties
from mcqlab.measure.linking import AnalysedAdministration
from mcqlab.report import Findings
from mcqlab.store import Project
from mcqlab.ui import decisions, items, layout, messages, review, state
from mcqlab.workflows.similar import find_near_duplicates


def case_file(project: Project, findings: Findings, shown: Findings) -> None:
    with st.container(border=True):
        with st.container(horizontal=True):
            item_id = items.item_picker(
                findings.bank, list(dict.fromkeys([*shown.flags["item_id"], *findings.item_ids])), "review"
            )
            present = _present(findings, item_id)
        left, right = st.columns(2, gap="medium")
        with left:
            item_as_sat(findings, present, item_id)
            if item_id in findings.bank.by_id:
                _near_duplicates(project, findings, item_id)
            elif present and present.analysis:
                review.option_table(present.analysis, item_id)
            _prediction(findings, item_id)
        with right:
            review.item_flags(findings.flags, item_id)
            decisions.decision_panel(project, item_id, present.administration.number if present else None)
        if len(findings.holding(item_id)) > 1:
            _by_administration(findings.observations(item_id))
        if present and present.analysis:
            review.observed_item(present.analysis, item_id)


def item_as_sat(
    findings: Findings, present: AnalysedAdministration | None, item_id: str, rationales: bool = True
) -> None:
    if not (item := findings.as_sat(present, item_id)):
        return
    items.item_text(item, rationales)
    if item is not findings.bank.by_id.get(item_id, item):
        st.caption("As it was sat and is scored here. The bank's version differs: see Edit an item, on the Bank page.")


def _present(findings: Findings, item_id: str) -> AnalysedAdministration | None:
    holding = {each.administration.number: each for each in findings.holding(item_id)}
    if len(holding) <= 1 or not (usual := findings.most_telling(item_id)):
        return next(iter(holding.values()), None)
    titles = {number: each.administration.title for number, each in holding.items()}
    return holding[state.administration_picker("As sat in", titles, usual.administration.number, "review", item_id)]


def _by_administration(observations: pd.DataFrame) -> None:
    columns = {
        "administration": layout.text("Administration"),
        "version": layout.number("Version", 0),
        "key": layout.text("Key"),
        "scoring": layout.text("Scoring"),
        "n": layout.number("N", 0),
        "p_value": layout.number("p"),
        "item_rest": layout.number("Item-rest r"),
        "a": layout.number("a"),
        "b": layout.number("b"),
        "se_b": layout.number("SE of b"),
        "scale": layout.text("Scale"),
    }
    layout.table(observations, columns)


def _near_duplicates(project: Project, findings: Findings, item_id: str) -> None:
    alike = find_near_duplicates(project, item_id)
    if alike is None:
        st.caption("Near-duplicates are looked for when you run inference, among items in Latin script.")
    elif not alike:
        st.caption("No near-duplicate in the bank.")
    messages.notes(
        f"Like {other} ({likeness:.2f}): {findings.bank[other].stem[:200]}" for other, likeness in (alike or {}).items()
    )


def _prediction(findings: Findings, item_id: str) -> None:
    row = findings.difficulties.item(item_id) if findings.difficulties else None
    if findings.difficulties and row is not None and pd.notna(row["predicted"]):
        layout.plot(three_difficulties(findings.difficulties, item_id))
    elif findings.predictions and (made := findings.predictions.by_id.get(item_id)):
        correct = "" if made.p is None else f", or {made.p:.0%} correct ({made.p_low:.0%} to {made.p_high:.0%})"
        scale = findings.predictions.model.scale
        st.text(f"Predicted difficulty {made.difficulty:.2f} ({made.low:.2f} to {made.high:.2f}) as {scale}{correct}.")
        messages.cautions(made.cautions)
