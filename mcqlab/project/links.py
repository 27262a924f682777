"""Answers that were given to an item as it once stood, under its id, letters and key of today."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcqlab.core.identity import has_new_key, letters_now
from mcqlab.core.items import Item
from mcqlab.core.responses import ItemAnswers, Responses
from mcqlab.core.words import note_on


@dataclass(frozen=True)
class Link:
    """The bank item behind a column, as it stood when it was administered."""

    uid: int
    fingerprint: str
    options: dict[str, str]
    keys: tuple[str, ...]

    @classmethod
    def to(cls, uid: int, item: Item) -> "Link":
        return cls(uid, item.fingerprint, item.option_texts, item.key_letters)


def as_now(answers: ItemAnswers, link: Link, item: Item, is_scored: bool) -> ItemAnswers:
    """Options that were reordered take their new letters, so that no answer lands on another option."""
    if is_scored:
        return replace(answers, item_id=item.item_id)
    now = letters_now(link.options, item)
    renamed = {old: now.get(old, f"{old} (then)") if old in link.options else old for old in answers.options}
    keys = [letter for letter in item.key_letters if letter in now.values()] or [renamed[key] for key in answers.keys]
    return replace(answers, item_id=item.item_id, options=tuple(renamed.values()), keys=tuple(keys))


def allowing_for_edits(responses: Responses, linked: Sequence[tuple[Link, Item]]) -> Responses:
    """Say which items have changed since, and leave out scores that no longer hold."""
    edited = [item.item_id for link, item in linked if link.fingerprint != item.fingerprint]
    notes = responses.notes + note_on("Edited since these responses were given", edited)
    if not responses.is_scored:
        keys = {answers.item_id: answers.key for answers in responses.items}
        unscorable = [item.item_id for _, item in linked if keys[item.item_id] != item.key]
        notes += note_on("Scored by the key they had then, as today's was not on offer", unscorable)
    elif outdated := [item.item_id for link, item in linked if has_new_key(link.options, link.keys, item)]:
        notes += note_on("Left out, since their 0s and 1s date from before a change of key", outdated)
        tables = [np.arange(256, dtype=np.uint8) * (item_id not in outdated) for item_id in responses.item_ids]
        responses = replace(responses, choices=responses.choices.recode(tables))
    return replace(responses, notes=notes)
