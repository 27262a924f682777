"""The choice of CPU or GPU, and what to do when the GPU's memory runs out."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

import torch
from torch import nn

from mcqlab.core.errors import InputError

_Input = TypeVar("_Input")
_Output = TypeVar("_Output")
_Module = TypeVar("_Module", bound=nn.Module)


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
    return "CPU" if device.type == "cpu" else f"GPU ({device.type.upper()})"


def training_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the GPU has it: it has float32's range, so gradients need no scaling."""
    return torch.autocast(device.type, dtype=torch.bfloat16) if _has_bfloat16(device) else nullcontext()


def in_half_precision(device: torch.device, run: Callable[[], torch.Tensor]) -> torch.Tensor:
    """For an encoder's inference. float16 is eight times finer than bfloat16, but some encoders overflow it."""
    if _has_float16(device):
        with torch.autocast(device.type, dtype=torch.float16):
            result = run().float()
        if result.isfinite().all():
            return result
    return run()


def inference_dtype(device: torch.device) -> torch.dtype:
    """For a language model, whose weights are published in bfloat16."""
    return torch.bfloat16 if _has_bfloat16(device) else torch.float32


def tokens_per_batch(device: torch.device) -> int:
    """On a CPU a batch should stay in cache; a GPU should be kept full."""
    return {"cpu": 1024, "cuda": 32_768}.get(device.type, 8192)


def to_best_device(module: _Module) -> _Module:
    with _memory_explained("the model"):
        return module.to(best_device())


def copy_weights(module: nn.Module) -> dict[str, torch.Tensor]:
    """On the CPU, so that keeping them costs the GPU nothing."""
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in module.state_dict().items()}


def in_fitting_batches(run: Callable[[Sequence[_Input]], _Output], batch: Sequence[_Input]) -> list[_Output]:
    """Run on the whole batch, or on ever smaller halves of it until they fit in memory."""
    if len(batch) == 1:
        with _memory_explained("even one item"):
            return [run(batch)]
    try:
        return [run(batch)]
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    # Outside the handler, whose traceback would keep the failed attempt's tensors alive.
    middle = len(batch) // 2
    return in_fitting_batches(run, batch[:middle]) + in_fitting_batches(run, batch[middle:])


def descend(
    optimiser: torch.optim.Optimizer, loss: Callable[[Sequence[_Input]], torch.Tensor], batch: Sequence[_Input]
) -> None:
    """One step on a loss that is a sum over the batch, which is split if it does not fit in memory."""
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]

    def add_gradients(part: Sequence[_Input]) -> None:
        # Not backward(): an attempt that runs out of memory halfway must leave nothing behind.
        gradients = torch.autograd.grad(loss(part), parameters, materialize_grads=True)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad += gradient

    with _memory_explained("training this model"):
        for parameter in parameters:
            parameter.grad = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad.zero_()
        in_fitting_batches(add_gradients, batch)
        optimiser.step()


def is_out_of_memory(error: RuntimeError) -> bool:
    # MPS raises a plain RuntimeError; CUDA's OutOfMemoryError has the same words.
    return "out of memory" in str(error)


@contextmanager
def _memory_explained(what: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise InputError(
            f"The GPU has too little free memory for {what}. Free some, or set MCQLAB_DEVICE=cpu."
        ) from error


def _has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _has_float16(device: torch.device) -> bool:
    """Without tensor cores it is no faster."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device) >= (7, 0)
