"""Train a checkpoint on the items of a bank whose statistics are known."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from mcqlab.core.errors import InputError
from mcqlab.core.identity import related_groups
from mcqlab.core.items import Bank
from mcqlab.core.progress import Progress, portion, silent, steps
from mcqlab.core.words import main_script
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.ml.device import copy_weights
from mcqlab.ml.difficulty import finetune, metrics
from mcqlab.ml.difficulty.checkpoint import Checkpoint, HeadName, shipped_checkpoint
from mcqlab.ml.difficulty.facts import ModelFacts, RouteFacts, marks
from mcqlab.ml.difficulty.features import Features, build_features, categories, texts_to_encode
from mcqlab.ml.difficulty.fit import fit_head, rescale_head
from mcqlab.ml.difficulty.routes import Route, supplies
from mcqlab.ml.difficulty.settings import FEWEST_FOR_OWN_HEAD, FEWEST_TO_TRAIN, Settings
from mcqlab.ml.difficulty.students import SampledStudents
from mcqlab.ml.difficulty.targets import Target, choose_target, labelled, observed_difficulties
from mcqlab.ml.difficulty.tensors import Observed
from mcqlab.ml.encoders import MINILM, EncoderName
from mcqlab.ml.encoders.frozen import frozen_encoder
from mcqlab.ml.splits import FOLDS, assign_folds, split_three_ways


def train(bank: Bank | Source, settings: Settings | None = None, *, progress: Progress = silent) -> Checkpoint:
    """Fit a model that predicts difficulty on this bank's scale.

    With fewer than 50 items of known difficulty, the shipped model is only rescaled.
    """
    bank = as_bank(bank)
    settings = settings or Settings()
    target = settings.target or choose_target(bank)
    known = require_labelled(bank, target, FEWEST_TO_TRAIN)
    if settings.method == "paper":
        return _train_paper(known, target, settings, progress)
    return train_routes(known, target, settings, trainable_routes(known, settings), progress)


def require_labelled(bank: Bank, target: Target, fewest: int) -> Bank:
    known = labelled(bank, target)
    if len(known) < fewest:
        raise InputError(
            f"{bank.name} has {len(known)} items with known statistics (difficulty, p_value, share_* or count_*), "
            f"and this needs at least {fewest}."
        )
    return known


def trainable_routes(known: Bank, settings: Settings) -> list[Route]:
    def families(route: Route) -> int:
        return len(set(related_groups([item for item in known if supplies(item, route)])))

    return [route for route in settings.routes if route == "text" or families(route) >= FEWEST_TO_TRAIN]


def train_routes(
    known: Bank, target: Target, settings: Settings, routes: Collection[Route], progress: Progress
) -> Checkpoint:
    encoder = frozen_encoder(settings.encoder_name)
    members = {route: known.with_items(item for item in known if supplies(item, route)) for route in routes}
    texts = [text for route in routes for text in texts_to_encode(members[route].items, route)]
    vectors = encoder.embed(texts, portion(progress, 0, 0.5))
    heads: dict[HeadName, SampledStudents] = {}
    facts: dict[Route, RouteFacts] = {}
    for route, report in steps(portion(progress, 0.5, 1), list(routes)):
        bank = members[route]
        rescales = len(bank) < FEWEST_FOR_OWN_HEAD and settings.encoder_name == MINILM
        known_categories = _categories_of(bank) if settings.use_metadata and not rescales else ()
        base = shipped_checkpoint().heads[route, None] if rescales else None
        features, folds = (
            build_features(bank.items, vectors, route, known_categories),
            assign_folds(bank, settings.seed),
        )
        by_fold, predicted, shares = _cross_fit(bank, features, folds, target, settings, base, report)
        heads |= {(route, fold): head for fold, head in by_fold.items()}
        measured = _route_facts(bank, folds, target, settings.level, predicted, shares)
        facts[route] = replace(measured, categories=known_categories, rescaled=rescales)
    model = _model_facts(known, target, settings, encoder.name, facts)
    return Checkpoint(replace(model, notes=_overlap_notes(known, facts)), heads)


def _categories_of(bank: Bank) -> tuple[str, ...]:
    return tuple(sorted({category for item in bank for category in categories(item)}))


def _cross_fit(
    bank: Bank,
    features: Features,
    folds: NDArray[np.intp],
    target: Target,
    settings: Settings,
    base: SampledStudents | None,
    progress: Progress,
) -> tuple[dict[int | None, SampledStudents], metrics.Floats, metrics.Floats]:
    """A head without each fold and one with all; and each item's held-out difficulty and shares."""
    observed, groups = Observed.of(bank, target), related_groups(bank.items)
    predicted, shares = torch.zeros_like(observed.difficulty), torch.zeros_like(observed.shares)
    heads = {}
    for fold, report in steps(progress, [*range(FOLDS), None]):
        report(0, "Fitting")
        rows = torch.from_numpy(np.flatnonzero(folds != fold))
        inputs, outputs = features.take(rows), observed.take(rows)
        heads[fold] = head = (
            rescale_head(base, inputs, outputs, settings.kl_weight)
            if base
            else fit_head(inputs, outputs, groups[rows], settings.kl_weight)
        )
        if fold is not None:
            rows = torch.from_numpy(np.flatnonzero(folds == fold))
            held_out = features.take(rows)
            predicted[rows], shares[rows] = head(head.interaction.option_terms(held_out.h), held_out.layout)
    return heads, predicted.double().numpy(), shares.double().numpy()


