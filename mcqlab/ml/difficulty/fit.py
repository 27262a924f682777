"""Fit one head of the default preset, on frozen features."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mcqlab.ml.difficulty.features import Features
from mcqlab.ml.difficulty.shrinkage import prior_variances
from mcqlab.ml.difficulty.students import Layout, SampledStudents, divergence
from mcqlab.ml.difficulty.tensors import Observed

# The mean over this many Sobol students is within 0.005 of the mean over all 1,000.
_TRAINING_STUDENTS = 128
# Averaging over θ ~ N(0, 1) flattens a logit by about √(1 + π/8).
_FLATTENING = 1.18
_MLP_DECAY = 10.0
_TILT = 1.5


def fit_head(features: Features, observed: Observed, groups: NDArray[np.intp], alpha: float) -> SampledStudents:
    """Minimise MSE + α KL with Gaussian priors on the weights."""
    model = _new_head(features)
    _set_line(model, observed)
    deviations = _FLATTENING * prior_variances(features, observed.difficulty, groups).sqrt()
    # In units of its prior deviation and of its column's size, each weight has about the same curvature.
    centre = features.contrast().mean(0)
    centre[features.blocks["key"]] = 0.0
    h = features.h - features.layout.is_key[..., None] * centre
    steps = (1 + deviations**2 * h.square().sum((0, 1))).rsqrt()
    scaled = torch.zeros_like(deviations, requires_grad=True)
    mlp = list(model.prediction.mlp.parameters())
    tilts = model.interaction.option_terms(features.h)[..., 1:].detach()

    def objective() -> Tensor:
        terms = torch.cat([(h @ (deviations * steps * scaled))[..., None], tilts], -1)
        penalty = (steps * scaled).square().sum() + _MLP_DECAY * sum(weight.square().sum() for weight in mlp)
        return _total_loss(model, terms, features.layout, observed, alpha) + penalty

    _minimise(objective, [scaled, *mlp])
    weights = (deviations * steps * scaled).detach()
    weights[features.blocks["key"]] -= weights @ centre
    model.interaction.output.bias.data = weights
    return model.requires_grad_(False)


def rescale_head(base: SampledStudents, features: Features, observed: Observed, alpha: float) -> SampledStudents:
    """Keep a trained head's ranking, and fit only its level and its stretch."""
    model = copy.deepcopy(base)
    _set_line(model, observed)
    terms = model.interaction.option_terms(features.h)
    is_key = features.layout.is_key
    middle = (features.contrast() @ model.interaction.output.bias).mean()
    level, log_stretch = (torch.zeros((), requires_grad=True) for _ in range(2))

    def objective() -> Tensor:
        logits = log_stretch.exp() * (terms[..., 0] - middle * is_key) + level * is_key
        moved = torch.cat([logits[..., None], terms[..., 1:]], -1)
        return _total_loss(model, moved, features.layout, observed, alpha) + log_stretch.square()

    _minimise(objective, [level, log_stretch])
    weights = model.interaction.output.bias.data
    weights[features.blocks["key"]] -= middle
    weights *= log_stretch.detach().exp()
    weights[features.blocks["key"]] += level.detach()
    return model


def _new_head(features: Features) -> SampledStudents:
    """Only the mean over students is trained, so their leanings are a fixed projection of the options' meaning."""
    model = SampledStudents(features.h.shape[-1], ordered=True)
    generator = torch.Generator().manual_seed(0)
    for weight in model.prediction.mlp.parameters():
        nn.init.normal_(weight, std=0.1, generator=generator)
    first, output = model.interaction.hidden[0], model.interaction.output
    for weight in (*first.parameters(), *output.parameters()):
        nn.init.zeros_(weight)
    model.interaction.requires_grad_(False)
    # relu(x) - relu(-x) is a straight line, so the two ends of the axis lean in opposite ways.
    first.get_parameter("weight")[:2, 1] = torch.tensor([1.0, -1.0])
    leaning = output.weight[features.blocks["option"]]
    leaning[:, 0] = _TILT / 2 * torch.randn(len(leaning), generator=generator)
    leaning[:, 1] = -leaning[:, 0]
    return model


def _set_line(model: SampledStudents, observed: Observed) -> None:
    """Match the mean and spread of -logit p to those of the target, where p is known."""
    known = observed.p.isfinite()
    difficulty, logits = observed.difficulty, -torch.logit(observed.p[known], 0.01)
    if len(logits) >= 5 and logits.std() > 0.01:
        spread = difficulty[known].std().clamp_min(1e-3) / logits.std()
        centre = difficulty[known].mean() - spread * logits.mean()
    else:
        centre, spread = difficulty.mean(), difficulty.std().clamp_min(1e-3)
    model.prediction.line = torch.stack([centre, spread, torch.tensor(1.0)])


def _total_loss(model: SampledStudents, terms: Tensor, layout: Layout, observed: Observed, alpha: float) -> Tensor:
    """Summed over items, with errors in logits, so that α means the same on any scale."""
    difficulty, shares = model(terms, layout, model.interaction.students[:_TRAINING_STUDENTS])
    errors = (difficulty - observed.difficulty) / model.prediction.line[1]
    total: Tensor = (errors.square() + alpha * divergence(shares, layout, observed.shares, observed.p)).sum()
    return total


def _minimise(objective: Callable[[], Tensor], parameters: list[Tensor]) -> None:
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=100, history_size=20, tolerance_change=1e-5, line_search_fn="strong_wolfe"
    )

    def closure() -> Tensor:
        optimiser.zero_grad()
        loss = objective()
        loss.backward()
        return loss

    optimiser.step(closure)
