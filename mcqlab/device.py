"""The choice of CPU or GPU, and what to do when the GPU's memory runs out."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import torch

from mcqlab.errors import InputError

_Input = TypeVar("_Input")
_Output = TypeVar("_Output")


def best_device() -> torch.device:
    """CUDA, else MPS, else the CPU, unless MCQLAB_DEVICE names one."""
    if named := os.environ.get("MCQLAB_DEVICE"):
        try:
            return torch.empty(0, device=named).device
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"MCQLAB_DEVICE is '{named}', which this machine does not have.") from error
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"GPU (CUDA, {torch.cuda.get_device_name(device)})"
    return "GPU (Apple MPS)" if device.type == "mps" else "CPU"


def training_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the GPU has it: it has float32's range, so gradients need no scaling."""
    return torch.autocast("cuda", dtype=torch.bfloat16) if _has_bfloat16(device) else nullcontext()


def inference_dtype(device: torch.device) -> torch.dtype:
    """For a language model, whose weights are published in bfloat16."""
    return torch.bfloat16 if _has_bfloat16(device) else torch.float32


def is_out_of_memory(error: RuntimeError) -> bool:
    # MPS raises a plain RuntimeError; CUDA's OutOfMemoryError has the same words.
    return "out of memory" in str(error)


def _has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def in_fitting_batches(run: Callable[[Sequence[_Input]], _Output], batch: Sequence[_Input]) -> list[_Output]:
    """Run on the whole batch, or on ever smaller halves of it until they fit in memory."""
    try:
        return [run(batch)]
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        if len(batch) == 1:
            raise InputError(
                "The GPU has too little free memory for even one item. Free some, or set MCQLAB_DEVICE=cpu."
            ) from error
    # Outside the handler, whose traceback would keep the failed attempt's tensors alive.
    middle = len(batch) // 2
    return in_fitting_batches(run, batch[:middle]) + in_fitting_batches(run, batch[middle:])


def descend(
    optimiser: torch.optim.Optimizer, loss: Callable[[Sequence[_Input]], torch.Tensor], batch: Sequence[_Input]
) -> None:
    """One step on a loss that is a sum over the batch, which is split if it does not fit in memory."""
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]

    def gradients(part: Sequence[_Input]) -> Sequence[torch.Tensor]:
        # Returned, not accumulated: an attempt that runs out of memory must leave nothing behind.
        return torch.autograd.grad(loss(part), parameters, materialize_grads=True)

    for parameter, first, *others in zip(parameters, *in_fitting_batches(gradients, batch), strict=True):
        parameter.grad = sum(others, first).contiguous()
    optimiser.step()
