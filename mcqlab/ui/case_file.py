"""All the evidence on one item, and the decision on it."""

import pandas as pd
import streamlit as st

from mcqlab.charts.estimates import three_estimates
from mcqlab.core.decisions import ACTIONS
from mcqlab.measure.classical.cut import RekeyEffect
from mcqlab.project import Project, reviewing
from mcqlab.project.similar import near_duplicates
from mcqlab.report import Findings
from mcqlab.ui import items, layout, messages, review, state


def case_file(project: Project, findings: Findings, shown: Findings) -> None:
    with st.container(border=True):
        item_id = items.item_picker(
            findings.bank, list(dict.fromkeys([*shown.flags["item_id"], *findings.item_ids])), "review"
        )
        left, right = st.columns(2, gap="medium")
        with left:
            if item := findings.bank.by_id.get(item_id):
                items.item_text(item, rationales=True)
                _near_duplicates(project, findings, item_id)
            elif findings.analysis:
                review.option_table(findings.analysis, item_id)
            _prediction(findings, item_id)
        with right:
            review.item_flags(findings.flags, item_id)
            _decision(project, findings, item_id)
        if findings.analysis:
            review.observed_item(findings.analysis, item_id)


def _near_duplicates(project: Project, findings: Findings, item_id: str) -> None:
    alike = near_duplicates(project, item_id)
    if alike is None:
        st.caption("Near-duplicates are looked for when you run inference, among items in Latin script.")
    elif not alike:
        st.caption("No near-duplicate in the bank.")
    messages.notes(
        f"Like {other} ({likeness:.2f}): {findings.bank[other].stem[:200]}" for other, likeness in (alike or {}).items()
    )


def _prediction(findings: Findings, item_id: str) -> None:
    estimate = findings.estimates.item(item_id) if findings.estimates else None
    if findings.estimates and estimate is not None and pd.notna(estimate["predicted"]):
        layout.plot(three_estimates(findings.estimates, item_id))
    elif findings.predictions and (made := findings.predictions.by_id.get(item_id)):
        correct = "" if made.p is None else f", or {made.p:.0%} correct ({made.p_low:.0%} to {made.p_high:.0%})"
        scale = findings.predictions.model.scale
        st.text(f"Predicted difficulty {made.difficulty:.2f} ({made.low:.2f} to {made.high:.2f}) as {scale}{correct}.")
        messages.cautions(made.cautions)


def _decision(project: Project, findings: Findings, item_id: str) -> None:
    made = findings.decisions.get(item_id, ())
    key = f"{state.fresh_key('decision')}-{item_id}"
    options, _ = reviewing.rekey_choices(project, item_id)
    with st.container(border=True), messages.shown_errors():
        actions = [action for action in ACTIONS if options or action != "rekey"]
        action = st.segmented_control("Decision", actions, format_func=str.capitalize, key=key)
        new_keys = _new_keys(project, findings, item_id, f"{key}-keys") if action == "rekey" else []
        note = st.text_input("Note", key=f"{key}-note") if action else ""
        if action and st.button("Save the decision", type="primary", disabled=action == "rekey" and not new_keys):
            reviewing.decide(project, item_id, action, note, new_keys)
            state.reset("decision")
            state.choose_item(item_id)
            st.rerun()
        for decision in made:
            st.text(decision.summary)
        if made:
            undo = messages.on_click(reviewing.undo_decision, project, item_id, made[-1])
            st.button("Undo", icon=":material/undo:", on_click=undo)


def _new_keys(project: Project, findings: Findings, item_id: str, key: str) -> list[str]:
    """Empty until the choice is one that can be saved."""
    options, keys = reviewing.rekey_choices(project, item_id)
    chosen = st.multiselect("Accept as right", list(options), format_func=lambda o: f"{o}  {options[o][:60]}", key=key)
    if not reviewing.is_rekey(chosen, options, keys):
        st.caption(reviewing.REKEY_RULE)
        return []
    _preview(reviewing.rekey_effect(project, item_id, chosen), findings.cut or reviewing.DEFAULT_CUT)
    return chosen


def _preview(effect: RekeyEffect | None, cut: float) -> None:
    if effect is None:
        st.caption("The chosen administration has no responses to this item, so there is no effect to preview.")
        return
    names = {"p_value": "p", "item_rest": "Item-rest r", "alpha": "Alpha", "passing": f"People at or over {cut:.0%}"}
    st.dataframe(effect.figures.round(3).rename(index=names, columns=str.capitalize), placeholder="")
    st.write(f"{effect.now_pass:,} people would rise to the cut score, and {effect.now_fail:,} would fall below it.")
    st.caption("The cut score is set on the Responses page, under Whole test.")
