"""What asking about an item can come to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from mcqlab.core.errors import InputError
from mcqlab.core.items import Item
from mcqlab.llm.prompt import PROMPT_VERSION


@dataclass(frozen=True)
class Annotation:
    """A rationale and an estimate for each option, in order. `sent` records the request's parameters."""

    request: str
    model: str
    rationales: tuple[str, ...]
    estimates: tuple[float, ...]
    prompt_version: int = PROMPT_VERSION
    sent: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    request: str
    model: str
    cause: str


Outcome = Annotation | Failure


class RequestError(Exception):
    """This request gave no usable reply, though the next one may."""


class StopRunError(InputError):
    """No further request can succeed."""


class Backend(Protocol):
    @property
    def model(self) -> str: ...

    @property
    def concurrency(self) -> int: ...

    def ask(self, population: str, items: Mapping[str, Item]) -> tuple[str, dict[str, str]]:
        """The reply's text, and the parameters that were sent."""
