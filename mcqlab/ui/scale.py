"""How an administration stands to the bank's scale, its anchors, and what sets that scale."""

from functools import partial

import streamlit as st

from mcqlab.charts.link import old_against_new
from mcqlab.measure.linking import LEFT_OUT, AnalysedAdministration, Link
from mcqlab.store import Project
from mcqlab.ui import layout, messages
from mcqlab.workflows import scale


def link_to_scale(project: Project, analysed: AnalysedAdministration) -> None:
    if analysed.link and len(analysed.link.common):
        left, right = st.columns([2, 3], gap="medium")
        with left:
            layout.plot(old_against_new(analysed.link))
        with right:
            _anchors(project, analysed, analysed.link)
    elif analysed.is_on_scale:
        st.caption(
            "The others are linked to it through the items that they share, in the same words and with the same key."
        )
    _source(project)


def _anchors(project: Project, analysed: AnalysedAdministration, link: Link) -> None:
    administration = analysed.administration
    causes = link.common["left_out"].mask(link.common["is_suspect"], "suspect")
    table = link.common.assign(left_out=causes.map(LEFT_OUT)).sort_values("is_anchor", kind="stable")
    columns = {
        "is_anchor": st.column_config.CheckboxColumn("Anchor"),
        "item_id": layout.text("Item"),
        "bank_b": layout.number("Before"),
        "b": layout.number("Here", help="At the slope that it had before."),
        "drift": layout.number("Drift", help="Above 0 if it is harder here."),
        "se_drift": layout.number("SE"),
        "left_out": layout.text("Note", 200),
    }
    key = f"anchors-{administration.number}-{project.revision(*scale.SCALE_TOPICS)}"
    with st.form(key, border=False), messages.shown_errors():
        ticked = st.data_editor(
            table[list(columns)],
            column_config=columns,
            disabled=list(columns)[1:],
            hide_index=True,
            height=340,
            placeholder="",
            key=f"{key}-table",
        )
        has_chosen = any(column.source.is_anchor is not None for column in administration.columns)
        with st.container(horizontal=True):
            if st.form_submit_button("Link through the ticked items"):
                scale.choose_anchors(project, administration.number, set(ticked["item_id"][ticked["is_anchor"]]))
                st.rerun()
            if has_chosen and st.form_submit_button("Choose them for me again"):
                scale.choose_anchors(project, administration.number, None)
                st.rerun()


def _source(project: Project) -> None:
    sources, current = scale.list_scale_sources(project), scale.get_scale(project).source
    if not sources:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = list(sources).index(current) if current in sources else None
        picked = st.selectbox(
            "The bank's scale is set by",
            list(sources),
            index,
            sources.__getitem__,
            placeholder="Nothing yet",
            key=f"scale-source-{current}",
        )
        if st.button("Change the scale", disabled=picked == current) and picked:
            lines = scale.describe_scale_change(project, picked)
            layout.confirm(
                "Change the bank's scale?", lines, "Change it", partial(scale.set_scale_source, project, picked)
            )
