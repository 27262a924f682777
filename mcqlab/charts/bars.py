"""Histograms and bars. Values are binned here, so a chart's size does not grow with the data."""

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mcqlab.charts import theme
from mcqlab.measure.analysis import Analysis


def histogram(
    values: ArrayLike, title: str, counted: str, bins: ArrayLike = 24, height: int = theme.HEIGHT
) -> alt.Chart:
    counts, edges = np.histogram(np.asarray(values, dtype=float), bins=bins)
    frame = pd.DataFrame({"start": edges[:-1], "end": edges[1:], "count": counts})
    chart: alt.Chart = (
        alt.Chart(frame, height=height)
        .mark_bar(color=theme.BLUE, binSpacing=1)
        .encode(
            x=alt.X("start:Q", bin="binned", title=title, axis=alt.Axis(tickCount=7, format="~r")),
            x2="end:Q",
            y=alt.Y("count:Q", title=counted, axis=alt.Axis(tickMinStep=1, format=",d")),
            tooltip=[
                alt.Tooltip("start:Q", format=".2f", title="From"),
                alt.Tooltip("end:Q", format=".2f", title="To"),
                alt.Tooltip("count:Q", title=counted),
            ],
        )
    )
    return chart


def scores(analysis: Analysis) -> alt.Chart:
    """Whole scores to a bar; or proportions, where people took different forms."""
    persons = analysis.persons
    if not (form := analysis.whole_test):
        return histogram(persons["score"] / persons["items_shown"].clip(1), "Proportion correct", "People")
    width = 1 + form.possible // 60
    return histogram(persons["score"], "Total score", "People", np.arange(-0.5, form.possible + width, width))


def option_shares(shares: pd.DataFrame) -> alt.LayerChart:
    """`shares` has a row per option, labelled by its index, and the columns Predicted, Observed or both."""
    frame = shares.rename_axis("option").reset_index().melt("option", var_name="source", value_name="share")
    sources = list(shares.columns)
    colours = [theme.PREDICTED if source == "Predicted" else theme.OBSERVED for source in sources]
    base = alt.Chart(frame, height=theme.HEIGHT).encode(
        x=alt.X("option:N", title="Option", axis=alt.Axis(labelAngle=0)),
        xOffset=alt.XOffset("source:N", sort=sources),
        y=alt.Y("share:Q", title="Share choosing it", axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
    )
    bars = base.mark_bar().encode(
        color=alt.Color(
            "source:N", scale=alt.Scale(domain=sources, range=colours), legend=alt.Legend(title=None, orient="top")
        )
    )
    # Without the % sign, so that neighbours' labels stay apart in a narrow chart.
    labels = base.transform_calculate(points="round(100 * datum.share)").mark_text(dy=-7, fontSize=11, color=theme.GREY)
    labels = labels.encode(text="points:Q")
    chart: alt.LayerChart = bars + labels
    return chart
