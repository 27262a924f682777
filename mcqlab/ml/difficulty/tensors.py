"""Items' keys and statistics as padded tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from mcqlab.core.items import Bank, Item
from mcqlab.ml.difficulty.students import Layout
from mcqlab.ml.difficulty.targets import Target, observed_difficulties


@dataclass(frozen=True)
class Observed:
    """Difficulty [N], p [N] and shares [N, O], with NaN for what is unknown."""

    difficulty: Tensor
    p: Tensor
    shares: Tensor

    @classmethod
    def of(cls, bank: Bank, target: Target) -> "Observed":
        p = [torch.nan if (known := bank.observed_p(item)) is None else known for item in bank]
        shares = [bank.statistics_of(item).option_shares or [torch.nan] * len(item.options) for item in bank]
        return cls(torch.tensor(observed_difficulties(bank, target)).float(), torch.tensor(p), pad(shares))

    def take(self, rows: Tensor) -> "Observed":
        return Observed(self.difficulty[rows], self.p[rows], self.shares[rows])


def layout_of(items: Sequence[Item]) -> Layout:
    return Layout(
        pad([[option.is_key for option in item.options] for item in items]),
        pad([[not option.is_key for option in item.options] for item in items]),
    )


def pad(rows: Sequence[object]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)
