"""Fit and backtest difficulty models on a project's own items."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcqlab.core.items import Bank, digest
from mcqlab.core.progress import Progress, portion
from mcqlab.core.records import to_json
from mcqlab.core.words import counted
from mcqlab.formats.tables import Upload
from mcqlab.ml.difficulty import Settings, Target
from mcqlab.ml.difficulty.comparison import Backtest
from mcqlab.ml.difficulty.targets import labelled, observed_difficulties
from mcqlab.store import Project, derived
from mcqlab.workflows import models
from mcqlab.workflows.annotations import get_setup
from mcqlab.workflows.predictions import run_prediction
from mcqlab.workflows.scale import MEASURED_TOPICS, get_measured_bank


@dataclass(frozen=True)
class _SavedBacktest:
    """`items` is a hash of the items that were tested, and `difficulties` has theirs. The tables are JSON."""

    items: str
    methods: str
    held_out: str
    target: Target
    verdict: str
    notes: tuple[str, ...]
    difficulties: tuple[float, ...] = ()


def run_training(project: Project, settings: Settings, progress: Progress) -> str:
    progress(0, "Loading the encoder")
    from mcqlab.ml.difficulty.training import train

    bank = get_measured_bank(project)
    settings = replace(settings, population=get_setup(project).population)
    checkpoint = train(bank, settings, progress=portion(progress, 0, 0.9))
    models.add_model(project, f"Fitted to {bank.name} ({settings.method})", checkpoint)
    run_prediction(project, portion(progress, 0.9, 1))
    return f"Fitted a model to {bank.name}, and predicted the items with it."


def run_backtest(project: Project, methods: Sequence[str], settings: Settings, progress: Progress) -> str:
    progress(0, "Loading the encoder")
    from mcqlab.ml.difficulty.backtesting import backtest

    bank = get_measured_bank(project)
    result = backtest(bank, methods, settings, progress=progress)
    tables = (table.to_json(orient="table", index=False) for table in (result.methods, result.held_out))
    tested, difficulties = _tested(bank, result.target)
    saved = _SavedBacktest(
        tested, next(tables), next(tables), result.target, result.verdict, result.notes, difficulties
    )
    project.set_setting("backtest", saved)
    return f"Tested {counted(len(result.methods), 'method')} on {result.methods['items'].max():,} items."


@derived(*MEASURED_TOPICS, "backtest")
def get_backtest(project: Project) -> tuple[Backtest | None, bool]:
    """The last backtest, and whether the items and statistics that it tested still stand."""
    if (saved := project.setting("backtest", _SavedBacktest)) is None:
        return None, False
    methods, held_out = (pd.read_json(io.StringIO(text), orient="table") for text in (saved.methods, saved.held_out))
    tested, difficulties = _tested(get_measured_bank(project), saved.target)
    # A calibration's last digits differ between machines.
    stands = tested == saved.items and np.allclose(difficulties, saved.difficulties, atol=0.005)
    return Backtest(methods, held_out, saved.target, saved.verdict, saved.notes), bool(stands)


def load_checkpoint(project: Project, file: Upload) -> None:
    from mcqlab.ml.difficulty.checkpoint import Checkpoint

    models.add_model(project, file.name, Checkpoint.from_zip(file))


def _tested(bank: Bank, target: Target) -> tuple[str, tuple[float, ...]]:
    known = labelled(bank, target)
    return digest([to_json(replace(item, extra={})) for item in known]), tuple(
        observed_difficulties(known, target).tolist()
    )
