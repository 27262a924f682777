"""The methods that a backtest compares. Each learns from training items and answers for test items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import OneHotEncoder

from mcqlab.core.items import Bank, Item
from mcqlab.core.progress import Progress
from mcqlab.core.words import words
from mcqlab.ml.difficulty import finetune
from mcqlab.ml.difficulty.features import estimate_offsets
from mcqlab.ml.difficulty.metrics import Floats, conformal_half_width
from mcqlab.ml.difficulty.prediction import predict
from mcqlab.ml.difficulty.routes import best_route
from mcqlab.ml.difficulty.settings import Settings
from mcqlab.ml.difficulty.surface import surface_features, whole_text
from mcqlab.ml.difficulty.targets import Target, observed_difficulties
from mcqlab.ml.difficulty.training import train_routes, trainable_routes
from mcqlab.ml.splits import assign_folds, split_off_validation

_PENALTIES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
# Subjects and grades are few and well measured, so they are penalised less than words.
_METADATA_WEIGHT = 3.0


@dataclass(frozen=True)
class Trial:
    training: Bank
    test: Bank
    target: Target
    settings: Settings
    progress: Progress

    @property
    def observed(self) -> Floats:
        return observed_difficulties(self.training, self.target)

    @property
    def everything(self) -> tuple[Item, ...]:
        return self.training.items + self.test.items


@dataclass(frozen=True)
class Answer:
    difficulty: Floats
    half_width: Floats | float
    shares: Sequence[Sequence[float] | None] | None = None


def _students(trial: Trial, **changes: Any) -> Answer:
    settings = replace(trial.settings, method="students", **changes)
    available = trainable_routes(trial.training, settings)
    needed = [route for route in available if route in {best_route(item, available) for item in trial.test}]
    checkpoint = train_routes(trial.training, trial.target, settings, needed, trial.progress)
    by_id = predict(trial.test, checkpoint).by_id
    predictions = [by_id[item.item_id] for item in trial.test]
    return Answer(
        np.array([prediction.difficulty for prediction in predictions]),
        np.array([prediction.high - prediction.difficulty for prediction in predictions]),
        [prediction.shares for prediction in predictions],
    )


def _tuned(trial: Trial, kind: type[finetune.Tuned], **changes: Any) -> Answer:
    settings = replace(replace(trial.settings, method="paper", use_estimates=False), **changes)
    training, validation = split_off_validation(trial.training, settings.seed)
    model = kind(settings, finetune.route_for(trial.everything, settings))
    finetune.fit(model, training, validation, trial.target, settings, trial.progress)
    errors = finetune.evaluate(model, validation.items)[0] - observed_difficulties(validation, trial.target)
    difficulty, shares = finetune.evaluate(model, trial.test.items)
    return Answer(difficulty, conformal_half_width(errors, settings.level), shares)


def _mean(trial: Trial) -> Answer:
    """The mean difficulty; and the mean p for the key, with the rest split evenly."""
    y = trial.observed
    # Leaving an item out of the mean scales its error by n/(n - 1).
    width = conformal_half_width((y - y.mean()) * len(y) / (len(y) - 1), trial.settings.level)
    answer = Answer(np.full(len(trial.test), y.mean()), width)
    if not (known := [p for p in map(trial.training.observed_p, trial.training) if p is not None]):
        return answer
    p = float(np.mean(known))
    shares = [
        [p / len(item.keys) if option.is_key else (1 - p) / len(item.distractors) for option in item.options]
        for item in trial.test
    ]
    return replace(answer, shares=shares)


def _metadata(trial: Trial) -> Answer:
    return _ridge(trial, [])


def _tfidf(trial: Trial) -> Answer:
    vectorizer = TfidfVectorizer(analyzer=lambda item: words(whole_text(item)) or [""], sublinear_tf=True)
    return _ridge(trial, [vectorizer.fit(trial.training.items).transform(trial.everything)])


def _estimate(trial: Trial) -> Answer:
    """The key's estimated log-odds, rescaled; and the estimated shares as they are."""
    logits = [
        [np.logaddexp.reduce([row[0] for row, o in zip(estimate_offsets(item), item.options, strict=True) if o.is_key])]
        for item in trial.everything
    ]
    floored = [np.maximum([option.estimate or 0.0 for option in item.options], 0.005) for item in trial.test]
    # Weighted up, so that the penalty meant for the metadata leaves it free.
    return replace(_ridge(trial, [30 * np.array(logits)]), shares=[(row / row.sum()).tolist() for row in floored])


def _lr(trial: Trial) -> Answer:
    return _best_of(trial, surface_features(trial.everything).to_numpy(float), [LinearRegression()])


def _ridge(trial: Trial, columns: list[Any]) -> Answer:
    labels = [[item.subject, item.grade] for item in trial.everything]
    metadata = OneHotEncoder(handle_unknown="ignore").fit(labels[: len(trial.training)]).transform(labels)
    x = sparse.hstack([_METADATA_WEIGHT * metadata, *columns]).tocsr()
    return _best_of(trial, x if x.shape[1] > 200 else x.toarray(), [Ridge(penalty) for penalty in _PENALTIES])


def _best_of(trial: Trial, x: Any, candidates: Sequence[Any]) -> Answer:
    """The candidate with the least error in folds of the training items, whose rows come first in `x`."""
    y, count = trial.observed, len(trial.training)
    folds = PredefinedSplit(assign_folds(trial.training, trial.settings.seed))
    errors = [cross_val_predict(candidate, x[:count], y, cv=folds) - y for candidate in candidates]
    best = int(np.argmin([np.mean(error**2) for error in errors]))
    predicted = candidates[best].fit(x[:count], y).predict(x[count:])
    return Answer(predicted, conformal_half_width(errors[best], trial.settings.level))


RUNNERS: dict[str, Callable[[Trial], Answer]] = {
    "students": _students,
    "students-no-kl": partial(_students, alpha=0.0),
    "students-no-rationales": partial(_students, use_rationales=False),
    "students-no-estimates": partial(_students, use_estimates=False),
    "students-text": partial(_students, use_estimates=False, use_rationales=False),
    "mean": _mean,
    "metadata": _metadata,
    "tfidf": _tfidf,
    "estimate": _estimate,
    "lr": _lr,
    "ft": partial(_tuned, kind=finetune.TunedRegressor, use_rationales=False),
    "ftwr": partial(_tuned, kind=finetune.TunedRegressor),
    "paper": partial(_tuned, kind=finetune.TunedStudents),
    "paper-no-kl": partial(_tuned, kind=finetune.TunedStudents, alpha=0.0),
    "paper-no-rationales": partial(_tuned, kind=finetune.TunedStudents, use_rationales=False),
    "paper-estimates": partial(_tuned, kind=finetune.TunedStudents, use_estimates=True),
}
