"""What a benchmark's calibration shows."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from mcqlab.benchmarks import Benchmark, short_form
from mcqlab.benchmarks.files import FLAG_RULES, benchmark_files, flagged_items
from mcqlab.benchmarks.ranks import RANKINGS
from mcqlab.charts import benchmarks as charts
from mcqlab.formats.tables.archive import zip_bytes
from mcqlab.ui import benchmark_upload, files, layout, messages


def information(benchmark: Benchmark) -> None:
    summary = benchmark.summary
    layout.plot(charts.information_over_abilities(benchmark))
    figures = {
        "Top pairs told apart": f"{summary.separated:.0%}",
        "Solved by all": f"{summary.solved_by_all:.1%}",
        "Solved by none": f"{summary.solved_by_none:.1%}",
        "AUC, in sample": layout.figure(summary.auc),
        "AUC, held out": layout.figure(summary.held_out_auc),
        "Log loss, held out": layout.figure(summary.held_out_log_loss),
    }
    layout.metrics(figures)
    st.caption(
        "An item that all or none solved gets its difficulty from the prior alone, so trust the dashed curve's shape."
    )
    messages.notes(filter(None, [*summary.notes, summary.credit]))
    files.download("All tables (zip of CSV)", "benchmark.zip", lambda: zip_bytes(benchmark_files(benchmark)))


def side_by_side(every: Sequence[Benchmark]) -> None:
    st.caption(
        "Each benchmark has its own θ scale, so compare where each curve lies against its own models, the bars. "
        "The dashed curve leaves out items that all or none solved."
    )
    for start in range(0, len(every), 3):
        for column, benchmark in zip(st.columns(3), every[start : start + 3], strict=False):
            figure = charts.information_over_abilities(benchmark, height=280).update_layout(showlegend=False)
            with column:
                st.text(benchmark.summary.name)
                layout.plot(figure, key=f"side-{benchmark.summary.name}")
                st.write(benchmark.summary.verdict)


def leaderboard(benchmark: Benchmark) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        layout.plot(charts.leaderboard(benchmark))
    columns = {
        "model": layout.text("Model", 200),
        "theta": layout.number("θ"),
        "accuracy": layout.number("Accuracy", 3),
        "best_rank": layout.number("Rank from", 0, help="The ranks that its interval allows."),
        "worst_rank": layout.number("to", 0),
        "items": layout.number("Items run", 0),
    }
    with right:
        layout.table(benchmark.models, columns, height=720)


def rank_stability(benchmark: Benchmark) -> None:
    tau = benchmark.summary.kendall_tau
    names = {label: layout.figure(tau[name]) for name, label in RANKINGS.items() if name in tau}
    st.dataframe(pd.DataFrame([names], index=["Kendall's τ with the order by θ"]), placeholder="")
    st.caption(
        "The thirds are by discrimination. Ranks move on any third: nine random thirds in ten give a τ from "
        f"{layout.figure(tau['random_low'])} to {layout.figure(tau['random_high'])}. The chart shows one such draw."
    )
    st.altair_chart(charts.rank_changes(benchmark))


def flagged(benchmark: Benchmark) -> None:
    flags = flagged_items(benchmark)
    layout.plot(charts.item_map(benchmark, flags, FLAG_RULES))
    columns = {
        "severity": layout.text("Severity"),
        "item_id": layout.text("Item"),
        "rule": layout.text("Flag"),
        "evidence": layout.text("Evidence"),
        "action": layout.text("Suggested action"),
        "a": layout.number("a"),
        "b": layout.number("b"),
    }
    layout.table(flags.assign(rule=flags["rule"].map(FLAG_RULES)), columns, height=280)
    with st.container(horizontal=True):
        files.table_downloads("Flagged items", "benchmark-flags", lambda: {"flags": flags})


def shorter_test(benchmark: Benchmark) -> None:
    first, second, third = st.columns(3, gap="medium")
    purpose = first.radio("Choose items for", ["Estimating accuracy", "Telling models apart"])
    size = second.number_input("Items", 1, len(benchmark.items), min(100, len(benchmark.items)))
    if purpose == "Estimating accuracy":
        form = short_form.stratified_form(benchmark.items, size)
    else:
        ends, best = benchmark.information["theta"].iloc[[0, -1]].tolist(), round(benchmark.models["theta"].max(), 1)
        low, high = third.slider(
            "In the range of θ", ends[0], ends[1], (max(best - 1, ends[0]), min(best + 0.5, ends[1])), 0.1
        )
        form = short_form.informative_form(benchmark.items, size, low, high)
        st.caption("These items are no sample of the benchmark, so accuracy on them says little of accuracy on it.")
    layout.plot(charts.information_over_abilities(benchmark, form, 300))
    with st.container(horizontal=True):
        files.table_downloads("Short form", "short-form", lambda: {"items": form})
    st.subheader("Place a new model")
    if results := benchmark_upload.uploaded_results("placed-results", "Its results on any of this benchmark's items"):
        columns = {
            "model": layout.text("Model"),
            "theta": layout.number("θ"),
            "se": layout.number("SE"),
            "items": layout.number("Items run", 0),
            "expected_accuracy": layout.number("Expected accuracy on all items", 3),
            "rank": layout.number("Rank", 0),
        }
        with messages.shown_errors():
            layout.table(short_form.place_models(benchmark, results.scores), columns)
