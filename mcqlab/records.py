"""Frozen dataclasses to JSON and back, checked against their annotations."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from mcqlab.errors import InputError

CONFIG = "config.json"
_Record = TypeVar("_Record")


def to_json(record: object, indent: int | None = None) -> str:
    return _adapter(type(record)).dump_json(record, indent=indent).decode()


def from_json(kind: type[_Record], text: str | bytes) -> _Record:
    record: _Record = _adapter(kind).validate_json(text)
    return record


def read_config(folder: Path, record: type[_Record], kind: str, newest_version: int) -> _Record:
    """A checkpoint's config.json, if it is of this kind and of a format version that we know."""
    try:
        text = (folder / CONFIG).read_bytes()
        header = json.loads(text)
        found, is_newer = header["kind"], header["format_version"] > newest_version
        if found == kind and not is_newer:
            return from_json(record, text)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder.name} is not an mcqlab checkpoint, or its {CONFIG} is damaged.") from error
    if found != kind:
        raise InputError(f"{folder.name} is a checkpoint of the kind '{found}', and this needs '{kind}'.")
    raise InputError(f"{folder.name} was saved by a newer mcqlab. Upgrade mcqlab to use it.")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
