"""End-to-end fine-tuning with the paper's settings: its model, and its FT and FTWR baselines."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from mcqlab.core.items import Bank, Item, Option
from mcqlab.core.progress import Progress
from mcqlab.ml.device import in_fitting_batches, to_best_device, training_precision
from mcqlab.ml.difficulty.features import estimate_offsets
from mcqlab.ml.difficulty.metrics import Floats
from mcqlab.ml.difficulty.routes import Route, supplies
from mcqlab.ml.difficulty.settings import Settings
from mcqlab.ml.difficulty.students import SampledStudents, divergence
from mcqlab.ml.difficulty.targets import Target, observed_difficulties
from mcqlab.ml.difficulty.tensors import Observed, layout_of, pad
from mcqlab.ml.encoders import LONGFORMER
from mcqlab.ml.encoders.tunable import TunableEncoder
from mcqlab.ml.training import Batch, train_epochs


class Tuned(nn.Module):
    """An encoder and a head. Calling it gives each item's difficulty, and its shares if it has any."""

    epochs: ClassVar[int]
    batch_size: ClassVar[int]
    head_learning_rate: ClassVar[float | None]
    head: nn.Module

    def __init__(self, settings: Settings, route: Route) -> None:
        super().__init__()
        self.route = route
        self.reader = TunableEncoder(settings.encoder or LONGFORMER, settings.max_tokens)
        torch.manual_seed(settings.seed)

    def start_at(self, mean: float) -> None:
        raise NotImplementedError

    def answer_text(self, option: Option) -> str:
        """The key is marked, since without rationales nothing else tells it from a distractor."""
        rationale = option.rationale if "rationales" in self.route else ""
        return f"{'Correct' if option.is_key else 'Incorrect'} answer: {option.text}. {rationale}".strip()


class TunedStudents(Tuned):
    epochs, batch_size, head_learning_rate = 300, 10, 1e-2
    head: SampledStudents

    def __init__(self, settings: Settings, route: Route) -> None:
        super().__init__(settings, route)
        self.head = SampledStudents(self.reader.width + 2 * ("estimates" in route), ordered=False)
        if "estimates" in route:
            self.head.interaction.output.bias.data[-2:] = 1.0

    def start_at(self, mean: float) -> None:
        self.head.prediction.line[0] = mean

    def option_terms(self, items: Sequence[Item]) -> Tensor:
        h = self.reader([(item.prompt, self.answer_text(option)) for item in items for option in item.options])
        # Unscaled, hᵀT sums hundreds of terms and the softmax starts out saturated.
        h = pad(h.split([len(item.options) for item in items])) / self.reader.width**0.5  # Eq. 2
        if "estimates" in self.route:
            h = torch.cat([h, pad([estimate_offsets(item) for item in items]).to(h.device)], -1)
        return self.head.interaction.option_terms(h)

    def forward(self, items: Sequence[Item]) -> tuple[Tensor, Tensor | None]:
        terms = self.option_terms(items).float()
        with torch.autocast(terms.device.type, enabled=False):
            return self.head.forward(terms, layout_of(items).to(terms.device))


class TunedRegressor(Tuned):
    """FT, or FTWR with rationales: a linear head on the whole item, the key first."""

    epochs, batch_size, head_learning_rate = 30, 16, None
    head: nn.Linear

    def __init__(self, settings: Settings, route: Route) -> None:
        super().__init__(settings, route)
        self.head = nn.Linear(self.reader.width, 1)

    def start_at(self, mean: float) -> None:
        self.head.bias.data.fill_(mean)

    def forward(self, items: Sequence[Item]) -> tuple[Tensor, Tensor | None]:
        inputs = [(item.prompt, " ".join(map(self.answer_text, _key_first(item)))) for item in items]
        return self.head(self.reader(inputs)).squeeze(-1).float(), None


def route_for(items: Sequence[Item], settings: Settings) -> Route:
    """The richest allowed route that every item supplies."""
    return next(route for route in settings.routes if all(supplies(item, route) for item in items))


def fit(model: Tuned, training: Bank, validation: Bank, target: Target, settings: Settings, progress: Progress) -> None:
    """Train, and keep the weights of the epoch with the least validation MSE."""
    model.start_at(float(observed_difficulties(training, target).mean()))
    device = next(to_best_device(model).parameters()).device
    head: dict[str, Any] = {"params": model.head.parameters(), "lr": model.head_learning_rate or settings.learning_rate}
    generator, truth = torch.Generator().manual_seed(settings.seed), observed_difficulties(validation, target)

    def draw_batches() -> list[list[int]]:
        return [rows.tolist() for rows in torch.randperm(len(training), generator=generator).split(model.batch_size)]

    def loss(rows: Batch) -> Tensor:
        batch = training.subset(rows)
        observed = Observed.of(batch, target)
        with training_precision(device):
            difficulty, shares = model(batch.items)
        losses: Tensor = (difficulty.cpu() - observed.difficulty).square()
        if shares is not None:
            kl = divergence(shares.cpu(), layout_of(batch.items), observed.shares, observed.p)
            losses = losses + settings.kl_weight * kl
        return losses.sum() / model.batch_size

    train_epochs(
        model,
        torch.optim.AdamW([{"params": model.reader.parameters()}, head], settings.learning_rate, fused=True),
        draw_batches=draw_batches,
        loss=loss,
        validation_score=lambda: -float(np.mean((evaluate(model, validation.items)[0] - truth) ** 2)),
        epochs=settings.epochs or model.epochs,
        patience=settings.patience,
        progress=progress,
    )


@torch.no_grad()
def evaluate(model: Tuned, items: Sequence[Item]) -> tuple[Floats, list[list[float] | None]]:
    model.eval()
    difficulties: list[float] = []
    shares: list[list[float] | None] = []
    for start in range(0, len(items), model.batch_size):
        for difficulty, share in in_fitting_batches(model, items[start : start + model.batch_size]):
            difficulties += difficulty.tolist()
            shares += [None] * len(difficulty) if share is None else share.tolist()
    return np.array(difficulties), shares


def _key_first(item: Item) -> list[Option]:
    return sorted(item.options, key=lambda option: (not option.is_key, option.text))
