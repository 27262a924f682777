"""An item's own text, shaded word by word, and its attention heatmap."""

import html

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from mcqlab.charts import theme
from mcqlab.core.items import Item
from mcqlab.ml.indra.results import Explanation

_STRONGEST = 0.7


def shaded_text(
    explanation: Explanation, item: Item, values: ArrayLike, centre: float, least_reach: float = 1e-6
) -> str:
    """HTML, with every character of the user's escaped. Orange is above `centre` and blue below it."""
    gaps = np.asarray(values, float) - centre
    reach, words, text = max(float(np.abs(gaps).max()), least_reach), explanation.words, explanation.text
    lines = []
    for part, (position, end) in explanation.spans.items():
        line = f"<b>{theme.option_label(part, part in item.key_letters)}</b>&ensp;" if len(part) == 1 else ""
        for index in words.index[words["start"].between(position, end - 1)]:
            start, word = words["start"][index], words["token"][index]
            line += html.escape(text[position:start]) + _chip(word, gaps[index] / reach, f"{gaps[index] + centre:.3f}")
            position = start + len(word)
        lines.append(f"<div>{line}{html.escape(text[position:end])}</div>")
    legend = " ".join(_chip(f"{centre + gap:.2f}", gap / reach, "") for gap in (gaps.min(), 0, gaps.max()))
    return f'<div style="line-height: 2; white-space: pre-wrap">{"".join(lines)}<small>Scale: {legend}</small></div>'


def attention_heatmap(explanation: Explanation, step: int) -> go.Figure:
    """The axes are positions, so repeated words stay apart; the colours are the same for every step."""
    labels = [theme.literal(word) for word in explanation.words["token"]]
    figure = theme.figure("Attended word", "Attending word", int(np.clip(200 + 15 * len(labels), 360, 900)))
    figure.add_heatmap(
        z=explanation.attention[step],
        zmin=0,
        zmax=float(explanation.attention.max()),
        colorscale=theme.SEQUENTIAL,
        colorbar={"thickness": 12},
        hovertemplate="%{y} → %{x}: %{z:.3f}<extra></extra>",
    )
    ticks = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": labels, "tickfont_size": 11}
    return figure.update_xaxes(tickangle=-60, **ticks).update_yaxes(autorange="reversed", **ticks)


def _chip(text: str, strength: float, title: str) -> str:
    colour = theme.translucent(theme.ORANGE if strength > 0 else theme.SKY, round(_STRONGEST * abs(strength), 3))
    style = f"background: {colour}; border-radius: 3px; padding: 2px"
    return f'<span class="word" title="{title}" style="{style}">{html.escape(text)}</span>'
