"""The simulated students of one item, and predictions against what was observed."""

import pandas as pd
import plotly.graph_objects as go

from mcqlab.charts import theme
from mcqlab.core.items import LETTERS, Item


def students_by_difficulty(students: pd.DataFrame, ordered: bool) -> go.Figure:
    marker = {
        "color": students["difficulty"],
        "colorscale": theme.SEQUENTIAL,
        "size": 5,
        "colorbar": {"title": {"text": "Difficulty for the student", "side": "right"}, "thickness": 12},
    }
    return _axes(ordered).add_trace(_points(students, marker=marker))


def students_by_option(students: pd.DataFrame, ordered: bool, item: Item) -> go.Figure:
    # A legend that wraps needs the margin to grow.
    figure = _axes(ordered).update_layout(showlegend=True, margin={"r": 10, "autoexpand": True})
    for letter, group in students.groupby("likeliest_option"):
        index = LETTERS.index(str(letter))
        marker = {"color": theme.CATEGORIES[index], "symbol": theme.SYMBOLS[index], "size": 5}
        figure.add_trace(
            _points(group, marker=marker, name=theme.option_label(str(letter), letter in item.key_letters))
        )
    return figure


def predicted_against_observed(rows: pd.DataFrame, scale: str) -> go.Figure:
    """`rows` has `item_id`, `predicted`, `observed` and `half_width`."""
    figure = theme.figure(f"Predicted while held out ({scale})", f"Observed ({scale})", 380)
    ends = [rows[["predicted", "observed"]].min().min(), rows[["predicted", "observed"]].max().max()]
    figure.add_scatter(x=ends, y=ends, mode="lines", line={"color": theme.GREY, "dash": "dot"}, name="Perfect")
    inside = (rows["predicted"] - rows["observed"]).abs() <= rows["half_width"]
    for name, part, colour, symbol in (
        ("Inside its interval", rows[inside], theme.BLUE, "circle"),
        ("Outside", rows[~inside], theme.RED, "x"),
    ):
        figure.add_scatter(
            x=part["predicted"],
            y=part["observed"],
            text=part["item_id"].map(theme.literal),
            mode="markers",
            name=name,
            marker={"color": colour, "symbol": symbol, "size": 6, "opacity": 0.7},
            hovertemplate="%{text}<br>Predicted %{x:.2f}, observed %{y:.2f}<extra></extra>",
        )
    return figure


def _axes(ordered: bool) -> go.Figure:
    if ordered:
        figure = theme.figure("Overall knowledge (SD)", "Leaning among distractors")
    else:
        figure = theme.figure("First axis (no set meaning)", "Second axis (no set meaning)")
    # Where margins are left to grow, Plotly draws every point twice.
    fixed = {"automargin": False, "title_standoff": 16}
    return figure.update_layout(margin={"l": 60, "r": 72, "b": 56, "autoexpand": False}, xaxis=fixed, yaxis=fixed)


def _points(students: pd.DataFrame, **style: object) -> go.Scatter:
    return go.Scatter(
        x=students["axis_1"],
        y=students["axis_2"],
        mode="markers",
        customdata=students[["difficulty", "p_correct", "likeliest_option"]],
        hovertemplate=(
            "Difficulty %{customdata[0]:.2f}<br>Chance of a right answer %{customdata[1]:.0%}"
            "<br>Likeliest option %{customdata[2]}<extra></extra>"
        ),
        **style,
    )
