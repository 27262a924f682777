"""What test takers did with an item. It is kept beside the item, with where it came from."""

from dataclasses import dataclass
from typing import Literal

ParameterSource = Literal["imported", "calibrated", "imported and updated"]


@dataclass(frozen=True)
class Statistics:
    """`counts` and `shares` have a value for each option, in order, or are empty.

    `observed_in` names the administration behind the p-value and counts; it is empty where the bank's file gave them.
    `parameter_source` says the same of IRT's difficulty, discrimination and guessing.
    """

    p_value: float | None = None
    sample_size: float | None = None
    counts: tuple[int, ...] = ()
    shares: tuple[float, ...] = ()
    difficulty: float | None = None
    discrimination: float | None = None
    guessing: float | None = None
    observed_in: str = ""
    parameter_source: ParameterSource = "imported"

    @property
    def respondents(self) -> int | None:
        return int(self.sample_size or sum(self.counts)) or None

    @property
    def option_shares(self) -> tuple[float, ...] | None:
        """Each option's share of those who answered, so omissions are left out."""
        weights = self.counts if any(self.counts) else self.shares
        return tuple(weight / sum(weights) for weight in weights) if any(weights) else None


NO_STATISTICS = Statistics()
