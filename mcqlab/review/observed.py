"""Flags that an item's p-value, option shares and imported parameters support."""

import math
from collections.abc import Iterator, Mapping

from mcqlab.core.items import Bank, Item
from mcqlab.core.proportions import Z_90, wilson_interval
from mcqlab.review.flags import Flag
from mcqlab.review.thresholds import Thresholds

REVIEW_HARD = "Check the key and the wording, and that the content was taught."
REVIEW_EASY = "Look for a giveaway. Keep it only if the test needs an easy item."


def observed_flags(bank: Bank, item: Item, thresholds: Thresholds) -> Iterator[Flag]:
    given = bank.statistics_of(item)
    if (p := bank.observed_p(item)) is not None:
        yield from extreme_p(item.item_id, p, given.respondents, item.chance, thresholds)
    if given.option_shares:
        yield from _distractors(item, given.option_shares, given.respondents, thresholds)
    if given.discrimination is not None and given.discrimination < 0:
        evidence = f"Its imported discrimination is {given.discrimination:.2f}: abler people do worse on it."
        yield Flag(item.item_id, "low_discrimination", "critical", evidence, "Check the key.", -given.discrimination)


def extreme_p(item_id: str, p: float, n: int | None, chance: float | None, thresholds: Thresholds) -> Iterator[Flag]:
    """Where the number of people is known, p must pass the threshold by more than sampling noise."""
    low, high = map(float, wilson_interval(p, n, Z_90)) if n else (p, p)
    observed = f"{p:.0%}{f' of {n:,}' if n else ''} answered correctly"
    if high < thresholds.too_hard:
        below_chance = chance is not None and high < chance
        evidence = f"{observed}, under the limit of {thresholds.too_hard:.0%}"
        evidence += f", and less often than by guessing ({chance:.0%})." if below_chance else "."
        yield Flag(item_id, "too_hard", "serious" if below_chance else "warning", evidence, REVIEW_HARD, -p)
    elif low > thresholds.too_easy:
        evidence = f"{observed}, over the limit of {thresholds.too_easy:.0%}."
        yield Flag(item_id, "too_easy", "warning", evidence, REVIEW_EASY, p)


def _distractors(item: Item, shares: tuple[float, ...], n: int | None, thresholds: Thresholds) -> Iterator[Flag]:
    wrong = {o.letter: share for o, share in zip(item.options, shares, strict=True) if not o.is_key}
    right, rival = 1 - sum(wrong.values()), max(wrong, key=wrong.__getitem__)
    lead = wrong[rival] - right
    noise = Z_90 * math.sqrt(max(wrong[rival] + right - lead**2, 0) / n) if n else 0.0
    if lead > noise and lead >= thresholds.strong_distractor:
        evidence = f"Of those who answered, {wrong[rival]:.0%} chose {rival} and {right:.0%} the key, {item.key}."
        action = f"Check whether {rival} can be defended. If it is a known misconception, keep it."
        yield Flag(item.item_id, "strong_distractor", "warning", evidence, action, lead)
    yield from dead_distractors(item.item_id, wrong, thresholds)


def dead_distractors(item_id: str, shares: Mapping[str, float], thresholds: Thresholds) -> Iterator[Flag]:
    if dead := [f"{letter} ({share:.0%})" for letter, share in shares.items() if share < thresholds.dead_distractor]:
        evidence = f"Rarely chosen: {', '.join(dead)}."
        yield Flag(item_id, "dead_distractor", "information", evidence, "Replace or drop it when next revising.")
