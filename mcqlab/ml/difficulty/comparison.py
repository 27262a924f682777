"""The result of a backtest, and the names of the methods in it."""

from dataclasses import dataclass, field

import pandas as pd

from mcqlab.ml.difficulty.targets import Target

METHODS = {
    "students": "Sampled students (the default model)",
    "students-no-kl": "Sampled students without the KL term",
    "students-no-rationales": "Sampled students without rationales",
    "students-no-estimates": "Sampled students without estimates",
    "students-text": "Sampled students from text alone",
    "mean": "Always the mean",
    "metadata": "Subject and grade only",
    "tfidf": "Word counts (TF-IDF ridge)",
    "estimate": "The key's estimated share, rescaled",
    "lr": "Surface features (LR)",
    "ft": "Fine-tuned encoder (FT)",
    "ftwr": "Fine-tuned encoder with rationales (FTWR)",
    "paper": "The paper's model, fine-tuned",
    "paper-no-kl": "The paper's model without the KL term",
    "paper-no-rationales": "The paper's model without rationales",
    "paper-estimates": "The paper's model with estimates added",
}
QUICK_METHODS = ("students", "mean", "metadata", "tfidf", "estimate", "lr")


@dataclass(frozen=True)
class Backtest:
    """`methods` has a row per method, with each figure's standard deviation over the folds as `*_sd`.

    `held_out` has a row per method, repeat and item. The verdict is on `students` if that was run,
    and otherwise names the method that it is on.
    """

    methods: pd.DataFrame
    held_out: pd.DataFrame = field(repr=False)
    target: Target
    verdict: str
    notes: tuple[str, ...]
