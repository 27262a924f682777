"""What INDRA says of a bank, and of one item."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from mcqlab.ml.indra.facts import IndraFacts


@dataclass(frozen=True)
class Levels:
    """`items` has `predicted_level`, empty where it is withheld; `tokens` has a row per word."""

    items: pd.DataFrame = field(repr=False)
    tokens: pd.DataFrame = field(repr=False)
    model: IndraFacts


@dataclass(frozen=True)
class Explanation:
    """`attention` is [steps + 1, N, N], with queries as rows. `start` and `spans` count characters of `text`."""

    item: dict[str, Any]
    text: str
    spans: dict[str, tuple[int, int]]
    words: pd.DataFrame
    attention: np.ndarray
    graph: np.ndarray
    kernels: dict[str, np.ndarray]

    @property
    def entropies(self) -> list[float]:
        """Each step's mean over the queries, in bits."""
        return list(entr(self.attention).sum(-1).mean(-1) / np.log(2))

    @property
    def by_part(self) -> pd.DataFrame:
        return self.words.groupby("part", sort=False).agg(
            a=("a", "mean"), b=("b", "mean"), attention=("attention", "sum")
        )

    def neighbours(self, word: int) -> pd.DataFrame:
        """The words that it is linked to, with the kernel that stands out most from its usual value for this word."""
        parts = pd.DataFrame({name: values[word] for name, values in self.kernels.items()})
        linked_by = (parts - parts.drop(word).mean()).idxmax(axis=1) if len(parts) > 1 else ""
        table = self.words[["token", "part"]].assign(weight=self.graph[word], linked_by=linked_by).join(parts)
        return table[table["weight"] > 0].sort_values("weight", ascending=False)
