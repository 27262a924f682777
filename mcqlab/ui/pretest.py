"""One difficulty per item, and the plan for the next pilot."""

import streamlit as st

from mcqlab.charts.estimates import three_estimates
from mcqlab.measure.blending import Estimates, plan_pilot
from mcqlab.report import Findings
from mcqlab.ui import files, items, layout, messages


def one_estimate(findings: Findings, estimates: Estimates) -> None:
    messages.notes([f"Difficulties are {estimates.scale}, from every administration. {estimates.summary}"])
    known = estimates.items[estimates.items["source"] != "unknown"]
    columns = {
        "item_id": layout.text("Item"),
        "estimate": layout.number("Difficulty"),
        "estimate_low": layout.number("From", help="The 90% interval."),
        "estimate_high": layout.number("To"),
        "source": layout.text("Kind"),
        "predicted": layout.number("Predicted"),
        "observed": layout.number("Observed", help="From the item's responses alone."),
        "n": layout.number("Responses", 0),
        "worth": layout.number("Prediction's worth", 0, help="In responses."),
    }
    if known.empty:
        st.info("No item of the bank has responses or a usable prediction yet.")
        return
    items.item_table(items.search(known, "estimates"), "estimates", columns)
    with st.container(border=True):
        item_id = items.item_picker(findings.bank, known["item_id"].tolist(), "estimates")
        left, right = st.columns(2, gap="medium")
        with left:
            items.item_text(findings.bank[item_id])
        if estimates.item(item_id) is None:
            right.warning("Abler people do worse on this item, so it has no difficulty. See the Review page.")
        else:
            with right:
                layout.plot(three_estimates(estimates, item_id))


def planner(findings: Findings, estimates: Estimates) -> None:
    if not (estimates.items["source"] == "predicted").any():
        st.info("Planning needs unpiloted items, and a model with shown skill on this bank: see the Models page.")
        return
    cut = findings.analysis.ability_at(findings.cut) if findings.analysis and findings.cut else None
    on_its_scale = estimates.target == "b" and all(item.difficulty is None for item in findings.bank)
    first, second, third = st.columns(3)
    slots = first.number_input("Slots in the pilot", 1, None, 5)
    hint = "On the bank's scale. It starts at the cut score where the responses set that scale."
    ability = second.number_input(
        "Target ability θ", -10.0, 10.0, round(cut, 2) if cut and on_its_scale else 0.0, 0.1, help=hint
    )
    precision = third.number_input("Standard error wanted for each difficulty", 0.01, 2.0, 0.2, 0.05)
    retired = [item_id for item_id, made in findings.decisions.items() if made[-1].action == "retire"]
    plan = plan_pilot(estimates, slots, ability, precision, retired)
    chosen = plan[plan["chosen"]]
    if len(chosen):
        st.markdown(
            f"**These {len(chosen):,} items are expected to add {chosen['expected_information'].sum():.2f} to the "
            f"information at θ = {ability:.2f}. About {chosen['responses_needed'].max():,} responses to each will do.**"
        )
    columns = {
        "chosen": "Pilot",
        "item_id": layout.text("Item"),
        "stem": layout.text("Stem", 380),
        "estimate": layout.number("Predicted"),
        "expected_information": layout.number("Expected information", 3),
        "responses_needed": layout.number("Responses needed", 0),
    }
    items.item_table(plan.assign(stem=[findings.bank[name].stem for name in plan["item_id"]]), "plan", columns, 420)
    st.caption("It assumes the bank's typical slope, and pilot takers like the bank's own. Retired items are left out.")
    with st.container(horizontal=True):
        files.table_downloads("Plan", "pilot-plan", lambda: {"plan": plan})
