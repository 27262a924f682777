from dataclasses import replace

import numpy as np
import pytest
from builders import changed, simulated_bank, with_statistics, without

from mcqlab import InputError, Settings, backtest
from mcqlab.ml.difficulty.comparison import METHODS
from mcqlab.ml.difficulty.methods import RUNNERS
from mcqlab.ml.difficulty.surface import surface_features


@pytest.mark.slow
def test_naep_meets_its_marks(naep):
    """One seed; docs/figures.md has the mean of three."""
    result = backtest(naep, ["students", "estimate", "students-text", "tfidf"])
    figures = result.methods.set_index("method")
    assert figures.loc["students", "r2"] >= max(0.75, figures.loc["estimate", "r2"] - 0.01)
    assert figures.loc["students", "kl"] < min(0.035, figures.loc["estimate", "kl"])
    assert figures.loc["students-text", "r2"] >= figures.loc["tfidf", "r2"]
    assert figures["coverage"].between(0.85, 0.95).all()
    assert "plan a pilot" in result.verdict


def test_shuffled_statistics_show_no_skill(tiny_encoder):
    bank = simulated_bank(80)
    shuffled = iter(np.random.default_rng(0).permutation([bank.observed_p(one) for one in bank]))
    bank = with_statistics(bank, lambda one: {"p_value": next(shuffled)})
    result = backtest(bank, ["students"], Settings(encoder=tiny_encoder))
    assert "no better than guessing the mean on this bank" in result.verdict
    assert result.methods["r2"][0] < 0.05


def test_skill_that_is_only_the_grades_is_called_so():
    bank = simulated_bank(60)
    noise = np.random.default_rng(0).normal(0, 0.3, 60)
    graded = bank.with_items(replace(one, grade=str(n % 2)) for n, one in enumerate(bank))
    graded = with_statistics(graded, lambda one: {"difficulty": 2 * int(one.grade) + noise[int(one.item_id[1:])]})
    assert "mean of each subject and grade" in backtest(graded, ["tfidf"]).verdict


def test_the_verdict_is_on_a_model_and_names_it():
    result = backtest(simulated_bank(40), ["mean", "estimate"])
    assert result.verdict.startswith("The key's estimated share, rescaled. On items it had not met")
    assert result.methods["r2_sd"][1] < 0.2


def test_every_method_runs_in_the_same_folds(tiny_encoder):
    assert list(RUNNERS) == list(METHODS)
    result = backtest(simulated_bank(25), list(METHODS), Settings(encoder=tiny_encoder, epochs=1, max_tokens=32))
    assert result.methods["method"].tolist() == list(METHODS)
    assert result.methods[["mse", "r2", "match", "coverage", "r2_sd"]].notna().all(axis=None)
    assert (result.held_out.groupby("item_id")["fold"].nunique() == 1).all()
    assert result.methods.set_index("method").loc["students", "r2"] > 0.6


def test_a_method_without_its_inputs_is_refused():
    bank = changed(simulated_bank(20), lambda one: without(one, "estimate"))
    with pytest.raises(InputError, match="needs 15 items with statistics and estimates"):
        backtest(bank, ["estimate"])


def test_surface_features_counted_on_paper(example):
    one = replace(example.items[0], stem="Add two to 3.5 + 4. What is well-known in 7 - 1?")
    one = replace(one, options=tuple(replace(option, text="x") for option in one.options))
    counted = surface_features([one]).iloc[0]
    names = ["sentences", "prepositions", "numbers", "number_words", "operators", "unique_operators"]
    assert counted[names].tolist() == [2, 2, 4, 1, 2, 2]
