"""The nine textual and mathematical features of the paper's LR baseline."""

import re
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from mcqlab.core.items import Item
from mcqlab.core.words import words
from mcqlab.ml import syntax

_PREPOSITIONS = frozenset(
    "about above across after against along among around at before behind below between by during for from in "
    "inside into near of off on onto out over per through to toward towards under until up upon with within "
    "without".split()
)
_NUMBER_WORDS = frozenset(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million "
    "billion half third quarter dozen twice".split()
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# A hyphen between letters joins words.
_OPERATOR = re.compile(r"[+×÷*/=<>≤≥^√%−]|(?<![^\W\d])-|-(?![^\W\d])")


def surface_features(items: Sequence[Item]) -> pd.DataFrame:
    """Without a parser the two counts of nouns are absent, not zero."""
    return pd.DataFrame(_features(whole_text(item)) for item in items)


def whole_text(item: Item) -> str:
    return " ".join([item.prompt, *sorted(option.text for option in item.options)])


@lru_cache(maxsize=20_000)
def _features(text: str) -> dict[str, float]:
    tokens = words(text) or [""]
    sentences = len(re.findall(r"[.?!]+(?:\s|$)", text)) or 1
    syllables = sum(len(re.findall(r"[aeiouy]+", re.sub(r"(?<!l)e$", "", token))) or 1 for token in tokens)
    operators = _OPERATOR.findall(text)
    features = {
        "sentences": sentences,
        "prepositions": sum(token in _PREPOSITIONS for token in tokens),
        "flesch_kincaid": 0.39 * len(tokens) / sentences + 11.8 * syllables / len(tokens) - 15.59,
        "numbers": len(_NUMBER.findall(text)),
        "number_words": sum(token in _NUMBER_WORDS for token in tokens),
        "operators": len(operators),
        "unique_operators": len(set(operators)),
    }
    if syntax.has_parser():
        nouns = [word.text.casefold() for word in syntax.parse([text])[0] if word.part_of_speech in ("NOUN", "PROPN")]
        features |= {"nouns": len(nouns), "unique_nouns": len(set(nouns))}
    return features
