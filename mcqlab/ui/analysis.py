"""How a test and its items worked."""

import numpy as np
import pandas as pd
import streamlit as st

from mcqlab import irt
from mcqlab.analysis import Analysis
from mcqlab.bank import Bank
from mcqlab.charts import bars, curves
from mcqlab.project import Project
from mcqlab.project.reviewing import current_findings, cut_score, set_cut_score
from mcqlab.report import analysis_files
from mcqlab.tables.archive import zip_bytes
from mcqlab.ui import files, items, messages, review

_NO_TOOLBAR = {"displayModeBar": False}


def headline(analysis: Analysis) -> None:
    summary = analysis.summary
    figures = {
        "Test takers": f"{summary['people']:,}",
        "Items": f"{summary['items']:,}",
        "Mean score": items.figure(summary["mean_score"], 1),
        "Alpha": items.figure(summary["alpha"]),
        "SEM (points)": items.figure(summary["sem"]),
        "IRT reliability": items.figure(summary.get("marginal_reliability")),
    }
    for column, (label, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value, border=True)
    lines = [analysis.responses.blank_reading + " You can change that under Settings."]
    if calibration := analysis.calibration:
        ending = f"converged in {calibration.iterations} iterations" if calibration.converged else "did not converge"
        lines.append(f"The {irt.MODELS[calibration.model]} model {ending} (logistic, D = 1).")
    messages.notes([*lines, *analysis.notes])
    if len(analysis.forms) > 1:
        st.dataframe(pd.DataFrame(summary["forms"]).rename(index=lambda n: f"Form {n + 1}").round(2), placeholder="")


def item_statistics(project: Project, bank: Bank, analysis: Analysis) -> None:
    columns = {
        "item_id": items.text("Item"),
        "key": items.text("Key"),
        "n": items.number("N", 0),
        "p_value": items.number("p"),
        "item_rest": items.number("Item-rest r"),
        "upper_lower": items.number("Upper-lower", help="p in the top 27% less p in the bottom 27%."),
        "alpha_without": items.number("Alpha without", 3),
        "a": items.number("a"),
        "b": items.number("b", help="Calibrated on these responses."),
        "se_b": items.number("SE of b"),
        **({"c": items.number("c")} if (analysis.items["c"] > 0).any() else {}),
        "infit": items.number("Infit"),
        "outfit": items.number("Outfit"),
        **(
            {}
            if analysis.dif is None
            else {"dif_delta": items.number("DIF delta"), "dif_class": items.text("ETS class")}
        ),
        "note": items.text("Note"),
    }
    items.item_table(items.search(analysis.items, "responses"), "responses", columns)
    flags = current_findings(project).flags
    with st.container(border=True):
        worst_first = dict.fromkeys(
            [*flags["item_id"][flags["item_id"].isin(analysis.items["item_id"])], *analysis.items["item_id"]]
        )
        item_id = items.item_picker(bank, list(worst_first), "responses")
        left, right = st.columns(2, gap="medium")
        with left:
            if item_id in bank.by_id:
                items.item_text(bank[item_id])
            _option_table(analysis, item_id)
        with right:
            review.item_flags(flags, item_id)
        review.observed_item(analysis, item_id)


def whole_test(project: Project, analysis: Analysis) -> None:
    cut = cut_score(project)
    if (
        wanted := st.number_input("Cut score (% correct)", 1.0, 100.0, round(100 * cut, 4), 1.0, width=200) / 100
    ) != cut:
        set_cut_score(project, wanted)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Scores**")
        persons, form = analysis.persons, analysis.single_form
        if form:
            edges = np.arange(-0.5, len(form.columns) + 1 + len(form.columns) // 60, 1 + len(form.columns) // 60)
            st.altair_chart(bars.histogram(persons["score"], "Total score", "People", edges))
        else:
            st.altair_chart(
                bars.histogram(persons["score"] / persons["items_shown"].clip(1), "Proportion correct", "People")
            )
    if analysis.calibration:
        right.markdown("**Who and what lies where** (Wright map)")
        right.plotly_chart(curves.wright_map(analysis), config=_NO_TOOLBAR)
        st.markdown("**Where the test measures well**" + ("" if form else ", with all its items together"))
        st.plotly_chart(curves.test_information(analysis, wanted), config=_NO_TOOLBAR)


def group_differences(analysis: Analysis) -> None:
    if analysis.dif is None:
        st.info("Choose a group column under Settings. The file needs one, such as `group` or `gender`.")
        return
    st.caption(
        "Groups are compared at equal total scores. Class A is negligible, B moderate and C large; p is corrected."
    )
    columns = {
        "item_id": items.text("Item"),
        "reference": items.text("Reference"),
        "focal": items.text("Focal"),
        "n_focal": items.number("Focal N", 0),
        "dif_delta": items.number("MH delta"),
        "dif_class": items.text("ETS class"),
        "dif_favours": items.text("Favours"),
        "dif_q": items.number("MH p", 3),
        "nonuniform_q": items.number("Non-uniform p", 3),
        "logistic_r2": items.number("R² gain", 3),
    }
    items.item_table(analysis.dif.sort_values("dif_delta", key=abs, ascending=False), "dif", columns, 420)


def export(project: Project, analysis: Analysis) -> None:
    files.download(
        "All tables (zip of CSV)",
        "analysis.zip",
        lambda: zip_bytes(analysis_files(current_findings(project), analysis)),
    )


def _option_table(analysis: Analysis, item_id: str) -> None:
    columns = {
        "option": items.text("Option"),
        "is_key": "Key",
        "count": "People",
        "share": items.number("Share"),
        "mean_rest": items.number("Their mean on the rest"),
        "item_rest": items.number("Item-rest r"),
    }
    if len(options := analysis.options_of(item_id)):
        st.dataframe(options, column_config=columns, column_order=list(columns), hide_index=True, placeholder="")
