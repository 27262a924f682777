"""An administration's common items, old against new."""

from itertools import cycle, islice

import plotly.graph_objects as go

from mcqlab.charts import theme
from mcqlab.measure.linking import Link


def old_against_new(link: Link) -> go.Figure:
    """Items that have not changed lie along the diagonal. Those that are left out are named."""
    figure = theme.figure("Difficulty on the bank's scale before", "Difficulty here, at the same slope", 400)
    common = link.common
    ends = [common[["bank_b", "b"]].min(axis=None) - 0.3, common[["bank_b", "b"]].max(axis=None) + 0.3]
    figure.add_scatter(
        x=ends, y=ends, mode="lines", line={"color": theme.GREY, "width": 1}, showlegend=False, hoverinfo="skip"
    )
    kinds = ((True, "Anchor", theme.BLUE, "circle"), (False, "Left out", theme.RED, "x"))
    for is_anchor, name, colour, symbol in kinds:
        rows = common[common["is_anchor"] == is_anchor].sort_values("b")
        figure.add_scatter(
            x=rows["bank_b"],
            y=rows["b"],
            text=rows["item_id"].map(theme.literal),
            name=name,
            mode="markers" if is_anchor or len(rows) > 15 else "markers+text",
            textposition=[f"middle {side}" for side in islice(cycle(["right", "left"]), len(rows))],
            marker={"color": colour, "symbol": symbol, "size": 9},
            hovertemplate="%{text}: %{x:.2f} before, %{y:.2f} here<extra></extra>",
        )
    return figure.update_layout(showlegend=True)
