"""Results that are kept until what they were derived from is written."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, Generic, ParamSpec, TypeVar

from cachetools import LRUCache

from mcqlab.store.project import Project

_Value = TypeVar("_Value")
_Arguments = ParamSpec("_Arguments")


class _Slot(Generic[_Value]):
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: list[_Value] = []


def derived(
    *topics: str, keep: int = 4
) -> Callable[[Callable[Concatenate[Project, _Arguments], _Value]], Callable[Concatenate[Project, _Arguments], _Value]]:
    """Keep a function's result until one of the project's `topics` is written. Callers must not change it."""

    def decorate(compute: Callable[..., _Value]) -> Callable[..., _Value]:
        results: LRUCache[Hashable, _Slot[_Value]] = LRUCache(keep)
        lock = threading.Lock()

        @wraps(compute)
        def cached(project: Project, *args: Hashable, **kwargs: Hashable) -> _Value:
            key = (project, tuple(project.revision(*topics).values()), args, tuple(kwargs.items()))
            with lock:
                slot = results.setdefault(key, _Slot())
            # A second tab waits for the first one's result instead of working it out too.
            with slot.lock:
                if not slot.value:
                    slot.value.append(compute(project, *args, **kwargs))
            return slot.value[0]

        return cached

    return decorate
