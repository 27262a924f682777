"""Fit and backtest difficulty models on a project's own items."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from mcqlab.core.items import digest
from mcqlab.core.progress import Progress, portion
from mcqlab.core.records import to_json
from mcqlab.core.words import counted
from mcqlab.formats.tables import Upload
from mcqlab.formats.tables.archive import unzip
from mcqlab.ml.difficulty import Settings, Target
from mcqlab.ml.difficulty.comparison import Backtest
from mcqlab.ml.difficulty.facts import KIND
from mcqlab.project import models
from mcqlab.project.administrations import Options, analysis_options, chosen_administration
from mcqlab.project.annotating import current_setup
from mcqlab.project.banks import BANK_TOPICS, current_bank, own_bank
from mcqlab.project.database import Project, derived
from mcqlab.project.predicting import run_prediction


@dataclass(frozen=True)
class _SavedBacktest:
    """`items` is a hash of the items that were tested; the tables are JSON."""

    items: str
    methods: str
    held_out: str
    target: Target
    verdict: str
    notes: tuple[str, ...]


def run_training(project: Project, settings: Settings, progress: Progress) -> str:
    progress(0, "Loading the encoder")
    from mcqlab.ml.difficulty.training import train

    bank = current_bank(project)
    settings = replace(settings, population=current_setup(project).population)
    checkpoint = train(bank, settings, progress=portion(progress, 0, 0.9))
    models.add_model(project, KIND, f"Fitted to {bank.name} ({settings.method})", checkpoint.files())
    run_prediction(project, portion(progress, 0.9, 1))
    return f"Fitted a model to {bank.name}, and predicted the items with it."


def run_backtest(project: Project, methods: Sequence[str], settings: Settings, progress: Progress) -> str:
    progress(0, "Loading the encoder")
    from mcqlab.ml.difficulty.backtesting import backtest

    tested, bank = _tested(project), current_bank(project)
    result = backtest(bank, methods, settings, progress=progress)
    tables = (table.to_json(orient="table", index=False) for table in (result.methods, result.held_out))
    saved = _SavedBacktest(tested, next(tables), next(tables), result.target, result.verdict, result.notes)
    project.set_setting("backtest", saved)
    return f"Tested {counted(len(result.methods), 'method')} on {result.methods['items'].max():,} items."


@derived(*BANK_TOPICS, "backtest")
def current_backtest(project: Project) -> Backtest | None:
    """The last backtest, unless the items that it tested have changed."""
    saved = project.setting("backtest", _SavedBacktest)
    if saved is None or saved.items != _tested(project):
        return None
    methods, held_out = (pd.read_json(io.StringIO(text), orient="table") for text in (saved.methods, saved.held_out))
    return Backtest(methods, held_out, saved.target, saved.verdict, saved.notes)


def load_checkpoint(project: Project, file: Upload) -> None:
    from mcqlab.ml.difficulty.checkpoint import FILES, Checkpoint

    models.add_model(project, KIND, file.name, Checkpoint.from_files(file.name, unzip(file, FILES)).files())


@derived(*BANK_TOPICS)
def _tested(project: Project) -> str:
    """Calibrated values stand in by what they came from, since their last digits differ between machines."""
    imported, number = own_bank(project), chosen_administration(project)
    options = Options() if number is None else replace(analysis_options(project, number), group=None, reference=None)
    items = [
        [to_json(replace(imported[item.item_id], extra={})), item.p_value, [option.count for option in item.options]]
        for item in current_bank(project)
        if item.is_piloted
    ]
    return digest([sorted(map(digest, items)), to_json(options)])
