"""How long work reports on itself. A callback that raises stops the work."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[float, str], None]
_Step = TypeVar("_Step")


def silent(done: float, message: str) -> None:
    """Report nothing."""


def portion(progress: Progress, start: float, end: float, prefix: str = "") -> Progress:
    """The callback for a part of the work, which runs from `start` to `end` of the whole."""
    return lambda done, message: progress(start + done * (end - start), prefix + message)


def steps(progress: Progress, work: Sequence[_Step]) -> Iterator[tuple[_Step, Progress]]:
    """Each piece of work with the callback for its equal share."""
    for number, step in enumerate(work):
        yield step, portion(progress, number / len(work), (number + 1) / len(work))


def chunks(progress: Progress, work: Sequence[_Step], size: int) -> Iterator[tuple[Sequence[_Step], Progress]]:
    """The work in slices of `size`, each with the callback for its share."""
    for start, report in steps(progress, range(0, len(work), size)):
        yield work[start : start + size], report
