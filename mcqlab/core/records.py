"""Frozen dataclasses to JSON and back, checked against their annotations."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from mcqlab.core.errors import InputError

CONFIG = "config.json"
_Record = TypeVar("_Record")


def to_json(record: object, indent: int | None = None) -> str:
    return _adapter(type(record)).dump_json(record, indent=indent).decode()


def from_json(kind: type[_Record], text: str | bytes) -> _Record:
    try:
        record: _Record = _adapter(kind).validate_json(text)
    except ValidationError as error:
        raise InputError("A saved record is damaged. Restore its file from a copy.") from error
    return record


def read_config(name: str, files: Mapping[str, bytes], record: type[_Record], kind: str, version: int) -> _Record:
    """A checkpoint's config.json, if it is of this kind and of a format no newer than `version`."""
    try:
        header = json.loads(files[CONFIG])
        found, is_newer = header["kind"], header["format_version"] > version
        if found == kind and not is_newer:
            return from_json(record, files[CONFIG])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{name} is not an mcqlab checkpoint, or its {CONFIG} is damaged.") from error
    if found != kind:
        raise InputError(f"{name} is a checkpoint of the kind '{found}', and this needs '{kind}'.")
    raise InputError(f"{name} was saved by a newer mcqlab. Upgrade mcqlab to use it.")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
