"""The level model in use, and training one on the bank's own labels."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from mcqlab.core.items import Bank
from mcqlab.ml.encoders import EncoderName
from mcqlab.ml.indra import LEVELS, PAPER_PRESET, SHIPPED_CHECKPOINT, IndraSettings
from mcqlab.ml.indra.facts import KIND
from mcqlab.ml.indra.settings import FEWEST_ITEMS
from mcqlab.store import Project
from mcqlab.ui import checkpoints, jobs, messages
from mcqlab.workflows import levels


def level_models(project: Project, bank: Bank) -> None:
    checkpoints.chooser(project, KIND, SHIPPED_CHECKPOINT, levels.load_level_model)
    facts = levels.get_level_facts(project)
    for script, scores in facts.by_script.items():
        left, right = st.columns([3, 2])
        left.text(facts.describe(script))
        right.dataframe(
            pd.DataFrame(scores.confusion, [f"Is {name}" for name in LEVELS], [f"Called {name}" for name in LEVELS])
        )
    messages.notes(facts.notes)
    st.subheader("Train on my labels")
    labelled = sum(bool(item.level) for item in bank)
    if labelled < FEWEST_ITEMS:
        st.info(f"This needs {FEWEST_ITEMS} items with Easy, Medium or Hard as their `level`. The bank has {labelled}.")
        return
    with messages.shown_errors():
        jobs.job_button(
            project, "train-levels", "Train on my labels", partial(levels.run_level_training, project, _settings())
        )


def _settings() -> IndraSettings:
    with st.expander("INDRA's settings"):
        is_paper = st.toggle(
            "The paper's preset", help="Fine-tunes multilingual BERT. It needs a GPU.", key="indra-paper"
        )
        preset, (first, second, third, fourth) = PAPER_PRESET if is_paper else IndraSettings(), st.columns(4)
        encoder = first.text_input("Encoder", placeholder=preset.encoder.name, key="indra-encoder").strip()
        return replace(
            preset,
            encoder=EncoderName.parse(encoder) if encoder else preset.encoder,
            layer=second.number_input("After its layer", 1, 48, None, placeholder="The last"),
            parser=third.text_input("spaCy pipeline, for syntax", placeholder="None").strip() or None,
            psychometric=fourth.checkbox("Psychometric a and b", preset.psychometric),
            steps=first.number_input("Steps T (0 for none)", 0, 10, preset.steps),
            beta=second.number_input("Graph coupling β (0 for none)", 0.0, 10.0, preset.beta),
            gamma=third.number_input("Damping γ (1 for none)", 0.01, 1.0, preset.gamma),
            tau=fourth.number_input("Temperature τ", 0.01, 10.0, preset.tau),
            neighbours=first.number_input("Neighbours k", 1, 64, preset.neighbours),
            morphological=second.number_input("Weight of spelling", 0.0, 10.0, preset.morphological),
            semantic=third.number_input("Weight of meaning", 0.0, 10.0, preset.semantic),
            syntactic=fourth.number_input("Weight of syntax", 0.0, 10.0, preset.syntactic),
        )
