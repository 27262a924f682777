"""The sets of inputs that an item can be predicted from. Each has a head of its own."""

from collections.abc import Container
from typing import Literal

from mcqlab.core.items import Item

Route = Literal["estimates+rationales", "estimates", "rationales", "text"]

# Richest first.
ROUTES: dict[Route, str] = {
    "estimates+rationales": "estimates and rationales",
    "estimates": "estimates",
    "rationales": "text and rationales",
    "text": "text alone",
}


def supplies(item: Item, route: Route) -> bool:
    return (item.has_estimates or "estimates" not in route) and (item.has_rationales or "rationales" not in route)


def best_route(item: Item, available: Container[Route] = ROUTES) -> Route | None:
    """The richest available route whose inputs the item has. Nothing missing is filled in."""
    return next((route for route in ROUTES if route in available and supplies(item, route)), None)
