"""Train INDRA on a bank's `level` column, and test it on held-out items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor, nn

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank, Item
from mcqlab.core.matrix import Ints
from mcqlab.core.progress import Progress, portion, silent
from mcqlab.core.words import main_script
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source, header_key
from mcqlab.ml.device import in_fitting_batches, to_best_device, training_precision
from mcqlab.ml.indra.checkpoint import LevelModel
from mcqlab.ml.indra.encoding import Prepared, WordEncoder
from mcqlab.ml.indra.facts import LEVELS, IndraFacts, LevelScores, confusion_of, macro_f1, score_levels
from mcqlab.ml.indra.layer import Indra
from mcqlab.ml.indra.settings import FEWEST_ITEMS, IndraSettings
from mcqlab.ml.splits import split_off_validation, split_three_ways
from mcqlab.ml.training import Batch, train_epochs

_FEWEST_PER_SCRIPT = 10
_SPLITS = {"train": 0, "training": 0, "validation": 1, "valid": 1, "val": 1, "dev": 1, "test": 2}
_LEVEL_NAMES = {"easy": 0, "medium": 1, "moderate": 1, "hard": 2, "difficult": 2}
_SORTED_BATCHES = 8


@dataclass(frozen=True)
class Labelled:
    items: Sequence[Item]
    prepared: Sequence[Prepared]
    levels: Ints


def train_levels(
    bank: Bank | Source, settings: IndraSettings | None = None, *, progress: Progress = silent
) -> LevelModel:
    """The bank's own `split` column is used if every labelled item has one; else families are split 65/15/20."""
    bank = as_bank(bank)
    parts = split_items(bank, (settings := settings or IndraSettings()).seed)
    encoder = to_best_device(WordEncoder(settings))
    shares = np.cumsum([0, *map(len, parts)]) / sum(map(len, parts)) * (0.02 if settings.fine_tune else 0.6)
    training, validation, test = (
        label(encoder, items, portion(progress, *shares[n : n + 2])) for n, items in enumerate(parts)
    )
    indra = fit(encoder, encoder.settings, training, validation, portion(progress, shares[-1], 1))
    scores = score_by_script(bank.name, encoder, indra, test, int(np.bincount(training.levels).argmax()))
    return LevelModel(IndraFacts(bank.name, encoder.settings, scores), encoder, indra).eval().requires_grad_(False)


def split_items(bank: Bank, seed: int) -> list[tuple[Item, ...]]:
    items = sorted((item for item in bank if item.level), key=lambda item: (item.fingerprint, item.item_id))
    if odd := [item for item in items if header_key(item.level) not in _LEVEL_NAMES]:
        raise InputError(f"{bank.name}: the level of {odd[0].item_id} is '{odd[0].level}'. Use {', '.join(LEVELS)}.")
    if len(items) < FEWEST_ITEMS:
        raise InputError(
            f"{bank.name} has {len(items)} items with a level, and training needs at least {FEWEST_ITEMS}."
        )
    labelled, given = bank.with_items(items), np.array([_SPLITS.get(header_key(item.split), -1) for item in items])
    if not {0, 2} <= set(given) <= {0, 1, 2}:
        return [part.items for part in split_three_ways(labelled, seed)]
    training, validation, test = (labelled.subset(np.flatnonzero(given == side)) for side in range(3))
    if not len(validation):
        training, validation = split_off_validation(training, seed)
    return [training.items, validation.items, test.items]


def label(encoder: WordEncoder, items: Sequence[Item], progress: Progress = silent) -> Labelled:
    prepared = encoder.prepare(items)
    prepared = prepared if encoder.settings.fine_tune else encoder.with_states(prepared, progress)
    return Labelled(items, prepared, np.array([_LEVEL_NAMES[header_key(item.level)] for item in items]))


def fit(
    encoder: WordEncoder, settings: IndraSettings, training: Labelled, validation: Labelled, progress: Progress = silent
) -> Indra:
    """Class-balanced cross-entropy, keeping the epoch with the best validation macro-F1."""
    torch.manual_seed(settings.seed)
    device, rng = encoder.model.device, np.random.default_rng(settings.seed)
    indra = Indra(encoder.width, settings).to(device)
    trained = nn.ModuleList([indra, encoder] if settings.fine_tune else [indra])
    counts = np.bincount(training.levels, minlength=len(LEVELS))
    weights = torch.tensor(counts.sum() / len(LEVELS) / np.maximum(counts, 1), dtype=torch.float32, device=device)

    def loss(rows: Batch) -> Tensor:
        with training_precision(device):
            words = encoder([training.prepared[row] for row in rows])
        truth = torch.from_numpy(training.levels[list(rows)]).to(device)
        logits = indra(replace(words, states=words.states.float())).logits
        return nn.functional.cross_entropy(logits, truth, weights, reduction="sum") / settings.batch_size

    def validation_score() -> float:
        predicted = level_logits(encoder, indra, validation.prepared).argmax(1)
        return float(macro_f1(confusion_of(validation.levels, predicted)))

    train_epochs(
        trained,
        torch.optim.AdamW(trained.parameters(), settings.learning_rate, weight_decay=0.01),
        draw_batches=lambda: _batches(training, settings.batch_size, rng),
        loss=loss,
        validation_score=validation_score,
        epochs=settings.epochs,
        patience=settings.patience,
        progress=progress,
    )
    calibration = _calibration(level_logits(encoder, indra, validation.prepared), validation.levels)
    indra.calibration = torch.tensor(calibration, dtype=torch.float32, device=device)
    return indra


@torch.no_grad()
def level_logits(encoder: WordEncoder, indra: Indra, prepared: Sequence[Prepared]) -> np.ndarray:
    logits = np.empty((len(prepared), len(LEVELS)))
    for batch in encoder.batches(prepared):
        parts = in_fitting_batches(lambda part: indra(encoder(part)).logits, [prepared[index] for index in batch])
        logits[batch] = torch.cat(parts).cpu().numpy()
    return logits


def score_by_script(
    name: str, encoder: WordEncoder, indra: Indra, test: Labelled, majority: int
) -> dict[str, LevelScores]:
    predicted = level_logits(encoder, indra, test.prepared).argmax(1)
    scripts = np.array([main_script(item.prompt) for item in test.items])
    return {
        str(script): score_levels(name, test.levels[scripts == script], predicted[scripts == script], majority)
        for script in np.unique(scripts)
        if (scripts == script).sum() >= _FEWEST_PER_SCRIPT
    }


def _batches(training: Labelled, size: int, rng: np.random.Generator) -> list[list[int]]:
    """Random batches of like lengths, since attention's cost is that of the longest item, squared."""
    order = rng.permutation(len(training.items)).tolist()
    pools = (order[start : start + size * _SORTED_BATCHES] for start in range(0, len(order), size * _SORTED_BATCHES))
    ordered = [row for pool in pools for row in sorted(pool, key=lambda row: len(training.prepared[row].roles))]
    return [ordered[start : start + size] for start in rng.permutation(np.arange(0, len(ordered), size))]


def _calibration(logits: np.ndarray, levels: Ints) -> np.ndarray:
    """Balanced training inflates the rare levels, so probabilities get a temperature and offsets of their own."""

    def loss(x: np.ndarray) -> float:
        return float(-log_softmax(x[0] * logits + x[1:], axis=1)[np.arange(len(levels)), levels].sum() + 0.5 * x @ x)

    return np.asarray(minimize(loss, np.zeros(4), bounds=[(0, None)] + [(None, None)] * 3).x)
