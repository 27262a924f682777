"""INDRA in a project: its models, the bank's predicted levels, and one item's attention."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mcqlab.core.items import Item, digest
from mcqlab.core.progress import Progress
from mcqlab.formats.tables import Upload
from mcqlab.ml.indra import SHIPPED_CHECKPOINT, IndraFacts, IndraSettings
from mcqlab.ml.indra.facts import FORMAT, KIND
from mcqlab.ml.indra.results import Explanation
from mcqlab.store import Project, derived, results
from mcqlab.workflows import models
from mcqlab.workflows.annotations import ANNOTATED_TOPICS, get_bank
from mcqlab.workflows.banks import get_history

if TYPE_CHECKING:
    from mcqlab.ml.indra.checkpoint import LevelModel

LEVEL_TOPICS = ("bank", "models", "levels")


@derived("models")
def get_level_facts(project: Project) -> IndraFacts:
    return models.read_facts(project, FORMAT, models.chosen_model(project, KIND), SHIPPED_CHECKPOINT)


def level_model(project: Project, model: str | None) -> "LevelModel":
    from mcqlab.ml.indra.checkpoint import shipped_model

    return _own_model(project, model) if model else shipped_model()


def explain_item(project: Project, item: Item) -> Explanation:
    from mcqlab.ml.indra.attention import explain

    return explain(level_model(project, models.chosen_model(project, KIND)), item)


def word_removal(project: Project, item: Item) -> np.ndarray:
    from mcqlab.ml.indra.attention import removal_effects

    return removal_effects(level_model(project, models.chosen_model(project, KIND)), item)


def model_key(project: Project) -> str:
    return models.model_key(models.chosen_model(project, KIND), SHIPPED_CHECKPOINT)


def run_levels(project: Project, progress: Progress) -> str:
    progress(0, "Loading the model")
    from mcqlab.ml.indra.attention import attend

    bank, model = get_history(project).bank, models.chosen_model(project, KIND)
    key = models.model_key(model, SHIPPED_CHECKPOINT)
    levels = attend(bank, level_model(project, model), progress=progress).items["predicted_level"]
    results.save_predictions(project, "levels", key, zip(map(_inputs, bank), levels, strict=True))
    return f"Gave {(levels != '').sum():,} of {len(bank):,} items a level. They are in the Bank page's table."


@derived(*LEVEL_TOPICS)
def get_levels(project: Project) -> pd.DataFrame | None:
    """`item_id` and `predicted_level`, for the items as they now stand."""
    if not (saved := results.read_predictions(project, model_key(project))):
        return None
    return pd.DataFrame(
        {"item_id": item.item_id, "predicted_level": saved.get(_inputs(item), "")} for item in get_history(project).bank
    )


@derived(*ANNOTATED_TOPICS, *LEVEL_TOPICS)
def get_bank_table(project: Project) -> pd.DataFrame:
    """The annotated bank, with any predicted levels."""
    table = get_bank(project).to_frame()
    if (levels := get_levels(project)) is None:
        return table
    return levels.merge(table.drop(columns="predicted_level", errors="ignore"), on="item_id")


def run_level_training(project: Project, settings: IndraSettings, progress: Progress) -> str:
    progress(0, "Loading the encoder")
    from mcqlab.ml.indra.training import train_levels

    bank = get_history(project).bank
    models.add_model(project, f"Trained on {bank.name}", train_levels(bank, settings, progress=progress))
    return f"Trained a model on {bank.name}, for the Attention page."


def load_level_model(project: Project, file: Upload) -> None:
    from mcqlab.ml.indra.checkpoint import LevelModel

    models.add_model(project, file.name, LevelModel.from_zip(file))


@derived(keep=1)
def _own_model(project: Project, model: str) -> "LevelModel":
    from mcqlab.ml.indra.checkpoint import LevelModel

    return LevelModel.from_files(models.IN_USE, models.read_files(project, model))


def _inputs(item: Item) -> str:
    return digest([item.passage, item.stem, [(option.text, option.is_key) for option in item.options]])
