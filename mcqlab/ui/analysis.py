"""How a test and its items worked."""

from typing import Any

import pandas as pd
import streamlit as st

from mcqlab.charts import bars, curves
from mcqlab.formats.tables.archive import zip_bytes
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.classical import FEWEST_PER_GROUP
from mcqlab.project import Project
from mcqlab.project.banks import own_bank
from mcqlab.project.reviewing import current_findings, cut_score, set_cut_score
from mcqlab.report import analysis_files
from mcqlab.ui import files, items, layout, messages, review


def headline(analysis: Analysis) -> None:
    summary = analysis.summary
    figures = {
        "Test takers": f"{summary['people']:,}",
        "Items": f"{summary['items']:,}",
        "Mean score": layout.figure(summary["mean_score"], 1),
        "Alpha": layout.figure(summary["alpha"]),
        "SEM (points)": layout.figure(summary["sem"]),
        "IRT reliability": layout.figure(summary.get("marginal_reliability")),
    }
    layout.metrics(figures)
    lines = [analysis.responses.blank_reading + " You can change that under Settings."]
    if calibration := analysis.calibration:
        ending = f"converged in {calibration.iterations} iterations" if calibration.converged else "did not converge"
        lines.append(f"The {irt.MODELS[calibration.model]} model {ending} (logistic, D = 1).")
    messages.notes([*lines, *analysis.notes])
    if len(analysis.forms) > 1:
        st.dataframe(pd.DataFrame(summary["forms"]).rename(index=lambda n: f"Form {n + 1}").round(2), placeholder="")


def item_statistics(project: Project, analysis: Analysis) -> None:
    items.item_table(items.search(analysis.items, "responses"), "responses", _item_columns(analysis))
    bank = own_bank(project)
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
            review.option_table(analysis, item_id)
        with right:
            review.item_flags(flags, item_id)
        review.observed_item(analysis, item_id)


def whole_test(project: Project, analysis: Analysis) -> None:
    saved = round(100 * cut_score(project), 4)
    cut = round(st.number_input("Cut score (% correct)", 1.0, 100.0, saved, 1.0, width=200), 4)
    if cut != saved:
        set_cut_score(project, cut / 100)
        st.rerun()
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Scores**")
        st.altair_chart(bars.scores(analysis))
    if analysis.calibration:
        with right:
            st.markdown("**Who and what lies where** (Wright map)")
            layout.plot(curves.wright_map(analysis))
        st.markdown(
            "**Where the test measures well**" + ("" if analysis.single_form else ", with all its items together")
        )
        layout.plot(curves.test_information(analysis, cut / 100))


def group_differences(analysis: Analysis) -> None:
    if analysis.dif is None:
        st.info("Choose a group column under Settings. The file needs one, such as `group` or `gender`.")
        return
    st.caption(
        f"Groups are compared at equal total scores, and need {FEWEST_PER_GROUP} people each. Class A is negligible, "
        "B moderate and C large. Each p is corrected for multiple tests, and shown as at least 0.001."
    )
    columns = {
        "item_id": layout.text("Item"),
        "reference": layout.text("Reference"),
        "focal": layout.text("Focal"),
        "n_focal": layout.number("Focal N", 0),
        "dif_delta": layout.number("MH delta"),
        "dif_class": layout.text("ETS class"),
        "dif_favours": layout.text("Favours"),
        "dif_q": layout.number("MH p", 3),
        "nonuniform_q": layout.number("Non-uniform p", 3),
        "logistic_r2": layout.number("R² gain", 3),
    }
    table = analysis.dif.sort_values("dif_delta", key=abs, ascending=False)
    table[["dif_q", "nonuniform_q"]] = table[["dif_q", "nonuniform_q"]].clip(lower=0.001)
    items.item_table(table, "dif", columns, 420)


def export(project: Project, analysis: Analysis) -> None:
    files.download(
        "All tables (zip of CSV)",
        "analysis.zip",
        lambda: zip_bytes(analysis_files(current_findings(project), analysis)),
    )


def _item_columns(analysis: Analysis) -> dict[str, Any]:
    columns = {
        "item_id": layout.text("Item"),
        "key": layout.text("Key"),
        "n": layout.number("N", 0),
        "p_value": layout.number("p"),
        "item_rest": layout.number("Item-rest r"),
        "upper_lower": layout.number("Upper-lower", help="p in the top 27% less p in the bottom 27%."),
        "alpha_without": layout.number("Alpha without", 3),
        "a": layout.number("a"),
        "b": layout.number("b", help="Calibrated on these responses."),
        "se_b": layout.number("SE of b"),
    }
    if (analysis.items["c"] > 0).any():
        columns["c"] = layout.number("c")
    columns |= {"infit": layout.number("Infit"), "outfit": layout.number("Outfit")}
    if analysis.dif is not None:
        columns |= {"dif_delta": layout.number("DIF delta"), "dif_class": layout.text("ETS class")}
    return columns | {"note": layout.text("Note")}
