"""One look for both chart libraries. The colours suit colour-blind readers, on light and on dark."""

import html

import plotly.graph_objects as go

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, PINK, SKY, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#C9B900",
)
GREY = "#8A8F98"
CATEGORIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY, "#7B5EA7", "#8C613C")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "hexagon", "triangle-down", "pentagon")
SEQUENTIAL = "Viridis"
PREDICTED, OBSERVED = BLUE, ORANGE
HEIGHT = 300


def figure(x_title: str, y_title: str, height: int = HEIGHT) -> go.Figure:
    layout = {
        "xaxis_title": x_title,
        "yaxis_title": y_title,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
    }
    return go.Figure(layout=layout)


def literal(text: object) -> str:
    """Plotly reads tags in labels, so a user's text is escaped."""
    return html.escape(str(text), quote=False)


def option_label(label: str, is_key: bool) -> str:
    return f"{label} (key)" if is_key else label


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
