"""Which items are the same item: across uploads, and within a bank."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from mcqlab.core.items import Item, squash

# Share of words that an edited stem keeps. Without an id to vouch for it, it must keep more.
_KEPT_WITH_ID = 0.5
_KEPT_WITHOUT_ID = 0.7


def match_items(known: Sequence[Item], uploaded: Sequence[Item]) -> dict[int, int]:
    """For each uploaded item that is a known one, perhaps edited: its position among the known.

    Doubt means no match, since losing a link is better than hanging one on the wrong item.
    """
    steps: list[tuple[Callable[[Item], Hashable], Callable[[Item, Item], bool]]] = [
        (lambda item: (item.item_id, item.fingerprint), lambda old, new: True),
        (lambda item: item.fingerprint, lambda old, new: True),
        (lambda item: item.item_id, _is_revision),
        (_options_and_key, _is_unnamed_revision),
        (lambda item: squash(item.prompt), _is_unnamed_revision),
    ]
    matches: dict[int, int] = {}
    for feature, agrees in steps:
        old_groups = _group(known, feature, set(matches.values()))
        for value, new in _group(uploaded, feature, set(matches)).items():
            old = old_groups.get(value, [])
            if len(old) == len(new) == 1 and agrees(known[old[0]], uploaded[new[0]]):
                matches[new[0]] = old[0]
    return matches


def related_groups(items: Sequence[Item]) -> NDArray[np.intp]:
    """A number per item, shared by a family and by duplicates, that does not depend on row order."""
    from scipy.cluster.hierarchy import DisjointSet

    related = DisjointSet(range(len(items)))
    features: list[Callable[[Item], Hashable]] = [lambda item: item.family, lambda item: item.fingerprint]
    for feature in features:
        for value, members in _group(items, feature, set()).items():
            for member in members[1:] if value else []:
                related.merge(members[0], member)
    groups = np.empty(len(items), dtype=np.intp)
    subsets = sorted(related.subsets(), key=lambda members: min(items[member].fingerprint for member in members))
    for number, subset in enumerate(subsets):
        groups[list(subset)] = number
    return groups


def _group(items: Sequence[Item], feature: Callable[[Item], Hashable], taken: set[int]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for position, item in enumerate(items):
        if position not in taken:
            groups[feature(item)].append(position)
    return groups


def _options_and_key(item: Item) -> frozenset[tuple[str, bool]]:
    return frozenset((squash(option.text), option.is_key) for option in item.options)


def _words_kept(old: Item, new: Item) -> float:
    return SequenceMatcher(None, old.stem.casefold().split(), new.stem.casefold().split(), autojunk=False).ratio()


def _options_kept(old: Item, new: Item) -> float:
    before, after = ({squash(option.text) for option in item.options} for item in (old, new))
    return len(before & after) / max(len(before), len(after))


def _is_revision(old: Item, new: Item) -> bool:
    """Ids such as 1, 2, 3 recur in unrelated banks, so the words must agree too."""
    same_answers = _options_and_key(old) == _options_and_key(new) and len(new.options) > 2
    same_question = squash(old.prompt) == squash(new.prompt) and _options_kept(old, new) > 0
    return same_answers or same_question or (_words_kept(old, new) >= _KEPT_WITH_ID and _options_kept(old, new) >= 0.5)


def _is_unnamed_revision(old: Item, new: Item) -> bool:
    """True and False say nothing of identity, so a two-option item never matches once edited."""
    return (
        new.has_derived_id
        and len(new.options) > 2
        and _words_kept(old, new) >= _KEPT_WITHOUT_ID
        and _options_kept(old, new) > 0.5
    )
