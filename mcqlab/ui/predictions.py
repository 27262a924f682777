"""A bank's predicted difficulties, and one item's simulated students."""

import pandas as pd
import streamlit as st

from mcqlab.charts import bars, students, theme
from mcqlab.core.items import Bank, Item
from mcqlab.core.statistics import Statistics
from mcqlab.ml.difficulty import ROUTES, SCALES, ItemPrediction, Predictions, describe, observed_difficulty
from mcqlab.store import Project
from mcqlab.ui import items, layout, messages
from mcqlab.workflows.predictions import get_classroom, get_prediction_table, required_predictions
from mcqlab.workflows.training import get_backtest

_PANEL = "difficulty-panel"


def model_summary(project: Project, predictions: Predictions, bank: Bank) -> None:
    backtest, stands = get_backtest(project)
    lines = describe.caveats(predictions, backtest.verdict if backtest and stands else None)
    if waiting := len(bank) - len(predictions.bank):
        lines.insert(0, f"New or edited items that have no prediction yet: {waiting:,}. Run inference again.")
    messages.cautions([*describe.describe_routes(predictions), *lines])


def overview(project: Project, predictions: Predictions) -> None:
    scale, level = SCALES[predictions.model.target], f"{predictions.model.level:.0%}"
    left, right = st.columns([7, 3])
    with left:
        columns = {
            "item_id": layout.text("Item"),
            "stem": layout.text("Stem", 220),
            "predicted_difficulty": layout.number("Predicted", help=f"Difficulty as {scale}; higher is harder."),
            "predicted_low": layout.number("From", help=f"The lower end of the {level} interval."),
            "predicted_high": layout.number("To", help=f"The upper end of the {level} interval."),
            "observed_difficulty": layout.number("Observed", help=f"From the item's own statistics, as {scale}."),
            "predicted_p": layout.number("Predicted p"),
            "predicted_from": layout.text("Inputs"),
            "predicted_caution": layout.text("Caution"),
        }
        items.item_table(
            items.search(get_prediction_table(project), "difficulty"), "difficulty", columns, 248, panel=_PANEL
        )
    with right:
        title = f"Predicted difficulty ({scale})"
        st.altair_chart(bars.histogram(predictions.items["predicted_difficulty"], title, "Items", 16, 300))


@st.fragment(key=_PANEL)
def item_panel(project: Project) -> None:
    with st.container(border=True), messages.shown_errors():
        predictions, ids = required_predictions(project), get_prediction_table(project)["item_id"].tolist()
        item = predictions.bank[items.item_picker(predictions.bank, ids, "difficulty")]
        prediction = predictions.by_id[item.item_id]
        left, right = st.columns(2, gap="medium")
        with left:
            items.item_text(item)
        with right:
            _figures(item, prediction, predictions)
        messages.cautions(prediction.cautions)
        _charts(project, predictions, item)


def _figures(item: Item, prediction: ItemPrediction, predictions: Predictions) -> None:
    model, bank = predictions.model, predictions.bank
    statistics, p = bank.statistics_of(item), bank.observed_p(item)
    scale, rough = SCALES[model.target], "" if predictions.fitted_to_bank else "Rough "
    predicted, observed = st.columns([6, 5])
    with predicted:
        st.metric(f"Predicted difficulty ({scale})", f"{prediction.difficulty:+.2f}")
        lines = [f"{rough}{model.level:.0%} interval: {prediction.low:+.2f} to {prediction.high:+.2f}"]
        if prediction.p is not None:
            lines.append(f"{prediction.p:.0%} correct ({prediction.p_low:.0%} to {prediction.p_high:.0%})")
        lines.append(
            f"From {ROUTES[prediction.route]}" + (", held out of training" if prediction.fold is not None else "")
        )
        st.caption("  \n".join(lines))
    with observed:
        if (value := observed_difficulty(bank, item, model.target)) is not None:
            st.metric(f"Observed difficulty ({scale})", f"{value:+.2f}")
        elif not bank.is_piloted(item):
            st.metric("Observed difficulty", None)
            st.caption("Not piloted yet")
        if p is not None:
            people = f" of {statistics.respondents:,}" if statistics.respondents else ""
            st.text(f"{p:.0%} correct{people}, in {statistics.observed_in or 'your file'}")
        if statistics.difficulty is not None:
            kind = statistics.parameter_source.capitalize()
            st.caption(
                f"{kind} IRT b: {statistics.difficulty:+.2f}" + ("" if model.target == "b" else ", on another scale")
            )


def _charts(project: Project, predictions: Predictions, item: Item) -> None:
    scale = SCALES[predictions.model.target]
    with st.spinner("Sampling the students"):
        room = get_classroom(project, item.item_id)
    scatter, histogram, options = st.columns([4, 3, 3])
    with scatter:
        st.markdown("**1,000 simulated students**")
        by_option = st.session_state.get("colour-by") == "Likeliest option"
        layout.plot(
            students.students_by_option(room.students, room.ordered, item)
            if by_option
            else students.students_by_difficulty(room.students, room.ordered),
        )
    with histogram:
        st.markdown("**How hard it is for each of them**")
        st.altair_chart(
            bars.histogram(room.students["difficulty"], f"Difficulty for the student ({scale})", "Students")
        )
    with options:
        st.markdown("**Which option is chosen**")
        _option_chart(item, predictions.by_id[item.item_id], predictions.bank.statistics_of(item))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choices = ["Difficulty", "Likeliest option"]
        st.segmented_control(
            "Colour by", choices, default=choices[0], required=True, key="colour-by", persist_state="session"
        )
        st.caption(
            f"Only the students' average is learned. Their spread follows a slope of {room.slope:.2f} "
            f"({room.slope_source}), and their leaning among distractors is only an illustration."
            if room.ordered
            else "Only the students' average is learned, so the axes and the spread have no set meaning."
        )


def _option_chart(item: Item, prediction: ItemPrediction, statistics: Statistics) -> None:
    known = {"Predicted": prediction.shares, "Observed": statistics.option_shares}
    labels = [theme.option_label(option.letter, option.is_key) for option in item.options]
    shares = pd.DataFrame({source: values for source, values in known.items() if values}, index=labels)
    if shares.empty:
        st.caption("This model was fitted on IRT difficulties alone, so it cannot say which options are chosen.")
    else:
        st.altair_chart(bars.option_shares(shares))
