"""Answers that were read before their bank came, matched to its items."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from mcqlab.core.administration import Tie
from mcqlab.core.responses import UNREADABLE, ItemAnswers, Responses
from mcqlab.core.versions import Content, Version
from mcqlab.core.words import counted, note_on
from mcqlab.formats.banks import read_as
from mcqlab.formats.responses.columns import match_ids
from mcqlab.formats.responses.options import AnswerFormat

# The share of keys that agree between two files of one test. By chance it is about a quarter.
SAME_TEST = 0.7


@dataclass(frozen=True)
class Ties:
    """By position among the responses' items."""

    by_position: Mapping[int, Tie]
    notes: tuple[str, ...] = ()


def find_ties(responses: Responses, untied: Mapping[str, int], bank: Mapping[str, Version]) -> Ties:
    """`untied` has the positions of the items that have no version yet, by their ids in the file.

    No score changes: an item keeps its own key, and one that had none is a pretest item, unless none had one.
    """
    versions = {untied[name]: bank[item_id] for name, item_id in match_ids(untied, bank).items()}
    if responses.is_scored or not versions:
        return Ties({position: Tie(version.uid, version.number) for position, version in versions.items()})
    readings = [
        {
            position: _letters(responses.items[position], version.content, usual)
            for position, version in versions.items()
        }
        for usual in get_args(AnswerFormat)
    ]

    def agreeing(letters: Mapping[int, Mapping[str, str]]) -> list[int]:
        keys = {position: {own.get(key) for key in responses.items[position].keys} for position, own in letters.items()}
        return [position for position in letters if keys[position] == set(versions[position].content.keys)]

    merits = [(len(agreeing(letters)), sum(map(len, letters.values()))) for letters in readings]
    letters, *rivals = (letters for letters, merit in zip(readings, merits, strict=True) if merit == max(merits))
    keyed = [position for position in versions if responses.items[position].keys]
    if any(rival != letters for rival in rivals):
        return Ties(
            {},
            (f"{responses.name} is not tied to the bank: answers could be places or texts. Upload it again.",),
        )
    if len(agreeing(letters)) < SAME_TEST * len(keyed):
        return Ties({}, (f"{responses.name} is not tied to the bank: it has the same ids, but many other keys.",))
    is_unscored, ties = not any(item.keys for item in responses.items), {}
    for position, version in versions.items():
        renamed = {label: letter for label, letter in letters[position].items() if label != letter}
        if letters[position] and position in keyed:
            ties[position] = Tie(version.uid, version.number, renamed)
        elif letters[position]:
            ties[position] = Tie(
                version.uid, version.number, renamed, version.content.keys, "scored" if is_unscored else "pretest"
            )
    ids, others = {n: name for name, n in untied.items()}, set(keyed).intersection(ties) - set(agreeing(letters))
    notes = [f"{responses.name} is tied to the bank by {counted(len(ties), 'item')}."] if ties else []
    late = [ids[position] for position, tie in ties.items() if tie.scoring == "pretest"]
    notes += note_on(
        f"In {responses.name} these get their key only now, and are pretest items until you score them", late
    )
    notes += note_on(
        f"In {responses.name} these keep their own key, which is not the bank's", [ids[n] for n in sorted(others)]
    )
    notes += note_on(
        f"In {responses.name} the answers to these are not their options", [ids[n] for n in versions if n not in ties]
    )
    return Ties(ties, tuple(notes))


def _letters(answers: ItemAnswers, content: Content, usual: AnswerFormat) -> dict[str, str]:
    """Each label's letter, or none at all if the labels do not pair off with the options."""
    labels = [label for label in answers.options if label != UNREADABLE]
    for answer_format in (usual, "text"):
        named = {label: read_as(answer_format, label, content.option_texts) for label in labels}
        letters = {label: letter for label, letter in named.items() if len(letter) == 1}
        renamed = [letters.get(label, label) for label in labels]
        if letters and len(set(renamed)) == len(renamed) and not answers.select_all:
            return letters
    return {}
