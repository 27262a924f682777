"""How well each method predicts items that it has not met."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.identity import related_groups
from mcqlab.core.items import Bank
from mcqlab.core.progress import Progress, portion, silent, steps
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.ml import syntax
from mcqlab.ml.difficulty import metrics
from mcqlab.ml.difficulty.comparison import METHODS, QUICK_METHODS, Backtest
from mcqlab.ml.difficulty.methods import RUNNERS, Trial
from mcqlab.ml.difficulty.settings import FEWEST_TO_BACKTEST, Settings
from mcqlab.ml.difficulty.targets import Target, choose_target, observed_difficulties
from mcqlab.ml.difficulty.training import require_labelled
from mcqlab.ml.splits import FOLDS, assign_folds

_FIGURES = ["mse", "r2", "match", "spearman", "kl", "coverage"]
_GUESSES = ("mean", "metadata")
_NEEDS = {"estimate": "estimates", "paper-estimates": "estimates", "ftwr": "rationales"}


def backtest(
    bank: Bank | Source,
    methods: Sequence[str] | None = None,
    settings: Settings | None = None,
    *,
    repeats: int = 1,
    progress: Progress = silent,
) -> Backtest:
    """Five-fold cross-validation that keeps families and duplicates together, with the same folds for all.

    Every choice, and every interval, is made from the training folds alone.
    """
    bank = as_bank(bank)
    settings = settings or Settings()
    target = settings.target or choose_target(bank)
    known = require_labelled(bank, target, FEWEST_TO_BACKTEST)
    shown = list(
        dict.fromkeys(methods or [name for name in QUICK_METHODS if _usable(known, name).sum() >= FEWEST_TO_BACKTEST])
    )
    _check_methods(known, shown)
    runs = list(product(dict.fromkeys([*shown, *_GUESSES]), range(repeats)))
    held_out = pd.concat(
        (
            _cross_validate(known, method, target, replace(settings, seed=settings.seed + repeat), report)
            for (method, repeat), report in steps(progress, runs)
        ),
        ignore_index=True,
    )
    summary = pd.DataFrame(_summarise(method, held_out[held_out["method"] == method]) for method in shown)
    judged = min(shown, key=lambda method: (method != "students", method in _GUESSES))
    verdict = _verdict(judged, held_out, float(summary["r2"].iloc[shown.index(judged)]))
    verdict = verdict if judged == "students" else f"{METHODS[judged]}. {verdict}"
    return Backtest(summary, held_out[held_out["method"].isin(shown)], target, verdict, _notes(known, summary))


def _usable(known: Bank, method: str) -> np.ndarray:
    need = _NEEDS.get(method)
    return np.array([need is None or getattr(item, f"has_{need}") for item in known])


def _check_methods(known: Bank, methods: Sequence[str]) -> None:
    for method in methods:
        if method not in METHODS:
            raise InputError(f"'{method}' is not a method. Choose from: {', '.join(METHODS)}.")
        if (count := _usable(known, method).sum()) < FEWEST_TO_BACKTEST:
            raise InputError(
                f"The method {method} needs {FEWEST_TO_BACKTEST} items with statistics and {_NEEDS[method]}, "
                f"and {known.name} has {count}. Annotate it first."
            )


def _cross_validate(known: Bank, method: str, target: Target, settings: Settings, progress: Progress) -> pd.DataFrame:
    folds, usable = assign_folds(known, settings.seed), _usable(known, method)
    groups = related_groups(known.items)
    parts = []
    for fold, report in steps(portion(progress, 0, 1, f"{method}: "), range(FOLDS)):
        report(0, f"fold {fold + 1} of {FOLDS}")
        rows = np.flatnonzero(usable & (folds == fold))
        if not len(rows):
            continue
        test = known.subset(rows)
        training = known.subset(np.flatnonzero(usable & (folds != fold)))
        answer = RUNNERS[method](Trial(training, test, target, settings, report))
        columns = {
            "method": method,
            "seed": settings.seed,
            "fold": fold,
            "item_id": [item.item_id for item in test],
            "family": groups[rows],
            "subject": [item.subject for item in test],
            "observed": observed_difficulties(test, target),
            "predicted": answer.difficulty,
            "half_width": answer.half_width,
            "kl": metrics.share_divergences(test, answer.shares or [None] * len(test)),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts)


def _figures(rows: pd.DataFrame) -> pd.Series:
    observed, predicted, kl, width = (rows[name].to_numpy() for name in ("observed", "predicted", "kl", "half_width"))
    accuracy = metrics.measure("", observed, predicted, kl, width)
    if (rows.groupby("fold")["predicted"].std().fillna(0) < 1e-9).all():
        # A constant ranks nothing, though the folds' constants differ.
        accuracy = replace(accuracy, match=0.5, spearman=None)
    within = ((rows["observed"] - rows.groupby("subject")["observed"].transform("mean")) ** 2).mean()
    figures = {name: getattr(accuracy, name) for name in _FIGURES}
    return pd.Series(figures | {"r2_within_subject": 1 - accuracy.mse / within if within else None}, dtype=float)


def _summarise(method: str, rows: pd.DataFrame) -> dict[str, object]:
    """Figures pool a repeat's five folds, and are averaged over the repeats."""
    pooled = pd.DataFrame(_figures(part) for _, part in rows.groupby("seed")).mean()
    spread = pd.DataFrame(_figures(part) for _, part in rows.groupby(["seed", "fold"])).std()
    # Against the whole bank's variance: a small fold's own can be near 0, which sends its R² far below 0.
    variance = rows["observed"].var(ddof=0)
    spread["r2"] = spread["mse"] / variance if variance else np.nan
    return {
        "method": method,
        **{name: pooled[name] for name in _FIGURES},
        **{f"{name}_sd": spread[name] for name in _FIGURES},
        "r2_within_subject": pooled["r2_within_subject"],
        "items": rows["item_id"].nunique(),
    }


def _verdict(method: str, held_out: pd.DataFrame, r2: float) -> str:
    errors = held_out.assign(error=held_out["predicted"] - held_out["observed"])
    ours = errors[errors["method"] == method]

    def beats(rival: str) -> bool:
        both = ours.merge(errors[errors["method"] == rival], on=["seed", "item_id", "family"])
        return metrics.beats(both["error_x"].to_numpy(), both["error_y"].to_numpy(), both["family"].to_numpy())

    if not beats("mean") or not r2 > 0:
        return "These predictions are no better than guessing the mean on this bank, so do not act on them."
    if not beats("metadata"):
        return "These predictions are no better than guessing the mean of each subject and grade on this bank."
    use = "good enough to plan a pilot, not to replace one" if r2 >= 0.5 else "a rough guide only"
    return (
        f"On items it had not met, the model explained {r2:.0%} of the variance in difficulty "
        f"and was off by {ours['error'].abs().mean():.2f} on average: {use}."
    )


def _notes(known: Bank, summary: pd.DataFrame) -> tuple[str, ...]:
    notes = [
        f"{method} was run on the {count} of {len(known)} items that have {_NEEDS[method]}, so it is not like for like."
        for method, count in zip(summary["method"], summary["items"], strict=True)
        if count < len(known)
    ]
    if "lr" in set(summary["method"]) and not syntax.has_parser():
        notes.append(
            "The surface features (lr) are seven of the paper's nine: counting nouns needs spaCy and en_core_web_sm."
        )
    if len(known) < 100:
        notes.append(f"With {len(known)} items these figures are rough: see their spread over the folds.")
    return tuple(notes)
