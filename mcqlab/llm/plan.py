"""Which items still need asking about, and putting the answers into a bank."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank, Item, Option
from mcqlab.core.words import counted
from mcqlab.llm import prompt
from mcqlab.llm.annotations import Annotation

# The exported column that says which question an item's annotation answered.
STAMP = "annotation_id"
_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_OPTION = 60


@dataclass(frozen=True)
class Plan:
    """Each batch is one request: its items by request id."""

    population: str
    batches: tuple[Mapping[str, Item], ...] = field(repr=False)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {request: item for batch in self.batches for request, item in batch.items()}

    @cached_property
    def tokens(self) -> tuple[float, int]:
        """Roughly how many are sent, and how many come back."""
        size = sum(len(prompt.as_text(self.population, batch).encode()) for batch in self.batches)
        return size / _BYTES_PER_TOKEN, _TOKENS_PER_OPTION * sum(len(item.options) for item in self.items.values())

    def describe(self, destination: str) -> str:
        (sent, received), requests = self.tokens, counted(len(self.batches), "request")
        return (
            f"{len(self.items):,} items, with their keys, go to {destination} in {requests}: "
            f"roughly {round(sent, -2):,.0f} tokens in and {round(received, -2):,} out."
        )


def plan_requests(
    bank: Bank, population: str, model: str, answered: Container[str], batch_size: int, overwrite: bool = False
) -> Plan:
    """Items that read the same are asked about once."""
    if not population.strip():
        raise InputError("Describe the test takers first: an item's difficulty depends on who takes it.")
    wanted = {}
    for item in bank:
        request = prompt.request_id(item, population)
        is_complete = item.has_estimates and item.has_rationales and not _is_stale(item, request, model)
        if request not in answered and (overwrite or not is_complete):
            wanted[request] = item
    pairs = list(wanted.items())
    return Plan(
        population, tuple(dict(pairs[start : start + batch_size]) for start in range(0, len(pairs), batch_size))
    )


def apply_annotations(
    bank: Bank, population: str, model: str | None, annotations: Mapping[str, Annotation], overwrite: bool = False
) -> Bank:
    """Fill in what items lack. The user's own rationales and estimates stay, unless `overwrite` is set.

    What an earlier run wrote is dropped if it is stale, or, with no `model` named, only when there is better.
    """
    items = []
    for item in bank:
        request = prompt.request_id(item, population)
        annotation = annotations.get(request)
        judge = annotation.model if annotation else model
        if (judge and _is_stale(item, request, judge)) or (overwrite and annotation):
            item = cleared(item)
        items.append(filled(item, annotation) if annotation else item)
    return bank.with_items(items)


def cleared(item: Item) -> Item:
    options = tuple(replace(option, rationale="", estimate=None) for option in item.options)
    return replace(item, options=options, annotated_by="", extra={**item.extra, STAMP: ""})


def filled(item: Item, annotation: Annotation) -> Item:
    def fill(option: Option, rationale: str, estimate: float | None) -> Option:
        kept = option.estimate if item.has_estimates else estimate
        return replace(option, rationale=option.rationale or rationale, estimate=kept)

    # Without estimates, an annotation holds only a user's rationales.
    estimates = annotation.estimates or [None] * len(item.options)
    options = tuple(map(fill, item.options, annotation.rationales, estimates))
    # Only what is wholly the model's gets a stamp, since a stale stamp clears it all.
    is_all_new = not item.has_estimates and not any(option.rationale for option in item.options)
    return replace(
        item,
        options=options,
        annotated_by=item.annotated_by if item.has_estimates else annotation.model,
        extra={**item.extra, STAMP: annotation.request} if is_all_new else item.extra,
    )


def _is_stale(item: Item, request: str, model: str) -> bool:
    """Whether an earlier run annotated it for other words, other test takers or with another model."""
    return bool(stamp := item.extra.get(STAMP)) and (stamp, item.annotated_by) != (request, model)
