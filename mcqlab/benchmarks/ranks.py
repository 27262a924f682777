"""Which models can be told apart, and how far their ranks move on a third of the items."""

import numpy as np
import pandas as pd

from mcqlab.core.matrix import Floats
from mcqlab.core.proportions import Z_95

TOP = 20
RANKINGS = {
    "theta": "Ability θ",
    "accuracy": "Accuracy",
    "accuracy_high": "High third",
    "accuracy_medium": "Medium third",
    "accuracy_low": "Low third",
    "accuracy_random": "Random third",
}
_DRAWS = 200


def rank_ranges(theta: Floats, se: Floats) -> tuple[Floats, Floats]:
    """Each model's best and worst rank: one more than those surely above it, and all but those surely below."""
    above, below = np.zeros((2, len(theta)))
    for model, (own, error) in enumerate(zip(theta, se, strict=True)):
        z = (theta - own) / np.hypot(se, error)
        above[model], below[model] = (z > Z_95).sum(), (z < -Z_95).sum()
    return above + 1, len(theta) - below


def thirds(items: pd.DataFrame) -> pd.Series:
    """By discrimination, among the items that tell any models apart: the others' slopes come from the prior."""
    order = items["a"][items["solved"].between(0, 1, "neither")].rank(method="first", pct=True)
    return (
        pd.cut(order, [0, 1 / 3, 2 / 3, 1], labels=["low", "medium", "high"])
        .astype(object)
        .reindex(items.index)
        .fillna("")
    )


def accuracy_by_third(scores: pd.DataFrame, third: pd.Series) -> pd.DataFrame:
    parts = {name: (third == name).to_numpy() for name in ("high", "medium", "low")}
    parts["random"] = _random_third(third, np.random.default_rng(0))
    return pd.DataFrame({f"accuracy_{name}": scores.loc[:, chosen].mean(axis=1) for name, chosen in parts.items()})


def agreement(models: pd.DataFrame, scores: pd.DataFrame, third: pd.Series) -> dict[str, float | None]:
    """Kendall's τ with the order by θ among the top models; for random thirds, its mean and 90% range."""
    from scipy.stats import kendalltau

    top = models.nlargest(TOP, "theta")
    top_scores, rng = scores.loc[top["model"]], np.random.default_rng(0)

    def tau(values: pd.Series) -> float:
        if values.nunique() < 2:
            return np.nan
        return float(kendalltau(top["theta"].to_numpy(), values.to_numpy(), nan_policy="omit").statistic)

    draws = pd.Series([tau(top_scores.loc[:, _random_third(third, rng)].mean(axis=1)) for _ in range(_DRAWS)])
    found = {name: tau(top[name]) for name in list(RANKINGS)[1:-1]}
    found |= {"accuracy_random": draws.mean(), "random_low": draws.quantile(0.05), "random_high": draws.quantile(0.95)}
    return {name: None if np.isnan(value) else float(value) for name, value in found.items()}


def _random_third(third: pd.Series, rng: np.random.Generator) -> np.ndarray:
    chosen, informative = np.zeros(len(third), bool), np.flatnonzero(third != "")
    chosen[rng.permutation(informative)[: len(informative) // 3]] = True
    return chosen
