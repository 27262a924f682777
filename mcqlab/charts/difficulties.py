"""An item's predicted, observed and blended difficulty, side by side."""

import pandas as pd
import plotly.graph_objects as go

from mcqlab.charts import theme
from mcqlab.measure.blending import Difficulties


def three_difficulties(difficulties: Difficulties, item_id: str) -> go.Figure:
    row = difficulties.item(item_id)
    figure = theme.figure("Difficulty, with 90% intervals", "", 170)
    figure.update_layout(showlegend=False, margin_t=5, yaxis={"autorange": "reversed", "type": "category"})
    if row is None:
        return figure
    parts = [("predicted", "Predicted", theme.PREDICTED), ("observed", f"Observed ({row['n']:,})", theme.OBSERVED)]
    if row["source"] == "calibrated":
        del parts[1]
    if row["source"] != "predicted":
        parts.append(("difficulty", row["source"].capitalize(), theme.GREEN))
    for name, label, colour in (part for part in parts if pd.notna(row[part[0]])):
        errors = {"array": [row[f"{name}_high"] - row[name]], "width": 4}
        figure.add_scatter(
            x=[row[name]], y=[label], error_x=errors, mode="markers", marker={"color": colour, "size": 10}, name=""
        )
    return figure
