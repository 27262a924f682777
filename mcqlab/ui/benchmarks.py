"""What a benchmark's calibration shows."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from mcqlab.benchmarks import Benchmark, short_form
from mcqlab.benchmarks.files import FLAG_RULES, benchmark_files, flagged_items
from mcqlab.benchmarks.ranks import RANKINGS
from mcqlab.charts import benchmarks as charts
from mcqlab.tables.archive import zip_bytes
from mcqlab.ui import benchmark_upload, files, items, messages


def information(benchmark: Benchmark) -> None:
    summary = benchmark.summary
    st.plotly_chart(charts.information_over_abilities(benchmark))
    figures = {
        "Top pairs told apart": f"{summary.separated:.0%}",
        "Solved by all": f"{summary.solved_by_all:.1%}",
        "Solved by none": f"{summary.solved_by_none:.1%}",
        "AUC, in sample": items.figure(summary.auc),
        "AUC, held out": items.figure(summary.held_out_auc),
        "Log loss, held out": items.figure(summary.held_out_log_loss),
    }
    for column, (label, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value, border=True)
    st.caption(
        "An item that all or none solved gets its difficulty from the prior alone, so trust the dashed curve's shape."
    )
    messages.notes([*summary.notes, *[summary.credit] * bool(summary.credit)])
    files.download("All tables (zip of CSV)", "benchmark.zip", lambda: zip_bytes(benchmark_files(benchmark)))


def side_by_side(every: Sequence[Benchmark]) -> None:
    st.caption("Each benchmark has its own θ scale, so compare where each curve lies against its own models.")
    for start in range(0, len(every), 3):
        for column, benchmark in zip(st.columns(3), every[start : start + 3], strict=False):
            column.text(benchmark.summary.name)
            figure = charts.information_over_abilities(benchmark, height=280).update_layout(showlegend=False)
            column.plotly_chart(figure, key=f"side-{benchmark.summary.name}")
            column.write(benchmark.summary.verdict)


def leaderboard(benchmark: Benchmark) -> None:
    left, right = st.columns(2, gap="medium")
    left.plotly_chart(charts.leaderboard(benchmark))
    columns = {
        "model": items.text("Model", 200),
        "theta": items.number("θ"),
        "accuracy": items.number("Accuracy", 3),
        "best_rank": items.number("Rank from", 0, help="The ranks that its interval allows."),
        "worst_rank": items.number("to", 0),
        "items": items.number("Items run", 0),
    }
    right.dataframe(benchmark.models, column_config=columns, column_order=list(columns), hide_index=True, height=720)


def rank_stability(benchmark: Benchmark) -> None:
    tau = benchmark.summary.kendall_tau
    names = {label: items.figure(tau[name]) for name, label in RANKINGS.items() if name in tau}
    st.dataframe(pd.DataFrame([names], index=["Kendall's τ with the order by θ"]), placeholder="")
    st.caption(
        "The thirds are by discrimination. Ranks move on any third: nine random thirds in ten give a τ from "
        f"{items.figure(tau['random_low'])} to {items.figure(tau['random_high'])}. The chart shows one such draw."
    )
    st.altair_chart(charts.rank_changes(benchmark))


def flagged(benchmark: Benchmark) -> None:
    flags = flagged_items(benchmark)
    st.plotly_chart(charts.item_map(benchmark, flags, FLAG_RULES))
    st.dataframe(flags.assign(rule=flags["rule"].map(FLAG_RULES)).round(2), hide_index=True, height=280)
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
    st.plotly_chart(charts.information_over_abilities(benchmark, form, 300))
    with st.container(horizontal=True):
        files.table_downloads("Short form", "short-form", lambda: {"items": form})
    st.subheader("Place a new model")
    if results := benchmark_upload.uploaded_results("placed-results", "Its results on any of this benchmark's items"):
        with messages.shown_errors():
            st.dataframe(short_form.place_models(benchmark, results.scores).round(3), hide_index=True)
