"""Parts of speech and dependency trees, where the optional spaCy and a pipeline for it are installed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

from mcqlab.core.errors import InputError

ENGLISH = "en_core_web_sm"


@dataclass(frozen=True)
class ParsedWord:
    """`start` counts characters; `head` is the position in the parse of the word it depends on."""

    text: str
    start: int
    part_of_speech: str
    head: int


def has_parser(pipeline: str = ENGLISH) -> bool:
    return bool(find_spec("spacy") and find_spec(pipeline))


def parse(texts: Iterable[str], pipeline: str = ENGLISH) -> list[list[ParsedWord]]:
    return [
        [ParsedWord(token.text, token.idx, token.pos_, token.head.i) for token in document]
        for document in _load(pipeline).pipe(texts)
    ]


@cache
def _load(pipeline: str) -> Any:
    if not has_parser(pipeline):
        raise InputError(f"This needs spaCy and its pipeline {pipeline}. Install them with the 'syntax' extra.")
    import spacy

    return spacy.load(pipeline, exclude=["ner", "lemmatizer"])
