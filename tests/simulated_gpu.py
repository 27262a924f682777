"""A pytest plugin that adds a simulated device. It computes on the CPU, but keeps a GPU's rules:
its tensors cannot meet the CPU's in one operation, nor be read by NumPy.

It cannot be removed again, so it needs a process of its own: `pytest -p simulated_gpu -m gpu`.
"""

import os
from functools import partial

import torch
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

# Under a name that the libraries accept, and have no code of their own for.
_setup_privateuseone_for_python_backend("tpu")
torch.tpu.get_amp_supported_dtype = lambda: [torch.bfloat16]
# Its views of a wrapped tensor would need a version counter.
torch.inference_mode = torch.no_grad
os.environ["MCQLAB_DEVICE"] = "tpu"
DEVICE, aten = torch.device("tpu:0"), torch.ops.aten
INDEXING = (aten.index.Tensor, aten.index_put.default, aten.index_put_.default, aten._index_put_impl_.default)


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        made = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        made.held = held
        return made

    def tolist(self):
        return self.held.tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        checked = args[:1] if operation in INDEXING else () if operation is aten.copy_.default else (args, kwargs)
        if any(type(leaf) is not Remote and torch.is_tensor(leaf) and leaf.dim() for leaf in tree_leaves(checked)):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {operation}")
        return run(operation, *args, **(kwargs or {}))


def run(operation, *args, **kwargs):
    stays = torch.device(kwargs.get("device") or DEVICE).type == DEVICE.type
    originals = {id(getattr(leaf, "held", leaf)): leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf)}
    args, kwargs = tree_map(lambda leaf: leaf.held if isinstance(leaf, Remote) else leaf, (args, kwargs))
    result = operation(*args, **(kwargs | {"device": torch.device("cpu")} if "device" in kwargs else kwargs))

    def wrap(leaf):
        if id(leaf) in originals and operation._schema.is_mutable:
            return originals[id(leaf)]
        return Remote(leaf) if stays and torch.is_tensor(leaf) else leaf

    return tree_map(wrap, result)


# Operations that make a tensor on the device without having one to dispatch on.
LIBRARY = torch.library.Library("aten", "IMPL")
for maker in (aten.empty.memory_format, aten.empty_strided.default, aten.arange.start_step, aten.copy_.default):
    LIBRARY.impl(maker, partial(run, maker), "PrivateUse1")
