"""Item and test curves of an analysis."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from mcqlab.charts import theme
from mcqlab.core.proportions import wilson_interval
from mcqlab.core.responses import UNREADABLE
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.classical.options import OMITTED_LABEL

_MOST_CURVES = 8


def option_curves(analysis: Analysis, item_id: str) -> go.Figure:
    figure = theme.figure("Fifths by total score, lowest first", "Share choosing it")
    figure.update_layout(yaxis={"range": [0, 1.02], "tickformat": ".0%"}, xaxis={"dtick": 1}, showlegend=True)
    options = analysis.options_of(item_id)
    shown = options[options["is_key"] | options.index.isin(options.nlargest(_MOST_CURVES, "count").index)]
    shown = shown.sort_values("option", key=lambda labels: labels.isin([OMITTED_LABEL, UNREADABLE]), kind="stable")
    curves = analysis.curves_of(item_id)
    for index, option in enumerate(shown.itertuples()):
        rows = curves[curves["option"] == option.option]
        figure.add_scatter(
            x=rows["band"],
            y=rows["share"],
            name=theme.option_label(theme.literal(option.option[:20]), option.is_key),
            mode="lines+markers",
            line={"color": theme.CATEGORIES[index % 10], "width": 3.5 if option.is_key else 1.5},
            marker={"symbol": theme.SYMBOLS[index % 10], "size": 7},
        )
    return figure


def item_curve(analysis: Analysis, item_id: str) -> go.Figure:
    figure = theme.figure("Ability θ", "Proportion correct").update_yaxes(range=[0, 1.02], tickformat=".0%")
    theta = analysis.information["theta"].to_numpy()
    model = irt.probability(analysis.items[analysis.items["item_id"] == item_id], theta)[0]
    figure.add_scatter(x=theta, y=model, mode="lines", name="Model", line_color=theme.PREDICTED)
    if analysis.fit:
        rows = analysis.fit.observed[analysis.fit.observed["item_id"] == item_id]
        low, high = wilson_interval(rows["p_value"], rows["n"])
        errors = {"array": high - rows["p_value"], "arrayminus": rows["p_value"] - low, "thickness": 1, "width": 0}
        figure.add_scatter(
            x=rows["theta"],
            y=rows["p_value"],
            error_y=errors,
            mode="markers",
            name="Observed (95%)",
            marker_color=theme.OBSERVED,
        )
    return figure


def test_information(analysis: Analysis, cut: float | None) -> go.Figure:
    table = analysis.information
    figure = theme.figure("Ability θ", "Test information").update_yaxes(rangemode="tozero")
    figure.add_scatter(x=table["theta"], y=table["information"], name="Information", line_color=theme.BLUE)
    figure.add_scatter(
        x=table["theta"], y=table["se"], name="Standard error", yaxis="y2", line={"color": theme.RED, "dash": "dash"}
    )
    top = min(table["se"].max(), 4 * table["se"].min())
    figure.update_layout(
        yaxis2={
            "title": "Standard error",
            "overlaying": "y",
            "side": "right",
            "range": [0, top],
            "showgrid": False,
            "tickmode": "auto",
        }
    )
    if cut and (theta := analysis.ability_at(cut)) is not None:
        error = np.interp(theta, table["theta"], table["se"])
        label = f"Cut {cut:.0%}: θ {theta:.2f}, SE {error:.2f}"
        figure.add_vline(
            theta,
            opacity=1,
            line={"color": theme.GREY, "dash": "dot", "width": 1.5},
            annotation_text=label,
            annotation_position="bottom right",
        )
    return figure


def wright_map(analysis: Analysis) -> go.Figure:
    """People and items on one scale. An item beyond the map is drawn at its edge."""
    ends = analysis.information["theta"].iloc[[0, -1]].to_numpy()
    edges = np.linspace(ends[0], ends[1], 33)
    middles = (edges[:-1] + edges[1:]) / 2
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.01, subplot_titles=("People", "Items"))
    people = np.histogram(analysis.persons["theta"].dropna().clip(*ends), edges)[0]
    figure.add_bar(x=people, y=middles, orientation="h", marker_color=theme.SKY, name="People", row=1, col=1)
    items = analysis.items.dropna(subset="b")
    band = np.clip(np.digitize(items["b"], edges) - 1, 0, len(middles) - 1)
    figure.add_scatter(
        x=items.groupby(band).cumcount() + 1,
        y=middles[band],
        text=items["item_id"].map(theme.literal),
        customdata=items["b"],
        mode="markers",
        marker={"color": theme.BLUE, "symbol": "square", "size": 7},
        hovertemplate="%{text}: b = %{customdata:.2f}<extra></extra>",
        row=1,
        col=2,
    )
    figure.update_layout(
        height=theme.HEIGHT, showlegend=False, margin={"l": 10, "r": 10, "t": 30, "b": 10}, bargap=0.05
    )
    figure.update_layout(
        xaxis_autorange="reversed",
        xaxis2={"visible": False, "rangemode": "tozero"},
        yaxis_title="Ability θ and difficulty b",
    )
    return figure.update_annotations(font_size=13)
