"""One item as each of the 1,000 simulated students meets it."""

from dataclasses import dataclass
from statistics import median

import pandas as pd
import torch
from scipy.optimize import brentq
from torch import Tensor

from mcqlab.core.items import Bank, Item
from mcqlab.ml.difficulty.checkpoint import Checkpoint
from mcqlab.ml.difficulty.results import ItemPrediction
from mcqlab.ml.difficulty.students import Layout, StudentInteraction
from mcqlab.ml.difficulty.tensors import layout_of


@dataclass(frozen=True)
class Classroom:
    """`students` has `axis_1`, `axis_2`, `difficulty`, `p_correct` and `likeliest_option`.

    Where the axes are `ordered`, the first is overall knowledge.
    """

    students: pd.DataFrame
    ordered: bool
    slope: float
    slope_source: str


def sample_classroom(checkpoint: Checkpoint, bank: Bank, item: Item, prediction: ItemPrediction) -> Classroom:
    head = checkpoint.heads[prediction.route, prediction.fold]
    interaction, terms, layout = head.interaction, torch.tensor([prediction.terms]), layout_of([item])
    slope, source = _slope(bank, item)
    is_stretched = interaction.ordered and slope != 1
    students = _with_slope(interaction, terms, layout, slope) if is_stretched else interaction.students
    shares = interaction(terms, layout, students)[0].T
    frame = pd.DataFrame(
        {
            "axis_1": interaction.students[:, 0].tolist(),
            "axis_2": interaction.students[:, 1].tolist(),
            "difficulty": head.prediction(shares, layout).tolist(),
            "p_correct": (shares * layout.is_key).sum(-1).tolist(),
            "likeliest_option": [item.options[index].letter for index in shares.argmax(-1)],
        }
    )
    return Classroom(frame, interaction.ordered, slope, source)


def _slope(bank: Bank, item: Item) -> tuple[float, str]:
    """The students' spread is not learned, so it follows a known discrimination."""
    if (own := bank.statistics_of(item).discrimination or 0) > 0:
        return own, "this item's discrimination"
    known = [slope for other in bank if (slope := bank.statistics_of(other).discrimination or 0) > 0]
    return (median(known), "the bank's median discrimination") if known else (1.0, "assumed")


def _with_slope(interaction: StudentInteraction, terms: Tensor, layout: Layout, slope: float) -> Tensor:
    """The students stretched along the first axis, and moved along it so that as many succeed as before."""

    def moved(shift: float) -> Tensor:
        return interaction.students * torch.tensor([slope, 1.0]) + torch.tensor([shift, 0.0])

    def p_correct(students: Tensor) -> float:
        return float((interaction(terms, layout, students).mean(-1) * layout.is_key).sum())

    wanted, reach = p_correct(interaction.students), 30 + 4 * slope
    return moved(brentq(lambda shift: p_correct(moved(shift)) - wanted, -reach, reach, xtol=1e-4))
