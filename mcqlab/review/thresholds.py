"""The editable limits of the flag rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from mcqlab.core.errors import InputError


def _limit(default: float, meaning: str, low: float = 0.0, high: float = 1.0) -> Any:
    return field(default=default, metadata={"meaning": meaning, "low": low, "high": high})


@dataclass(frozen=True)
class Thresholds:
    too_hard: float = _limit(0.25, "Too hard: proportion correct under")
    too_easy: float = _limit(0.95, "Too easy: proportion correct over")
    low_discrimination: float = _limit(0.20, "Low discrimination: item-rest r under")
    miskey_z: float = _limit(1.96, "Likely miskey: a distractor's r beats the key's by a z over", high=10.0)
    dif_delta: float = _limit(1.0, "DIF: Mantel-Haenszel delta of at least (1 is ETS class B)", high=10.0)
    dif_r2: float = _limit(0.01, "Non-uniform DIF: gain in Nagelkerke R² of at least")
    mean_square_low: float = _limit(0.7, "Rasch misfit: mean square under")
    mean_square_high: float = _limit(1.3, "Rasch misfit: mean square over", 1.0, 10.0)
    misfit: float = _limit(0.05, "Misfit: significant S-X², with proportions off by at least")
    q3: float = _limit(0.20, "Local dependence: Q3 above its mean by more than")
    drift: float = _limit(0.30, "Drift: change in difficulty over", high=10.0)
    extremes: float = _limit(0.05, "Share of a bank that a model from elsewhere may call hardest, or easiest", high=0.5)
    strong_distractor: float = _limit(0.05, "Distractor beats the key: by a share of at least")
    dead_distractor: float = _limit(0.05, "Distractor rarely chosen (information only): share under")
    long_key: float = _limit(1.5, "Key much longer: times the longest distractor", 1.0, 10.0)

    def __post_init__(self) -> None:
        for limit in fields(self):
            low, high = limit.metadata["low"], limit.metadata["high"]
            if not low <= getattr(self, limit.name) <= high:
                raise InputError(f"The threshold {limit.name} must lie between {low:g} and {high:g}.")
        if self.too_hard >= self.too_easy:
            raise InputError("The threshold for too hard must be lower than the one for too easy.")

    @classmethod
    def of(cls, values: Mapping[str, float]) -> "Thresholds":
        names = [limit.name for limit in fields(cls)]
        if unknown := set(values) - set(names):
            raise InputError(f"'{unknown.pop()}' is not a threshold. Choose from: {', '.join(names)}.")
        return cls(**values)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"threshold": limit.name, "value": getattr(self, limit.name), "meaning": limit.metadata["meaning"]}
            for limit in fields(self)
        )
