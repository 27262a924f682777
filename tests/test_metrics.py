import math

import numpy as np
import pytest
from builders import bank_of, item, simulated_bank

from mcqlab.ml.difficulty import metrics, observed_difficulty
from mcqlab.ml.splits import assign_folds, split_three_ways


def test_match_leaves_out_true_ties_and_halves_predicted_ones():
    # Of six pairs one is tied in truth; three are right, one is tied in prediction and one is wrong.
    assert metrics.match(np.array([1.0, 1, 2, 3]), np.array([0.0, 1, 2, 1])) == pytest.approx(3.5 / 5)
    assert metrics.match(np.array([1.0, 2]), np.zeros(2)) == 0.5
    assert metrics.match(np.ones(2), np.array([1.0, 2])) is None


def test_figures_worked_on_paper():
    figures = metrics.measure("", np.array([0.0, 1, 2]), np.array([0.0, 1, 1]), np.full(3, np.nan), np.full(3, 0.5))
    assert (figures.mse, figures.r2, figures.coverage) == pytest.approx((1 / 3, 0.5, 2 / 3))
    assert figures.kl is None
    (kl,) = metrics.share_divergences(bank_of(item(options="xy", shares=[0.9, 0.0])), [[0.5, 0.5]])
    assert kl == pytest.approx(math.log(2))


def test_the_conformal_width_allows_for_the_sample_size():
    assert metrics.conformal_half_width(-np.arange(1.0, 20), 0.9) == 18
    assert metrics.conformal_half_width(np.arange(1.0, 5), 0.9) == 4


def test_observed_difficulty_stays_finite():
    counted, given = bank = bank_of(item(counts=[9, 0, 0, 0]), item(item_id="Q2", p_value=0.0))
    assert observed_difficulty(bank, counted, "logit") == pytest.approx(-math.log(9.5 / 0.5))
    assert observed_difficulty(bank, given, "logit") == pytest.approx(math.log(99))


def test_folds_keep_families_together(naep):
    folds = assign_folds(naep, seed=1)
    assert len({(one.family, fold) for one, fold in zip(naep, folds, strict=True)}) == len({one.family for one in naep})
    assert np.ptp(np.bincount(folds)) <= 3
    assert (folds != assign_folds(naep, seed=2)).mean() > 0.6


def test_the_papers_split():
    assert [len(part) for part in split_three_ways(simulated_bank(100), 0)] == [65, 15, 20]
