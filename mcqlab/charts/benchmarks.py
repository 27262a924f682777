"""Curves, leaderboards and rank charts of a benchmark."""

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcqlab.benchmarks import Benchmark
from mcqlab.benchmarks.ranks import RANKINGS, TOP
from mcqlab.charts import theme
from mcqlab.measure import irt

_LEADERS = 40


def information_over_abilities(benchmark: Benchmark, form: pd.DataFrame | None = None, height: int = 340) -> go.Figure:
    """With a short `form`, its curve instead of the whole benchmark's."""
    curve, figure = benchmark.information, theme.figure("Ability θ (this benchmark's own scale)", "Models", height)
    counts, edges = np.histogram(
        benchmark.models["theta"], np.arange(curve["theta"].min(), curve["theta"].max() + 0.25, 0.25)
    )
    figure.add_bar(x=edges[:-1] + 0.125, y=counts, name="Models", marker_color=theme.translucent(theme.ORANGE, 0.6))
    lines = {"All items": curve["information"], "Without those solved by all or none": curve["information_observed"]}
    lines = lines if form is None else {"The short form": irt.information(form, curve["theta"])}
    for (name, values), dash in zip(lines.items(), ("solid", "dash"), strict=False):
        figure.add_scatter(x=curve["theta"], y=values, name=name, yaxis="y2", line={"color": theme.BLUE, "dash": dash})
    front = {"title": "Test information", "overlaying": "y", "side": "left", "rangemode": "tozero", "tickmode": "auto"}
    return figure.update_layout(yaxis={"side": "right", "showgrid": False}, yaxis2=front, bargap=0.05)


def leaderboard(benchmark: Benchmark) -> go.Figure:
    models = benchmark.models.head(_LEADERS)
    figure = theme.figure("Ability θ, with 95% intervals", "", 90 + 19 * len(models))
    tied = models["best_rank"] == 1
    for name, part, colour, symbol in (
        ("Cannot be told from the best", models[tied], theme.ORANGE, "diamond"),
        ("Below the best", models[~tied], theme.BLUE, "circle"),
    ):
        errors = {"array": part["high"] - part["theta"], "width": 0}
        marker = {"color": colour, "symbol": symbol, "size": 8}
        figure.add_scatter(
            x=part["theta"],
            y=part["model"].map(theme.literal),
            error_x=errors,
            mode="markers",
            marker=marker,
            name=name,
        )
    order = models["model"].map(theme.literal).tolist()[::-1]
    return figure.update_yaxes(type="category", categoryorder="array", categoryarray=order, dtick=1)


def rank_changes(benchmark: Benchmark) -> alt.LayerChart:
    top = benchmark.models.head(TOP).set_index("model")[list(RANKINGS)].rename(columns=RANKINGS)
    # Ties keep the order by θ, so that every crossing is a real change.
    ranks = top.rank(ascending=False, method="first").reset_index().melt("model", var_name="by", value_name="rank")
    hover = alt.selection_point(fields=["model"], on="pointerover")
    base = alt.Chart(ranks, height=60 + 22 * len(top)).encode(
        x=alt.X(
            "by:N",
            sort=list(RANKINGS.values()),
            title=None,
            axis=alt.Axis(labelAngle=0, orient="top"),
            scale=alt.Scale(padding=0.3),
        ),
        y=alt.Y("rank:O", title=f"Rank among the top {len(top)}", axis=alt.Axis(orient="right")),
    )
    lines = base.mark_line(point=True).encode(
        color=alt.Color("model:N", legend=None, sort=list(top.index), scale=alt.Scale(range=list(theme.CATEGORIES))),
        opacity=alt.condition(hover, alt.value(0.9), alt.value(0.15)),
        tooltip=["model:N", "by:N", "rank:Q"],
    )
    names = base.transform_filter(alt.datum.by == RANKINGS["theta"]).mark_text(
        align="right", dx=-8, limit=220, color=theme.GREY
    )
    chart: alt.LayerChart = lines.add_params(hover) + names.encode(text="model:N")
    return chart


def item_map(benchmark: Benchmark, flags: pd.DataFrame, labels: dict[str, str]) -> go.Figure:
    figure = theme.figure("Difficulty b", "Discrimination a", 400).update_layout(showlegend=True)
    kinds = benchmark.items["item_id"].map(flags.set_index("item_id")["rule"].map(labels)).fillna("No flag")
    for index, kind in enumerate(["No flag", *labels.values()]):
        part = benchmark.items[kinds == kind]
        marker = {
            "color": (theme.SKY, theme.RED, theme.GREEN, theme.GREY)[index],
            "symbol": theme.SYMBOLS[index],
            "size": 7 if index else 5,
        }
        figure.add_scatter(
            x=part["b"],
            y=part["a"],
            text=part["item_id"].map(theme.literal),
            mode="markers",
            marker=marker,
            name=f"{kind} ({len(part):,})",
        )
    return figure
