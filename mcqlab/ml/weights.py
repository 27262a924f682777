"""Tensors to safetensors and back. Weights that cannot be used raise ValueError."""

from collections.abc import Mapping

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor, nn


def write_weights(weights: Mapping[str, Tensor]) -> bytes:
    return safetensors.torch.save({name: tensor.cpu().contiguous() for name, tensor in weights.items()})


def read_weights(data: bytes) -> dict[str, Tensor]:
    try:
        weights = safetensors.torch.load(data)
    except SafetensorError as error:
        raise ValueError("the file holds no tensors") from error
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise ValueError("a weight is not a number")
    return weights


def set_weights(module: nn.Module, weights: Mapping[str, Tensor]) -> None:
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise ValueError("the weights are another model's") from error