def _route_facts(
    bank: Bank,
    folds: NDArray[np.intp],
    target: Target,
    level: float,
    predicted: metrics.Floats,
    shares: metrics.Floats,
) -> RouteFacts:
    observed = observed_difficulties(bank, target)
    errors = predicted - observed
    # Each fold is judged by the interval and the mean that the other folds give.
    widths = np.array([metrics.conformal_half_width(errors[folds != fold], level) for fold in range(FOLDS)])
    means = np.array([observed[folds != fold].mean() for fold in range(FOLDS)])
    divergences = metrics.share_divergences(bank, shares.tolist())
    return RouteFacts(
        accuracy=metrics.measure(bank.name, observed, predicted, divergences, widths[folds]),
        half_width=metrics.conformal_half_width(errors, level),
        has_skill=metrics.beats(errors, means[folds] - observed, related_groups(bank.items)),
        predicts_shares=_has_seen_shares(bank),
        folds={mark: int(fold) for item, fold in zip(bank, folds, strict=True) for mark in marks(item)},
    )


def _train_paper(known: Bank, target: Target, settings: Settings, progress: Progress) -> Checkpoint:
    training, validation, test = split_three_ways(known, settings.seed)
    route = finetune.route_for(known.items, settings)
    model = finetune.TunedStudents(settings, route)
    finetune.fit(model, training, validation, target, settings, progress)
    predicted, shares = finetune.evaluate(model, test.items)
    observed = observed_difficulties(test, target)
    mean = observed_difficulties(training, target).mean()
    facts = RouteFacts(
        accuracy=metrics.measure(known.name, observed, predicted, metrics.share_divergences(test, shares)),
        half_width=metrics.conformal_half_width(predicted - observed, settings.level),
        has_skill=metrics.beats(predicted - observed, mean - observed, related_groups(test.items)),
        predicts_shares=_has_seen_shares(training) and settings.kl_weight > 0,
        folds={mark: None for item in (*training, *validation) for mark in marks(item)},
    )
    model.cpu().requires_grad_(False)
    model_facts = _model_facts(known, target, settings, model.reader.name, {route: facts})
    return Checkpoint(
        replace(model_facts, max_tokens=settings.max_tokens),
        {(route, None): model.head},
        copy_weights(model.reader.model),
    )


def _has_seen_shares(bank: Bank) -> bool:
    return 2 * sum(bank.observed_p(item) is not None for item in bank) >= len(bank)


def _model_facts(
    known: Bank, target: Target, settings: Settings, encoder: EncoderName, routes: dict[Route, RouteFacts]
) -> ModelFacts:
    scripts = [main_script(item.prompt) for item in known]
    return ModelFacts(
        method=settings.method,
        bank=known.name,
        target=target,
        population=settings.population,
        encoder=encoder,
        level=settings.level,
        alpha=settings.kl_weight,
        seed=settings.seed,
        scripts=tuple(sorted(script for script in set(scripts) if scripts.count(script) >= len(scripts) / 10)),
        annotators=tuple(sorted({item.annotated_by for item in known if item.has_estimates})),
        routes=routes,
    )


def _overlap_notes(known: Bank, routes: dict[Route, RouteFacts]) -> tuple[str, ...]:
    if not any(facts.rescaled for facts in routes.values()):
        return ()
    seen = sum(shipped_checkpoint().facts.routes["text"].mark_of(item) is not None for item in known)
    note = f"The shipped model was trained on {seen} of these items, so the figures flatter a rescaling of it."
    return (note,) if seen else ()
