"""How far each weight may move from zero, chosen from the training items alone.

The model is nearly linear in `Features.contrast`, and a linear model's leave-one-family-out errors
have a closed form, so every candidate is scored without fitting the model itself.
"""

from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mcqlab.ml.difficulty.features import Features

# Prior variances, in units of the noise variance.
_FREE = 100.0
_METADATA = (0.001, 0.03, 1.0)
_TEXT = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_FREE_BLOCKS = ("key", "estimates")
_CUE_SHARE = 0.1
_MOST_ITEMS = 1000


def prior_variances(features: Features, difficulty: Tensor, groups: NDArray[np.intp]) -> Tensor:
    """A variance for each feature's weight [D]."""
    x = features.contrast().double()
    free, metadata, text = _unit_variances(features, x)
    rows = np.argsort(groups, kind="stable")[:_MOST_ITEMS]
    x, y, groups = x[rows], difficulty[rows].double(), groups[rows]
    x = x - x.mean(0)
    noise_and_free = torch.eye(len(y)) + _FREE * (1 + (x * free) @ x.T)
    by_metadata, by_text = (x * metadata) @ x.T, (x * text) @ x.T
    candidates = list(product(_METADATA if metadata.any() else _METADATA[:1], _TEXT))
    errors = torch.stack(
        [_held_out_error(noise_and_free + m * by_metadata + t * by_text, y - y.mean(), groups) for m, t in candidates]
    )
    # Averaging by likelihood is steadier than taking the best of many near-ties.
    weights = (-len(y) / 2 * errors.clamp_min(1e-12).log()).softmax(0)
    m, t = (weights @ torch.tensor(candidates).double().log()).exp()
    variances: Tensor = _FREE * free + m * metadata + t * text
    return variances.float()


def _unit_variances(features: Features, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Column weights under which all text blocks together add a variance of 1."""
    free, metadata, text = torch.zeros(3, x.shape[1], dtype=x.dtype)
    spread, total = x.var(0), 0.0
    for name, columns in features.blocks.items():
        if name in _FREE_BLOCKS:
            free[columns] = 1.0
        elif name == "metadata":
            metadata[columns] = 1.0
        elif name.endswith("_cues"):
            varies = spread[columns] > 1e-4
            text[columns] = torch.where(varies, _CUE_SHARE / spread[columns] / len(varies), 0.0)
            total += _CUE_SHARE
        else:
            text[columns] = 1 / spread[columns].sum().clamp_min(0.01)
            total += 1
    return free, metadata, text / total


def _held_out_error(covariance: Tensor, y: Tensor, groups: NDArray[np.intp]) -> Tensor:
    # With P the inverse covariance, a group's held-out residuals are (P_gg)⁻¹ (Py)_g.
    precision = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
    within_groups = precision * torch.from_numpy(groups[:, None] == groups)
    residuals = torch.cholesky_solve((precision @ y)[:, None], torch.linalg.cholesky(within_groups))
    return residuals.square().mean()
