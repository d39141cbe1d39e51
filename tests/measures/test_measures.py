"""The measures, against rsimsum's published values, SciPy, and studies with known answers."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import chance
from support.invented import study

from hawkes_study import InputError
from hawkes_study.measures.accuracy import accuracy_table, replications_needed
from hawkes_study.measures.convergence import convergence_table
from hawkes_study.measures.performance import performance, relative_precision
from hawkes_study.measures.scaling import slope_table
from hawkes_study.measures.strategies import paired_accuracy, paired_table, strategy_table

RSIMSUM = {"bias": "bias", "rbias": "relative_bias", "empse": "std", "mse": "mse"}
RSIMSUM |= {"modelse": "model_std_error", "relerror": "std_error_relative_error", "power": "power"}
RSIMSUM |= {"cover": "coverage", "becover": "bias_eliminated_coverage"}
NAN = np.nan


def rsimsum(name):
    if "HAWKES_STUDY_DATA" not in os.environ:
        pytest.skip("HAWKES_STUDY_DATA does not name a folder with rsimsum's data")
    folder = Path(os.environ["HAWKES_STUDY_DATA"]) / "rsimsum"
    return (pd.read_csv(folder / f"{name}{end}.csv") for end in ("", "_expected_rsimsum"))


def assert_published(rows, reference, true, expected, digits):
    ours = performance(rows["b"], rows["se"], true, complete_cases=True)
    expected = expected.set_index("stat")
    assert ours["n"] == expected.loc["nsim", "est"]
    found = {stat: (ours[name], ours[f"{name}_mcse"]) for stat, name in RSIMSUM.items()}
    complete = (table["b"].where(table["se"].notna()) for table in (rows, reference))
    found["relprec"] = relative_precision(*complete)
    for stat, pair in found.items():
        scale = 100 if stat in ("relerror", "relprec") else 1
        published = expected.loc[stat, ["est", "mcse"]].to_numpy(float)
        assert scale * np.array(pair) == pytest.approx(published, abs=1.01 * 10**-digits), stat


def test_misim_matches_rsimsum():
    data, expected = rsimsum("MIsim")
    methods = dict(list(data.groupby("method")))
    assert len(methods) == 3
    for name, rows in methods.items():
        assert_published(rows, methods["CC"], 0.5, expected[expected["method"] == name], 7)


def test_frailty_matches_rsimsum_with_its_failed_replications():
    data, expected = (
        dict(list(t.groupby(["par", "fv_dist", "model"]))) for t in rsimsum("frailty")
    )
    assert len(data) == 16
    for key, rows in data.items():
        reference, true = data[*key[:2], "Cox, Gamma"], {"fv": 0.75, "trt": -0.5}[key[0]]
        assert_published(rows, reference, true, expected[key], 4)


def test_monte_carlo_errors_are_the_spread_over_repeated_studies():
    rng = np.random.default_rng(0)
    errors = rng.uniform(0.8, 1.2, (1500, 400))
    found = performance(rng.normal(2.3, 1, errors.shape), errors, np.full(1500, 2.0))
    names = [name.removesuffix("_mcse") for name in found if name.endswith("_mcse")]
    ratios = {name: found[f"{name}_mcse"].mean() / found[name].std() for name in names}
    assert ratios == pytest.approx(dict.fromkeys(names, 1), rel=0.1)


def test_an_estimate_without_a_standard_error_counts_except_in_intervals():
    found = performance([0, 1, 3, 8, NAN], [NAN, 1, 1, 1, 1], 2)
    assert (found["n"], found["n_intervals"]) == (4, 3)
    assert (found["bias"], found["coverage"]) == (1, 2 / 3)
    assert (found["median_bias"], found["mad"]) == (0, 1.5)


def test_each_rate_has_its_own_denominator():
    results = study(
        [[1, 1.15, 2, 1, NAN, NAN, 1]],
        {"estimator": ["x"]},
        status=[1, 1, 1, 2, 3, 4, 0],
        log_likelihood=[0, -5, -0.001, 0, NAN, NAN, 0],
        max_log_likelihood=[0, 0, 0, 0, NAN, NAN, 0],
        evaluations=[1, 2, 3, 10, 0, 0, 99],
    )
    row = convergence_table(results).iloc[0]
    assert row[["replications", "failed", "successes", "pending"]].tolist() == [6, 3, 2, 1]
    assert row[["reached_maximum_rate", "n_reached_maximum"]].tolist() == [3 / 4, 4]
    assert row[["false_convergence_rate", "n_false_convergence"]].tolist() == [1 / 3, 3]
    assert row[["evaluations", "n_cost"]].tolist() == [4, 4]
    assert accuracy_table(results)["mean"].item() == pytest.approx(4.15 / 3)
    strict = convergence_table(results, success_threshold=0.1, confidence=0.8).iloc[0]
    interval = stats.binomtest(1, 6).proportion_ci(0.8, "wilson")
    assert strict[["success_low", "success_high"]].tolist() == pytest.approx(interval)


def test_without_an_exact_maximum_the_best_rival_on_the_path_stands_in():
    values = [[0, -3], [-1, -3], [-9, -9]]
    results = study(np.ones((3, 2)), {"estimator": [*"xyx"]}, [*"aab"], log_likelihood=values)
    np.testing.assert_equal(
        convergence_table(results)["reached_maximum_rate"].values, [1, 0.5, NAN]
    )


def test_strategies_are_compared_path_by_path():
    estimates = [[1] * 9 + [5] * 2 + [1], [5] * 7 + [1] * 3 + [5, 1]]
    results = study(estimates, {"estimator": [*"xy"]}, status=[[1] * 12, [1] * 11 + [0]])
    row = paired_table(results).iloc[0]
    gains = [-1] * 7 + [0, 0, 1, 0]
    assert row[["cell", "reference", "pairs", "wins", "losses"]].tolist() == [1, 0, 11, 1, 7]
    assert row["success_difference"] == pytest.approx(np.mean(gains))
    assert row["success_difference_mcse"] == pytest.approx(stats.sem(gains))
    assert row["p_value"] == pytest.approx(stats.binomtest(1, 8).pvalue)
    assert paired_table(results, reference=1)["wins"].item() == 7
    assert paired_accuracy(results, 1, 0)["mse_difference"].item() == pytest.approx(16 * 6 / 11)


def test_a_strategy_that_uses_the_truth_is_never_the_reference():
    results = study([[1, 1], [1, 5]], {"start": ["truth", "data"], "uses_truth": ["yes", "no"]})
    assert paired_table(results)["reference"].tolist() == [1]


def test_pooling_fits_to_the_same_paths_adds_no_precision():
    results = study([[1, 1, 1, 5]] * 4, {"estimator": [*"xxxy"], "beta0": [1, 2, 3, 1]})
    table = strategy_table(results, over=["beta0"])
    assert table["n_success"].tolist() == [12, 4]
    assert table["success_rate_mcse"].tolist() == pytest.approx([np.sqrt(3 / 16 / 4)] * 2)


def test_slope_intervals_cover_the_true_slope():
    sizes, series = np.tile([100, 1000, 3000, 10000], 400), np.repeat(range(400), 4)
    noise = np.random.default_rng(1).normal(size=(1600, 200)) / np.sqrt(sizes[:, None])
    table = slope_table(study(1 + noise, {"sample_size": sizes, "series": series}))
    assert len(table) == 400
    assert table["slope"].mean() == pytest.approx(-0.5, abs=0.003)
    covered = ((table["slope_low"] < -0.5) & (table["slope_high"] > -0.5)).sum()
    assert stats.binomtest(covered, 400, 0.95).pvalue > chance.FALSE_ALARM


def test_replications_needed_follows_the_square_root_law():
    table = convergence_table(study([[1, 5] * 50], {"estimator": ["x"]}))
    assert replications_needed(table, "success_rate", 0.01).item() == 2500
    with pytest.raises(InputError, match="Did you mean 'success_rate'"):
        replications_needed(table, "success", 0.01)


def test_an_axis_named_like_a_measure_keeps_both():
    row = accuracy_table(study([[1, 3]], {"mean": [7.0], "n": [9.0]})).iloc[0]
    assert row[["grid.mean", "grid.n", "mean", "n"]].tolist() == [7, 9, 2, 2]
