"""Flags from predictions. A model without shown skill, or outside what it was tested on, raises none."""

from collections.abc import Iterator

from mcqlab.core.items import Bank, Item
from mcqlab.measure.blending import Difficulties
from mcqlab.ml.difficulty import ROUTES, SCALES, ItemPrediction, Predictions, observed_difficulty
from mcqlab.review.flags import Flag
from mcqlab.review.observed import REVIEW_EASY, REVIEW_HARD
from mcqlab.review.thresholds import Thresholds

# Two-sided, 1%.
_CONTRADICTS = 2.576
Predicted = list[tuple[Item, ItemPrediction]]


def predicted_flags(
    predictions: Predictions, difficulties: Difficulties | None, thresholds: Thresholds
) -> Iterator[Flag]:
    yield from _contradictions(difficulties) if difficulties else ()
    # Responses come with sampling error, which only the blend allows for.
    answered = set(difficulties.items["item_id"][difficulties.items["n"] > 0]) if difficulties else set()
    bank = predictions.bank
    trusted = [
        (item, prediction)
        for item in predictions.bank
        if (prediction := predictions.by_id[item.item_id]).is_validated
        and predictions.model.routes[prediction.route].has_skill
    ]
    if not (predictions.fitted_to_bank and all(prediction.shares for _, prediction in trusted)):
        yield from _extremes(bank, trusted, thresholds)
    for item, prediction in trusted:
        if not bank.is_piloted(item):
            yield from _likely_distractor(item, prediction, thresholds)
        if predictions.fitted_to_bank and not bank.is_piloted(item):
            yield from _interval_past_limit(item, prediction, thresholds)
        elif predictions.fitted_to_bank and item.item_id not in answered:
            yield from _surprise(item, prediction, predictions)


def _extremes(bank: Bank, trusted: Predicted, thresholds: Thresholds) -> Iterator[Flag]:
    """Without the bank's scale, only an item's rank means anything."""
    ranked = sorted(trusted, key=lambda pair: (pair[1].difficulty, pair[0].item_id))
    count = round(thresholds.extremes * len(ranked))
    ends = (("too_easy", "easiest", ranked, REVIEW_EASY), ("too_hard", "hardest", ranked[::-1], REVIEW_HARD))
    for rule, end, order, action in ends:
        for rank, (item, prediction) in enumerate(order[:count], 1):
            if not bank.is_piloted(item):
                evidence = (
                    f"Likely among the {end} here: number {rank} of {len(ranked):,}, as predicted from "
                    f"{ROUTES[prediction.route]}."
                )
                yield Flag(item.item_id, rule, "advice", evidence, action, -rank)


def _interval_past_limit(item: Item, prediction: ItemPrediction, thresholds: Thresholds) -> Iterator[Flag]:
    p, low, high = prediction.p, prediction.p_low, prediction.p_high
    if p is None or low is None or high is None:
        return
    predicted = f"Predicted to be answered correctly by {p:.0%} ({low:.0%} to {high:.0%})"
    if high < thresholds.too_hard:
        evidence = f"{predicted}, all of it under {thresholds.too_hard:.0%}."
        yield Flag(item.item_id, "too_hard", "warning", evidence, REVIEW_HARD, -p)
    elif low > thresholds.too_easy:
        evidence = f"{predicted}, all of it over {thresholds.too_easy:.0%}."
        yield Flag(item.item_id, "too_easy", "warning", evidence, REVIEW_EASY, p)


def _likely_distractor(item: Item, prediction: ItemPrediction, thresholds: Thresholds) -> Iterator[Flag]:
    if prediction.shares is None or prediction.p is None or "estimates" not in prediction.route:
        return
    share, rival = max((s, o.letter) for s, o in zip(prediction.shares, item.options, strict=True) if not o.is_key)
    if share - prediction.p >= max(thresholds.strong_distractor, 1e-9):
        evidence = f"Predicted, not observed: {share:.0%} choose {rival} and {prediction.p:.0%} the key, {item.key}."
        action = f"Check that {rival} is clearly wrong before piloting."
        yield Flag(item.item_id, "strong_distractor", "advice", evidence, action, share - prediction.p)


def _surprise(item: Item, prediction: ItemPrediction, predictions: Predictions) -> Iterator[Flag]:
    model = predictions.model
    observed = observed_difficulty(predictions.bank, item, model.target)
    if observed is None or prediction.low <= observed <= prediction.high:
        return
    widths = abs(observed - prediction.difficulty) / max(prediction.high - prediction.difficulty, 1e-9)
    evidence = (
        f"It was {'harder' if observed > prediction.high else 'easier'} than predicted: {observed:.2f} "
        f"({SCALES[model.target]}) against {prediction.low:.2f} to {prediction.high:.2f}. "
        f"About {1 - model.level:.0%} of sound items fall outside their interval."
    )
    action = "Check the key and the wording." if observed > prediction.high else "Look for a giveaway or exposure."
    yield Flag(item.item_id, "surprise", "warning" if widths > 1.5 else "advice", evidence, action, widths)


def _contradictions(difficulties: Difficulties) -> Iterator[Flag]:
    for row in difficulties.items[difficulties.items["surprise_z"].abs() > _CONTRADICTS].itertuples():
        is_harder = row.surprise_z > 0
        evidence = (
            f"Its {row.n:,} responses contradict its prediction: {row.observed:.2f} against {row.predicted:.2f} "
            f"({difficulties.scale}), {abs(row.surprise_z):.1f} standard errors {'harder' if is_harder else 'easier'}."
        )
        action = "Check the key and the wording." if is_harder else "Look for a giveaway or exposure."
        yield Flag(row.item_id, "surprise", "warning", evidence, action, abs(row.surprise_z))
