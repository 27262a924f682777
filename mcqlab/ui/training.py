"""Fitting a difficulty model to the bank, and its backtest."""

from functools import partial

import pandas as pd
import streamlit as st

from mcqlab.charts.students import predicted_against_observed
from mcqlab.core.items import Bank
from mcqlab.ml.difficulty import SCALES, SHIPPED_CHECKPOINT, Settings, choose_target, describe, labelled
from mcqlab.ml.difficulty.comparison import METHODS, Backtest
from mcqlab.ml.difficulty.facts import KIND
from mcqlab.ml.difficulty.settings import FEWEST_FOR_OWN_HEAD, FEWEST_TO_BACKTEST, FEWEST_TO_TRAIN
from mcqlab.ml.encoders import EncoderName
from mcqlab.store import Project
from mcqlab.ui import checkpoints, files, jobs, layout, messages
from mcqlab.workflows import models, training
from mcqlab.workflows.scale import get_measured_bank

_FIGURES = {"r2": "R²", "mse": "MSE", "match": "MATCH", "spearman": "Spearman", "kl": "KL", "coverage": "Coverage"}
_LEGEND = (
    "R²: share of the variance explained; 0 is no better than the mean. MSE: mean squared error. MATCH: pairs of "
    "items put in the right order; 0.5 is chance. KL: error in the option shares. Coverage: items inside their 90% "
    "interval. ± is the standard deviation over the five folds."
)


def difficulty_models(project: Project) -> None:
    _model_in_use(project)
    _fit_and_test(project, get_measured_bank(project))


def _model_in_use(project: Project) -> None:
    facts = models.get_difficulty_facts(
        project, checkpoints.chooser(project, KIND, SHIPPED_CHECKPOINT, training.load_checkpoint)
    )
    columns = {"inputs": "Predicted from", "bank": "Measured on", "items": "Items"}
    columns |= {name: layout.number(label) for name, label in (_FIGURES | {"half_width": "Interval ±"}).items()}
    layout.table(describe.accuracy_table(facts), columns)
    with st.expander("Its card"):
        st.text(describe.model_card(facts))


def _fit_and_test(project: Project, bank: Bank) -> None:
    target = choose_target(bank)
    known = len(labelled(bank, target))
    st.subheader("Fit to my bank")
    if known < FEWEST_TO_TRAIN:
        st.info(
            f"Fitting needs at least {FEWEST_TO_TRAIN} items with known statistics, and this bank has {known}. "
            "Upload responses, or add a difficulty or p_value column to the bank."
        )
        return
    few = " With so few, the shipped model is only rescaled." if known < FEWEST_FOR_OWN_HEAD else ""
    st.write(f"{known:,} of {len(bank):,} items have a known difficulty ({SCALES[target]}).{few}")
    settings, methods = _settings()
    jobs.job_button(project, "train", "Fit to my bank", partial(training.run_training, project, settings))
    work = partial(training.run_backtest, project, methods, settings)
    jobs.job_button(project, "backtest", "Run a backtest", work, primary=False, disabled=known < FEWEST_TO_BACKTEST)
    result, stands = training.get_backtest(project)
    if result:
        _backtest(result, stands)
    else:
        st.caption(
            f"A backtest shows how well held-out items are predicted. It needs {FEWEST_TO_BACKTEST} known items."
        )


def _settings() -> tuple[Settings, list[str]]:
    with st.expander("Method"):
        first, second, third = st.columns(3)
        is_paper = first.toggle("The paper's preset", help="Fine-tunes Longformer end to end. It needs a GPU.")
        encoder = second.text_input("Encoder", placeholder="The preset's, or any Hugging Face name").strip()
        epochs = third.number_input("Epochs of fine-tuning", 1, 1000, None, placeholder="The paper's")
        quick = "All that need no fine-tuning"
        methods = st.multiselect(
            "Methods to backtest", list(METHODS), format_func=METHODS.__getitem__, placeholder=quick
        )
    name = EncoderName.parse(encoder) if encoder else None
    return Settings("paper" if is_paper else "students", name, epochs=epochs), methods


def _backtest(result: Backtest, stands: bool) -> None:
    st.subheader("Backtest")
    if not stands:
        st.warning("This was not run on the items and statistics as they now stand. Run it again.")
    st.markdown(f"**{result.verdict}**")
    st.dataframe(pd.DataFrame(map(_with_spread, result.methods.to_dict("records"))), hide_index=True)
    st.caption(_LEGEND)
    messages.notes(result.notes)
    with st.container(width=620):
        method = st.selectbox(
            "Predicted against observed, for", result.methods["method"], format_func=METHODS.__getitem__
        )
        rows = result.held_out[result.held_out["method"] == method]
        layout.plot(predicted_against_observed(rows, SCALES[result.target]))
    with st.container(horizontal=True):
        files.table_downloads("Backtest", "backtest", lambda: {"methods": result.methods, "held_out": result.held_out})


def _with_spread(row: dict[str, float]) -> dict[str, str]:
    figures = {
        label: "" if pd.isna(row[name]) else f"{row[name]:.3f} ± {row[f'{name}_sd']:.3f}"
        for name, label in _FIGURES.items()
    }
    return {"Method": METHODS[str(row["method"])], **figures}
