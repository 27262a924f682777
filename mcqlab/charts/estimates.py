"""An item's predicted, observed and blended difficulty, side by side."""

import pandas as pd
import plotly.graph_objects as go

from mcqlab.charts import theme
from mcqlab.measure.blending import Estimates


def three_estimates(estimates: Estimates, item_id: str) -> go.Figure:
    row = estimates.item(item_id)
    figure = theme.figure(f"Difficulty ({estimates.scale}), with 90% intervals", "", 170)
    figure.update_layout(showlegend=False, margin_t=5, yaxis={"autorange": "reversed", "type": "category"})
    if row is None:
        return figure
    parts = [("predicted", "Predicted", theme.PREDICTED), ("observed", f"Observed ({row['n']:,})", theme.OBSERVED)]
    if row["source"] != "predicted":
        parts.append(("estimate", row["source"].capitalize(), theme.GREEN))
    for name, label, colour in (part for part in parts if pd.notna(row[part[0]])):
        errors = {"array": [row[f"{name}_high"] - row[name]], "width": 4}
        figure.add_scatter(
            x=[row[name]], y=[label], error_x=errors, mode="markers", marker={"color": colour, "size": 10}, name=""
        )
    return figure
