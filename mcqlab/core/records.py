"""Frozen dataclasses to JSON and back, checked against their annotations."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from mcqlab.core.errors import InputError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_Record = TypeVar("_Record")


def to_json(record: object, indent: int | None = None) -> str:
    return _adapter()(type(record)).dump_json(record, indent=indent).decode()


def from_json(kind: type[_Record], text: str | bytes) -> _Record:
    try:
        record: _Record = _adapter()(kind).validate_json(text)
    except ValueError as error:
        raise InputError("A saved record is damaged. Restore its file from a copy.") from error
    return record


@cache
def _adapter() -> "Callable[[Any], TypeAdapter[Any]]":
    # A tenth of a second to import, which commands that save nothing need not pay.
    from pydantic import TypeAdapter

    return cache(TypeAdapter)
