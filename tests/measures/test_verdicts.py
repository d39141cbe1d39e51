"""What counts as more than Monte Carlo error, against SciPy and against chance itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.invented import study

import hawkes_study as hs
from hawkes_study.measures.fits import Fits
from hawkes_study.measures.overall import overall_coverage
from hawkes_study.measures.verdicts import Duel, beyond_error, off_nominal


@given(st.integers(0, 60), st.integers(1, 60))
def test_a_duel_is_the_exact_sign_test(wins, losses):
    is_won = wins > losses and stats.binomtest(wins, wins + losses).pvalue < 0.05
    assert Duel(wins, losses).is_won == is_won


def test_a_path_counts_once_in_a_duel():
    advantages = np.array([[1, 1, np.nan], [1, -1, -1], [1, 0, 0]])
    assert Duel.of(advantages, np.array([0, 0, 1])) == (2, 1)


@pytest.mark.parametrize("replications", [4, 200])
def test_of_studies_with_no_bias_one_in_twenty_reports_any(replications):
    draws = np.random.default_rng(0).normal(size=(1000, 20, replications))
    means, errors = draws.mean(axis=2), stats.sem(draws, axis=2)
    alarms = [beyond_error(*pair, replications).any() for pair in zip(means, errors, strict=True)]
    assert 0.03 < np.mean(alarms) < 0.07


def test_rates_share_the_level_of_their_exact_tests():
    covered = np.arange(440, 501)
    tails = np.minimum(stats.binom.cdf(covered, 500, 0.95), stats.binom.sf(covered - 1, 500, 0.95))
    expected = 2 * tails < 0.05 / len(covered)
    assert off_nominal(covered / 500, [500] * 61, 0.95).tolist() == expected.tolist()
    assert 0 < expected.sum() < 61


def test_parameters_that_miss_together_add_no_precision_to_the_coverage():
    misses = np.arange(50) < 10
    results = study([np.c_[misses * 9, misses * 9]], {"estimator": ["x"]}, truth={"a": 0, "b": 0})
    found = overall_coverage(Fits(results), hs.accuracy_table(results))
    assert found == pytest.approx((0.8, np.sqrt(0.8 * 0.2 / 50)))


def test_each_interval_counts_once_in_the_overall_coverage():
    """Three parameters of one cell are always covered, and the only one of another never is."""
    estimates = np.ones((2, 50, 3)) * [[[1]], [[9]]]
    truths = [{"a": 1, "b": 1, "c": 1}, {"a": 1, "b": np.nan, "c": np.nan}]
    results = study(estimates, {"estimator": [*"xy"]}, truth=truths)
    table = hs.accuracy_table(results).dropna(subset="coverage")
    assert overall_coverage(Fits(results), table)[0] == 0.75
