"""An item as the words that INDRA attends to. Its `level` is never read here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from mcqlab.core.errors import InputError
from mcqlab.core.items import Item
from mcqlab.core.matrix import Floats, Ints
from mcqlab.core.words import WORD
from mcqlab.formats.tables import clean_text
from mcqlab.ml.encoders.pretrained import plain_punctuation

ROLES = ("passage", "stem", "key", "distractor")
_UNIT = regex.compile(rf"\p{{N}}+(?:[.,]\p{{N}}+)+|{WORD.pattern}|[\p{{Sm}}\p{{Sc}}%]")
_GRAPHEME = regex.compile(r"\X")
_UNIQUENESS_WEIGHT = 0.5


@dataclass(frozen=True)
class Word:
    """`part` is "passage", "stem" or an option's letter; `start` counts characters of the whole text."""

    text: str
    start: int
    part: str
    role: int


@dataclass(frozen=True)
class Reading:
    """`word_of_token` is -1 for punctuation and special tokens. `spans` has each part's place in `text`."""

    text: str
    spans: dict[str, tuple[int, int]]
    words: tuple[Word, ...]
    token_ids: list[int]
    word_of_token: Ints
    is_cut: bool


def read_item(item: Item, tokenizer: Any, max_tokens: int, model_limit: int) -> Reading:
    """What does not fit is cut from the start of the passage, then of the stem. The options stay whole."""
    parts = [("passage", item.passage, 0), ("stem", item.stem, 1)]
    parts += [(option.letter, option.text, 2 if option.is_key else 3) for option in item.options]
    text, spans, words = "", {}, []
    for part, own, role in ((part, clean_text(own), role) for part, own, role in parts if own):
        spans[part] = (len(text), len(text) + len(own))
        words += [Word(match[0], len(text) + match.start(), part, role) for match in _UNIT.finditer(own)]
        text += own + (" " if role < 2 else " ; ")
    encoded = tokenizer(plain_punctuation(text), return_offsets_mapping=True, verbose=False)
    ids, (starts, ends) = np.array(encoded["input_ids"]), np.array(encoded["offset_mapping"]).T
    is_prompt = (ends > starts) & (ends <= spans["stem"][1])
    if (needed := int((~is_prompt).sum())) > model_limit:
        raise InputError(f"The options of {item.item_id} alone are longer than the encoder can read.")
    surplus = len(ids) - min(max(max_tokens, needed + max_tokens // 4), model_limit)
    kept = ~is_prompt | (is_prompt.cumsum() > surplus)
    word_at = np.full(len(text) + 1, -1)
    for index, word in enumerate(words):
        word_at[word.start : word.start + len(word.text)] = index
    # A token may start with the space before its word, so its last character says whose it is.
    owners = np.where(ends > starts, word_at[ends - 1], -1)[kept]
    seen = np.unique(owners[owners >= 0])
    if not len(seen):
        raise InputError(f"{item.item_id} holds no words.")
    renumbered = np.where(owners >= 0, np.searchsorted(seen, owners), -1)
    return Reading(text, spans, tuple(words[index] for index in seen), ids[kept].tolist(), renumbered, surplus > 0)


def edit_distances(words: Sequence[Word]) -> Floats:
    """Normalised, between whole words, by grapheme cluster and without case."""
    folded = [word.text.casefold() for word in words]
    spelled = [text if text.isascii() else _GRAPHEME.findall(text) for text in folded]
    return np.asarray(cdist(spelled, spelled, scorer=Levenshtein.normalized_distance, dtype=np.float32))


def discrimination_priors(words: Sequence[Word], distances: Floats) -> Floats:
    """Algorithm 1: a = α·uniqueness + (1 - α)/count, with mean 1 over the options' words; 1 for all others.

    Uniqueness is the least distance to a word of another option, as in the paper's prose; its formula has 1 - that.
    """
    a, parts = np.ones(len(words)), np.array([word.part for word in words])
    in_option = np.array([word.role >= 2 for word in words])
    if in_option.any():
        among, parts = distances[np.ix_(in_option, in_option)], parts[in_option]
        uniqueness = np.where(parts[:, None] != parts, among, 1).min(1)
        mixed = _UNIQUENESS_WEIGHT * uniqueness + (1 - _UNIQUENESS_WEIGHT) / (among == 0).sum(1)
        a[in_option] = mixed / mixed.mean()
    return a


def dependency_links(reading: Reading, parsed: Sequence[Any]) -> Floats:
    """1 between a word and its head. `parsed` has `start` and `head`, as `syntax.parse` gives them."""
    index_at = {word.start: index for index, word in enumerate(reading.words)}
    links = np.zeros((len(reading.words),) * 2, np.float32)
    for word in parsed:
        child, head = index_at.get(word.start), index_at.get(parsed[word.head].start)
        if child is not None and head is not None and child != head:
            links[child, head] = links[head, child] = 1
    return links
