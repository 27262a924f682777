"""INDRA's table, macro-F1 with each language trained on itself: `python perf/levels.py DATA_FOLDER`."""

import pickle
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from mcqlab import read_bank
from mcqlab.core.words import words
from mcqlab.ml.difficulty.surface import whole_text
from mcqlab.ml.indra import IndraSettings
from mcqlab.ml.indra.encoding import WordEncoder
from mcqlab.ml.indra.facts import score_levels
from mcqlab.ml.indra.training import Labelled, fit, label, level_logits, split_items

VARIANTS = {
    "Plain attention": {"psychometric": False, "steps": 0},
    "INDRA": {},
    "without a and b": {"psychometric": False},
    "without refinement": {"steps": 0},
    "without the graph": {"beta": 0.0},
    "without damping": {"gamma": 1.0},
}


def f1(part: Labelled, predicted: np.ndarray) -> float:
    return score_levels("", part.levels, predicted, 1).macro_f1


def tfidf(training: Labelled, validation: Labelled, test: Labelled) -> float:
    vectorizer = TfidfVectorizer(analyzer=lambda item: words(whole_text(item)), sublinear_tf=True).fit(training.items)
    x, x_validation, x_test = (vectorizer.transform(part.items) for part in (training, validation, test))
    models = [
        LogisticRegression(C=c, class_weight="balanced", max_iter=500).fit(x, training.levels)
        for c in (0.1, 0.3, 1, 3, 10)
    ]
    return f1(test, max(models, key=lambda model: f1(validation, model.predict(x_validation))).predict(x_test))


def encoded(encoder: WordEncoder, path: Path, cache: Path | None) -> list[Labelled]:
    saved = cache / f"{path.stem}.pickle" if cache else None
    if saved and saved.exists():
        return pickle.loads(saved.read_bytes())
    parts = [label(encoder, items) for items in split_items(read_bank(path), 0)]
    if saved:
        saved.write_bytes(pickle.dumps(parts))
    return parts


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--language", "languages", multiple=True, default=("en", "hi", "kn"))
@click.option("--cache", type=click.Path(exists=True, path_type=Path), help="Keep the encoder's states here.")
def main(data: Path, languages: tuple[str, ...], cache: Path | None) -> None:
    encoder = WordEncoder(IndraSettings())
    for language in languages:
        training, validation, test = encoded(encoder, data / "levels" / f"arc_{language}.csv", cache)
        click.echo(f"{language} | Always Medium | {f1(test, np.ones_like(test.levels)):.3f}")
        click.echo(f"{language} | TF-IDF | {tfidf(training, validation, test):.3f}")
        for name, changes in VARIANTS.items():
            models = (
                fit(encoder, replace(IndraSettings(), seed=seed, **changes), training, validation) for seed in range(3)
            )
            scores = [f1(test, level_logits(encoder, model, test.prepared).argmax(1)) for model in models]
            click.echo(f"{language} | {name} | {np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f}")


if __name__ == "__main__":
    main()
