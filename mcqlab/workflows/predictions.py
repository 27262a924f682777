"""Predictions kept in a project. Only new and edited items are predicted again."""

import time
from typing import TYPE_CHECKING

import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.items import Item, digest
from mcqlab.core.progress import Progress, chunks, portion
from mcqlab.core.records import from_json, to_json
from mcqlab.ml.difficulty import ROUTES, SHIPPED_CHECKPOINT, ItemPrediction, Predictions
from mcqlab.ml.difficulty.facts import KIND
from mcqlab.store import Project, derived, results
from mcqlab.workflows import models
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.scale import MEASURED_TOPICS, get_measured_bank
from mcqlab.workflows.similar import embed_items

if TYPE_CHECKING:
    from mcqlab.ml.difficulty.classroom import Classroom

PREDICTION_TOPICS = (*MEASURED_TOPICS, "models", "predictions")
_SAVED_EVERY = 4096


def run_prediction(project: Project, progress: Progress) -> str:
    progress(0, "Loading the model")
    started = time.monotonic()
    from mcqlab.ml.difficulty.prediction import predict

    bank, model = get_bank(project), models.chosen_model(project, KIND)
    key = models.model_key(model, SHIPPED_CHECKPOINT)
    saved = results.predicted_inputs(project, key)
    missing = tuple(item for item in bank if _inputs(item) not in saved)
    for items, report in chunks(progress, missing, _SAVED_EVERY):
        result = predict(bank.with_items(items), models.get_difficulty_checkpoint(project, model), progress=report)
        project.set_setting("device", result.device)
        rows = ((_inputs(item), to_json(result.by_id[item.item_id])) for item in items)
        results.save_predictions(project, "predictions", key, rows)
        # Now, while the encoder still holds their texts.
        embed_items(project, items, portion(report, 1, 1))
    # Any that a stopped run left out.
    embed_items(project, bank.items, portion(progress, 1, 1))
    if not missing:
        return "Every prediction was already up to date."
    seconds = time.monotonic() - started
    return f"Predicted {len(missing):,} of {len(bank):,} items on the {result.device} in {seconds:.1f} s."


@derived(*PREDICTION_TOPICS)
def get_predictions(project: Project) -> Predictions | None:
    """Those that hold for the items as they now stand, under the chosen model."""
    model = models.chosen_model(project, KIND)
    if not (saved := results.read_predictions(project, models.model_key(model, SHIPPED_CHECKPOINT))):
        return None
    bank = get_measured_bank(project)
    by_id = {item.item_id: from_json(ItemPrediction, data) for item in bank if (data := saved.get(_inputs(item)))}
    predicted = bank.with_items(item for item in bank if item.item_id in by_id)
    facts = models.get_difficulty_facts(project, model)
    return Predictions(predicted, facts, by_id, project.setting("device", str) or "") if by_id else None


@derived(*PREDICTION_TOPICS)
def get_prediction_table(project: Project) -> pd.DataFrame:
    """The predicted items with their stems, hardest first, without columns that say nothing."""
    predictions = required_predictions(project)
    table = predictions.items.assign(stem=[item.stem for item in predictions.bank])
    table["predicted_from"] = table["predicted_from"].map(ROUTES)
    filled = (table.notna() & (table != "")).any()
    filled["predicted_from"] = table["predicted_from"].nunique() > 1
    return table.loc[:, filled].sort_values("predicted_difficulty", ascending=False).round(2).replace(-0.0, 0.0)


@derived(*PREDICTION_TOPICS)
def get_classroom(project: Project, item_id: str) -> "Classroom":
    from mcqlab.ml.difficulty.classroom import sample_classroom

    predictions = required_predictions(project)
    checkpoint = models.get_difficulty_checkpoint(project, models.chosen_model(project, KIND))
    return sample_classroom(checkpoint, predictions.bank, predictions.bank[item_id], predictions.by_id[item_id])


def required_predictions(project: Project) -> Predictions:
    if (predictions := get_predictions(project)) is None:
        raise InputError("There are no predictions yet. Run inference on the Difficulty page.")
    return predictions


def _inputs(item: Item) -> str:
    options = [(option.text, option.is_key, option.rationale, option.estimate) for option in item.options]
    return digest([item.item_id, item.prompt, item.subject, item.grade, item.annotated_by, options])
