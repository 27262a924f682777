"""One difficulty per item, and the plan for the next pilot."""

import streamlit as st

from mcqlab.charts.difficulties import three_difficulties
from mcqlab.core.words import note_on
from mcqlab.measure.blending import Difficulties, plan_pilot
from mcqlab.measure.blending.difficulties import WITHOUT_DIFFICULTY
from mcqlab.report import Findings, difficulty_table
from mcqlab.ui import case_file, files, items, layout, messages


def one_difficulty(findings: Findings, difficulties: Difficulties) -> None:
    on_scale = [each.administration.title for each in findings.administrations if each.is_on_scale]
    apart = [each.administration.title for each in findings.administrations if not each.is_on_scale]
    messages.notes(
        [
            f"Difficulties are {difficulties.scale}. {difficulties.summary}",
            *note_on("On the bank's scale", on_scale, 10),
        ]
    )
    lead = (
        "Not linked, so they count only where predictions can place them"
        if not difficulties.why_unblended
        else "Not linked, and so kept apart"
    )
    messages.cautions(note_on(lead, apart, 10))
    known = difficulties.items[difficulties.items["source"] != "unknown"]
    columns = {
        "item_id": layout.text("Item"),
        "difficulty": layout.number("Difficulty"),
        "difficulty_low": layout.number("From", help="The 90% interval."),
        "difficulty_high": layout.number("To"),
        "source": layout.text("Kind"),
        "n": layout.number("Responses", 0),
    }
    if not difficulties.why_unblended:
        columns["predicted"] = layout.number("Predicted")
        columns["observed"] = layout.number("Observed", help="From the item's responses alone.")
        columns["worth"] = layout.number("Prediction's worth", 0, help="In responses.")
    if known.empty:
        st.info("No item of the bank has responses or a usable prediction yet.")
        return
    items.item_table(items.search(known, "difficulties"), "difficulties", columns)
    with st.container(border=True):
        item_id = items.item_picker(findings.bank, known["item_id"].tolist(), "difficulties")
        left, right = st.columns(2, gap="medium")
        with left:
            case_file.item_as_sat(findings, None, item_id, rationales=False)
        with right:
            if why_not := WITHOUT_DIFFICULTY.get(known.set_index("item_id")["source"][item_id]):
                st.warning(why_not)
            else:
                layout.plot(three_difficulties(difficulties, item_id))
    with st.container(horizontal=True):
        files.table_downloads(
            "Difficulties", "difficulties", lambda: {"items": difficulty_table(difficulties, findings.history)}
        )


def planner(findings: Findings, difficulties: Difficulties) -> None:
    if not (difficulties.items["source"] == "predicted").any():
        st.info("Planning needs unpiloted items, and a model with shown skill on this bank: see the Models page.")
        return
    # The latest cut score that is on the scale.
    cuts = [
        each.analysis.ability_at(each.administration.cut)
        for each in findings.administrations
        if each.analysis and each.is_on_scale and each.administration.cut and difficulties.target == "b"
    ]
    cut = next((ability for ability in reversed(cuts) if ability is not None), 0.0)
    first, second, third = st.columns(3)
    slots = first.number_input("Slots in the pilot", 1, None, 5)
    hint = "On the bank's scale. It starts at the latest cut score, if one is set."
    ability = second.number_input("Target ability θ", -10.0, 10.0, round(cut, 2), 0.1, help=hint)
    precision = third.number_input("Standard error wanted for each difficulty", 0.01, 2.0, 0.2, 0.05)
    plan = plan_pilot(difficulties, slots, ability, precision, findings.retired)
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
        "difficulty": layout.number("Predicted"),
        "expected_information": layout.number("Expected information", 3),
        "responses_needed": layout.number("Responses needed", 0),
    }
    items.item_table(plan.assign(stem=[findings.bank[name].stem for name in plan["item_id"]]), "plan", columns, 420)
    st.caption("It assumes the bank's typical slope, and pilot takers like the bank's own. Retired items are left out.")
    with st.container(horizontal=True):
        files.table_downloads("Plan", "pilot-plan", lambda: {"plan": plan})
