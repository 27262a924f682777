"""The loop that trains every neural model here."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from mcqlab.core.progress import Progress
from mcqlab.ml.device import copy_weights, descend

# Positions among the training items.
Batch = Sequence[int]


def train_epochs(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    *,
    draw_batches: Callable[[], Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    validation_score: Callable[[], float],
    epochs: int,
    patience: int | None,
    progress: Progress,
) -> None:
    """Keep the weights of the epoch with the highest score, and stop after `patience` epochs without a higher one.

    The loss must be a sum over its items, since a batch that does not fit in memory is split.
    """
    best_score, best_epoch, best_weights = -math.inf, 0, copy_weights(model)
    for epoch in range(epochs):
        model.train()
        batches = draw_batches()
        for number, batch in enumerate(batches):
            progress((epoch + number / len(batches)) / epochs, f"Training, epoch {epoch + 1} of {epochs}")
            descend(optimiser, loss, batch)
        model.eval()
        if (score := validation_score()) > best_score:
            best_score, best_epoch, best_weights = score, epoch, copy_weights(model)
        if patience is not None and epoch - best_epoch >= patience:
            break
    model.load_state_dict(best_weights)
