"""A model's facts in plain words, for pages, the command line and its card."""

from collections import Counter

import pandas as pd

from mcqlab.ml.difficulty.facts import ModelFacts
from mcqlab.ml.difficulty.metrics import Accuracy
from mcqlab.ml.difficulty.results import Predictions
from mcqlab.ml.difficulty.routes import ROUTES, Route
from mcqlab.ml.difficulty.targets import SCALES

TEXT_IS_WEAK = (
    "Text alone is a weak guide to difficulty. Estimates of the share choosing each option, "
    "from an LLM or a panel, predict far better."
)
SHIPPED_SCALE = (
    "The shipped model ranks your items, but does not know your test takers or your bank's scale. "
    "Its intervals are rough until a model is fitted to your bank."
)


def describe_route(facts: ModelFacts, route: Route) -> str:
    """The accuracy measured for a route, and on what."""
    known = facts.routes[route]
    text = f"{_figures(known.accuracy)} on {known.accuracy.items:,} held-out items of {known.accuracy.bank}"
    if known.transfer:
        text += f"; {_figures(known.transfer)} on {known.transfer.items} items of another bank, {known.transfer.bank}"
    return text + ("." if known.has_skill else ". That is no better than guessing the mean.")


def describe_routes(predictions: Predictions) -> list[str]:
    """A sentence for each route that the bank's items took."""
    counts = Counter(prediction.route for prediction in predictions.by_id.values())
    return [
        f"{counts[route]:,} predicted from {label}. Measured: {describe_route(predictions.model, route)}"
        for route, label in ROUTES.items()
        if counts[route]
    ]


def caveats(predictions: Predictions, backtest_verdict: str | None = None) -> list[str]:
    """What a reader must know before acting on these predictions."""
    facts, made = predictions.model, predictions.by_id.values()
    with_estimates = [prediction for prediction in made if "estimates" in prediction.route]
    found = [TEXT_IS_WEAK] if len(with_estimates) < len(made) else []
    if facts.shipped:
        found.append(SHIPPED_SCALE)
    elif predictions.displacement:
        found.append(
            f"The bank's difficulties lie {predictions.displacement:+.2f} from this model's on average, as after a "
            "change of scale. Its intervals no longer hold: fit it again."
        )
    elif not predictions.fitted_to_bank:
        found.append(
            "This model was fitted on other items. Its scale and intervals hold only for like items and people."
        )
    if backtest_verdict:
        found.append(f"The backtest of a model fitted to this bank: {backtest_verdict}")
    elif facts.shipped and any(not prediction.in_training for prediction in with_estimates):
        found.append(
            "Your estimates are unvalidated until a backtest has run: the accuracy was measured with other ones."
        )
    if not all(prediction.shares for prediction in made):
        found.append("No p-values or option shares are given where the model was fitted on IRT difficulties alone.")
    if cautioned := sum(not prediction.is_validated for prediction in made):
        found.append(f"Items outside what the model was tested on, each marked with a caution: {cautioned:,}.")
    return found


def accuracy_table(facts: ModelFacts) -> pd.DataFrame:
    """A row per route and bank that it was measured on."""
    return pd.DataFrame(
        {"inputs": ROUTES[route], **vars(accuracy), "half_width": known.half_width}
        for route, known in facts.routes.items()
        for accuracy in (known.accuracy, known.transfer)
        if accuracy
    )


def model_card(facts: ModelFacts) -> str:
    rescaled = [ROUTES[route] for route, known in facts.routes.items() if known.rescaled]
    lines = [
        "# Sampled-student difficulty model",
        "",
        f"- Preset: `{facts.method}`, with α = {facts.alpha:g} and seed {facts.seed}",
        f"- Trained on: {facts.bank}",
        f"- Test takers: {facts.population or 'not recorded'}",
        f"- Target: {SCALES[facts.target]}",
        f"- Encoder: `{facts.encoder}`, {'fine-tuned' if facts.method == 'paper' else 'frozen'}",
        f"- Intervals: {facts.level:.0%}, from held-out errors",
        *([f"- The shipped model, only rescaled, for: {'; '.join(rescaled)}"] if rescaled else []),
        "",
        "## Accuracy on items that the model had not met",
        "",
        "| Inputs | Bank | Items | MSE | R² | MATCH | Spearman | KL | Coverage | Interval ± |",
        "|---|---|---|---|---|---|---|---|---|---|",
    ]
    for inputs, bank, items, *figures in accuracy_table(facts).itertuples(index=False):
        cells = [inputs, bank, str(items), *("" if pd.isna(figure) else f"{figure:.3f}" for figure in figures)]
        lines.append(f"| {' | '.join(cells)} |")
    notes = [TEXT_IS_WEAK, *([SHIPPED_SCALE] if facts.shipped else []), *facts.notes]
    return "\n".join([*lines, "", "## Notes", "", *(f"- {note}" for note in notes), ""])


def _figures(accuracy: Accuracy) -> str:
    named = (("R²", accuracy.r2), ("rank correlation", accuracy.spearman))
    return ", ".join(f"{name} {value:.2f}" for name, value in named if value is not None) or "No spread to predict"
