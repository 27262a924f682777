"""The one parser. A reply counts only for the ids and options that were asked, and nothing is made up."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from mcqlab.core.items import Item
from mcqlab.formats.tables import clean_text
from mcqlab.llm.annotations import Annotation, Failure, Outcome

_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"(?:id|options)"')
_TOTAL_TOLERANCE = 0.1
_LONGEST_RATIONALE = 4000


def parse_reply(text: str, asked: Mapping[str, Item], model: str) -> dict[str, Outcome]:
    """An outcome for each asked item that the text mentions. It may hold several replies, and talk around them."""
    entries: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for entry in _entries(text):
        if entry["id"] in asked and entry not in entries[entry["id"]]:
            entries[entry["id"]].append(entry)
    outcomes: dict[str, Outcome] = {}
    for request, (entry, *rivals) in entries.items():
        try:
            if rivals:
                raise ValueError("The reply answers this item twice, in different ways.")
            outcomes[request] = Annotation(request, model, *_read_options(entry.get("options"), asked[request]))
        except ValueError as error:
            outcomes[request] = Failure(request, model, str(error))
    return outcomes


def checked_shares(shares: list[Any]) -> tuple[float, ...]:
    """Proportions or percentages that add up to about the whole, as proportions."""
    if not all(type(share) in (int, float) and 0 <= share <= 100 for share in shares):
        raise ValueError("A share is missing, or is not a number from 0 to 1.")
    total = sum(shares)
    if min(abs(total - 1), abs(total / 100 - 1)) > _TOTAL_TOLERANCE + 1e-9:
        raise ValueError(f"The shares add up to {total:.2f}, not 1.")
    return tuple(round(share / total, 4) for share in shares)


def _entries(text: str) -> Iterator[dict[str, Any]]:
    text, decoder = _THINKING.sub("", text), json.JSONDecoder(strict=False)
    end = 0
    for start in _OBJECT_START.finditer(text):
        if start.start() < end:
            continue
        try:
            entry, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if isinstance(entry.get("id"), str):
            yield entry


def _read_options(options: Any, item: Item) -> tuple[tuple[str, ...], tuple[float, ...]]:
    letters = [option.letter for option in item.options]
    if not isinstance(options, list) or not all(isinstance(option, dict) for option in options):
        raise ValueError("The reply has no list of options for this item.")
    by_letter = {str(option.get("letter")).strip().upper(): option for option in options}
    if len(options) != len(letters) or sorted(by_letter) != letters:
        raise ValueError(f"The reply does not have exactly the options {', '.join(letters)}.")
    rationales = [by_letter[letter].get("rationale") for letter in letters]
    if not all(isinstance(text, str) and 0 < len(clean_text(text)) <= _LONGEST_RATIONALE for text in rationales):
        raise ValueError("A rationale is missing or far too long.")
    # JSON can spell half a character, which no file can hold.
    texts = tuple(clean_text(text).encode(errors="replace").decode() for text in rationales)
    return texts, checked_shares([by_letter[letter].get("share") for letter in letters])
