"""Bringing in benchmark results, and choosing among calibrations."""

from functools import partial

import streamlit as st

from mcqlab.benchmarks import ENGINES, Benchmark, ChoiceNeededError, Results, read_results
from mcqlab.benchmarks.calibration import KIND
from mcqlab.benchmarks.files import shipped_benchmarks
from mcqlab.benchmarks.py_irt_engine import unavailable_reason
from mcqlab.core.errors import InputError
from mcqlab.core.words import counted
from mcqlab.ui import files, jobs, layout, messages, state
from mcqlab.workflows import models
from mcqlab.workflows.benchmarks import get_benchmarks, run_benchmark
from mcqlab.workflows.jobs import last_job

_TYPES = (*files.TABLE_TYPES, "json", "jsonl", "jsonlines")


def uploaded_results(name: str, label: str) -> Results | None:
    """The last upload of this session, once the user has made any choice that its logs need."""
    if arrived := files.new_uploads(label, name, _TYPES):
        st.session_state[name] = {"files": arrived, "chosen": {}}
    if not (waiting := st.session_state.get(name)):
        return None
    try:
        if "results" not in waiting:
            waiting["results"] = read_results(
                waiting["files"], waiting["chosen"].get("metric"), waiting["chosen"].get("filter")
            )
    except ChoiceNeededError as needed:
        if choice := st.selectbox(
            f"The logs have more than one {needed.kind}", needed.choices, None, key=f"{name}-{needed.kind}"
        ):
            waiting["chosen"][needed.kind] = choice
            st.rerun()
    except InputError as error:
        messages.problem(error.message)
    results: Results | None = waiting.get("results")
    return results


def upload_box() -> None:
    with st.expander("Add your own results", expanded="benchmark-results" in st.session_state):
        label = "A table, py-irt's JSON Lines, lm-evaluation-harness samples and results files, or Inspect logs"
        results, project = uploaded_results("benchmark-results", label), state.current_project()
        if results:
            project, reason = state.project_for(results.name), unavailable_reason()
            st.text(f"{results.name}: {counted(len(results.scores), 'model')} and {results.scores.shape[1]:,} items.")
            engine = st.radio(
                "Engine", list(ENGINES), format_func=ENGINES.__getitem__, horizontal=True, disabled=bool(reason)
            )
            st.caption(reason or "py-irt takes a minute or more; the two agree closely.")
            jobs.job_button(project, "benchmark", "Calibrate", partial(run_benchmark, project, results, engine))
        elif project and (job := last_job(project, "benchmark")) and job.is_active:
            jobs.follow(project, "benchmark")


def chooser() -> tuple[Benchmark, list[Benchmark]]:
    """The chosen calibration, and all of them."""
    project = state.current_project()
    own = get_benchmarks(project) if project else {}
    every = own | shipped_benchmarks()
    latest = models.chosen_model(project, KIND) if project else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = list(every).index(latest) if latest in every else 0
        chosen = st.selectbox("Benchmark", list(every), start, lambda key: every[key].summary.name)
        if project and chosen in own:
            layout.remove_button(
                f"The calibration {own[chosen].summary.name}", partial(models.delete_model, project, KIND, chosen)
            )
    return every[chosen], list(every.values())
