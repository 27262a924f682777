"""One item's level, its shaded text and its attention."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from mcqlab.charts.attention import attention_heatmap, shaded_text
from mcqlab.core.items import LETTERS, Bank, Item, Option
from mcqlab.formats.tables import clean_text
from mcqlab.ml.indra import LEVELS
from mcqlab.ml.indra.results import Explanation
from mcqlab.store import Project
from mcqlab.ui import items, layout, messages
from mcqlab.workflows import levels

_Result = TypeVar("_Result")
_QUICK_REMOVAL_WORDS = 45


def pick_item(bank: Bank) -> Item | None:
    if not st.toggle("Type an item instead"):
        return bank[items.item_picker(bank, list(bank.by_id), "attention")]
    with st.form("typed-item"):
        left, right = st.columns(2)
        stem = clean_text(left.text_area("Stem"))
        texts = [
            text
            for line in right.text_area("Options, one to a line, the key first").splitlines()
            if (text := clean_text(line))
        ]
        st.form_submit_button("Show")
    if not stem or not 2 <= len(texts) <= len(LETTERS):
        st.caption("Give a stem and 2 to 10 options.")
        return None
    return Item("The typed item", stem, tuple(Option(LETTERS[n], text, n == 0) for n, text in enumerate(texts)))


def item_attention(project: Project, item: Item) -> None:
    with st.spinner("Reading the item. The first time downloads an encoder of 470 MB."):
        explanation = _kept(levels.explain_item, project, item)
    _level(project, explanation.item)
    words = explanation.words
    shadings = (
        ("Discrimination a", "How strongly a word's match with others counts; 1 is average.", words["a"], 1.0),
        ("Difficulty b", "A high b means less attention. It is not an IRT difficulty.", words["b"], 0.0),
        (
            "Attention received",
            "Times an even share. Attention is no explanation by itself.",
            words["attention"] * len(words),
            1.0,
        ),
    )
    cells = [*st.columns(2, border=True), *st.columns(2, border=True)]
    for cell, (title, meaning, values, centre) in zip(cells, shadings, strict=False):
        cell.markdown(f"**{title}**  \n:gray[{meaning}]")
        cell.html(shaded_text(explanation, item, values, centre))
    _heatmap(explanation)
    with cells[-1]:
        _removal(project, item, explanation)


def _level(project: Project, row: dict[str, Any]) -> None:
    lines = [levels.get_level_facts(project).describe(row["script"])]
    left, right = st.columns([1, 3])
    left.metric("Predicted level", row["predicted_level"] or "Withheld")
    if row["predicted_level"]:
        left.caption(" · ".join(f"{level} {row[f'p_{level.lower()}']:.0%}" for level in LEVELS))
        lines.append(
            "The percentages are calibrated on the training bank. The level weighs all three equally, "
            "so it need not be the likeliest."
        )
    if row["is_cut"]:
        lines.append("The text was too long, so its start was cut. The options are whole.")
    with right:
        messages.cautions(lines)


def _removal(project: Project, item: Item, explanation: Explanation) -> None:
    st.markdown(
        "**Effect of each word**  \n:gray[What it adds to P(Hard) − P(Easy), in points, against leaving it out.]"
    )
    if not explanation.item["predicted_level"]:
        st.caption("There is no prediction to explain.")
    elif len(explanation.words) <= _QUICK_REMOVAL_WORDS or st.toggle(
        "Work it out (a long item takes a while)", key=f"removal-{item.item_id}"
    ):
        with st.spinner("Leaving out each word in turn"):
            st.html(
                shaded_text(explanation, item, 100 * _kept(levels.word_removal, project, item), 0.0, least_reach=1.0)
            )


def _heatmap(explanation: Explanation) -> None:
    left, right = st.columns([3, 2], gap="medium")
    entropies, words = explanation.entropies, explanation.words
    with left:
        step = st.slider("Refinement step", 0, len(entropies) - 1, len(entropies) - 1) if len(entropies) > 1 else 0
        layout.plot(attention_heatmap(explanation, step))
    with right:
        st.markdown("**Entropy at each step** (lower is more focused)")
        st.dataframe(pd.DataFrame([entropies], ["Bits"]).add_prefix("Step ").round(3))
        st.markdown("**Mean a and b, and total attention, by part**")
        columns = {"part": layout.text("Part"), "a": layout.number("a"), "b": layout.number("b")}
        layout.table(
            _named_parts(explanation.by_part.reset_index()), columns | {"attention": layout.number("Attention")}
        )
        word = st.selectbox(
            "Neighbours in the word graph of", words.index, format_func=lambda n: f"{n + 1}. {words['token'][n]}"
        )
        columns = {"token": layout.text("Word"), "part": layout.text("Part"), "linked_by": layout.text("Linked by")}
        columns |= {name: layout.number(name.capitalize()) for name in ("weight", *explanation.kernels)}
        layout.table(_named_parts(explanation.neighbours(word)), columns)


def _named_parts(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(part=table["part"].str.replace("_", " ").str.title())


def _kept(compute: Callable[[Project, Item], _Result], project: Project, item: Item) -> _Result:
    """The last result of each kind, so that moving the slider runs no model."""
    key = (levels.model_key(project), item)
    if st.session_state.get(compute.__name__, (None,))[0] != key:
        st.session_state[compute.__name__] = (key, compute(project, item))
    result: _Result = st.session_state[compute.__name__][1]
    return result
