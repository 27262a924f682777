"""How a test and its items worked."""

from typing import Any

import pandas as pd
import streamlit as st

from mcqlab.charts import bars, curves
from mcqlab.formats.tables.archive import zip_bytes
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.classical import FEWEST_PER_GROUP
from mcqlab.measure.linking import AnalysedAdministration
from mcqlab.report import Findings
from mcqlab.store import Project
from mcqlab.ui import case_file, decisions, files, items, layout, messages, review
from mcqlab.workflows.administrations import set_cut
from mcqlab.workflows.exports import administration_files
from mcqlab.workflows.findings import get_findings


def headline(analysed: AnalysedAdministration, analysis: Analysis) -> None:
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
    messages.notes([*lines, *analysis.notes, *(analysed.describe_standing() if analysed.is_on_scale else ())])
    messages.cautions(() if analysed.is_on_scale else analysed.describe_standing())
    if len(analysis.forms) > 1:
        columns = {
            "name": layout.text("Form"),
            "people": layout.number("People", 0),
            "items": layout.number("Items", 0),
        }
        labels = {"mean_score": "Mean score", "sd_score": "SD", "alpha": "Alpha", "sem": "SEM"}
        columns |= {name: layout.number(label) for name, label in labels.items()}
        layout.table(pd.DataFrame(summary["forms"]), columns, height=35 * min(len(analysis.forms), 4) + 38)


def item_statistics(project: Project, analysed: AnalysedAdministration, analysis: Analysis) -> None:
    items.item_table(items.search(analysis.items, "responses"), "responses", _item_columns(analysis))
    findings = get_findings(project)
    bank, flags = findings.bank, _own_flags(findings, analysed)
    with st.container(border=True):
        worst_first = dict.fromkeys(
            [*flags["item_id"][flags["item_id"].isin(analysis.items["item_id"])], *analysis.items["item_id"]]
        )
        item_id = items.item_picker(bank, list(worst_first), "responses")
        left, right = st.columns(2, gap="medium")
        with left:
            case_file.item_as_sat(findings, analysed, item_id, rationales=False)
            review.option_table(analysis, item_id)
        with right:
            review.item_flags(flags, item_id)
        review.observed_item(analysis, item_id)


def scoring(project: Project, analysed: AnalysedAdministration) -> None:
    administration, findings = analysed.administration, get_findings(project)
    table = pd.DataFrame(
        {
            "item_id": answers.item_id,
            "version": column.version.number if column.version else None,
            "key": "" if administration.responses.is_scored else answers.key,
            "scoring": answers.scoring if answers.keys else "no key",
        }
        for answers, column in zip(administration.responses.items, administration.columns, strict=True)
    ).sort_values("scoring", key=lambda scoring: scoring == "scored", kind="stable")
    columns = {"item_id": layout.text("Item"), "version": layout.number("Version", 0), "key": layout.text("Key")}
    left, right = st.columns([2, 3], gap="medium")
    with left:
        items.item_table(table, "scoring", columns | {"scoring": layout.text("Scoring")}, 420)
    with right:
        item_id = items.item_picker(findings.bank, table["item_id"].tolist(), "scoring")
        case_file.item_as_sat(findings, analysed, item_id, rationales=False)
        decisions.decision_panel(project, item_id, administration.number)


def whole_test(project: Project, analysed: AnalysedAdministration, analysis: Analysis) -> None:
    number, cut = analysed.administration.number, analysed.administration.cut
    saved = None if cut is None else round(100 * cut, 4)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.number_input(
            "Cut score (% correct)",
            0.0,
            100.0,
            None,
            1.0,
            width=200,
            placeholder="None set",
            key=(key := _cut_key(number, saved)),
        )
        if cut is not None:
            st.text(f"{analysed.passing:,} of {len(analysis.persons):,} reach it.")
    if typed != saved:
        del st.session_state[key]
        set_cut(project, number, None if typed is None else typed / 100)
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
            "**Where the test measures well**" + ("" if analysis.whole_test else ", with all its items together")
        )
        layout.plot(curves.test_information(analysis, cut))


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


def export(project: Project, number: int) -> None:
    files.download("All tables (zip of CSV)", "analysis.zip", lambda: zip_bytes(administration_files(project, number)))


def _cut_key(number: int, saved: float | None) -> str:
    """The field starts at the saved value through its state, since only a field that starts empty can be cleared."""
    st.session_state.setdefault(key := f"cut-{number}-{saved}", saved)
    return key


def _own_flags(findings: Findings, analysed: AnalysedAdministration) -> pd.DataFrame:
    flags = findings.flags
    return flags[flags["administration"].isin(["", analysed.administration.title])].drop(columns="administration")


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
        "b": layout.number("b", help="Calibrated on these responses, and on the bank's scale if they are linked."),
        "se_b": layout.number("SE of b"),
    }
    if (analysis.items["c"] > 0).any():
        columns["c"] = layout.number("c")
    columns |= {"infit": layout.number("Infit"), "outfit": layout.number("Outfit")}
    if analysis.dif is not None:
        columns |= {"dif_delta": layout.number("DIF delta"), "dif_class": layout.text("ETS class")}
    if (analysis.items["scoring"] != "scored").any():
        columns["scoring"] = layout.text("Scoring")
    return columns | {"note": layout.text("Note")}
