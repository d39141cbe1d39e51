"""Tests, intervals, restrictions and clocks in a study, against closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import chance
from support.cases import SET1, SET2

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.config.plan import load_plan
from hawkes_study.estimators.bfgs import Bfgs


class Pair(hs.Model):
    """Two independent normal means, with unit variance: every test and interval is exact."""

    parameters = ("a", "b")

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal([params["a"], params["b"]], 1, (size, 2))

    def log_likelihood(self, params, data):
        return -((data - [params["a"], params["b"]]) ** 2).sum() / 2

    def derived(self, params):
        return {"total": params["a"] + params["b"]}


class Shifted(hs.Model):
    """It only simulates: a pair whose means add up to `shift`."""

    parameters = ("shift", "a")

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["shift"] / 2, 1, (size, 2))

    def derived(self, params):
        return {"total": params["shift"]}


class Moments(Pair):
    def fit(self, data):
        return dict(zip("ab", np.median(data, axis=0), strict=True))


def means(data, fit, rng):
    return dict(zip("ab", data.mean(axis=0), strict=True))


@pytest.fixture
def run(tmp_path, cluster):
    def run(study, **more):
        return hs.run_study(study, {"output": tmp_path} | more, client=cluster.client)

    return run


def pairs(**more):
    return {"model": Pair(), "replications": 60, "parameter_sets": {"p": {"a": 0, "b": 0}}} | more


def test_rejections_and_coverage_follow_from_the_sample_means(run, report, tmp_path):
    study = pairs(grid={"sample_size": 50, "a": [0, 0.3]}, statistics={"mean": means})
    before = run(study).load()
    results = run(study, tests={"a is b": "a = b"}, intervals=["wald", "profile"])
    np.testing.assert_array_equal(results["seconds"], before["seconds"])
    a, b, error = results["mean.a"].values, results["mean.b"].values, 50**-0.5

    rejected = (2 * stats.norm.sf(abs(a - b) / (error * 2**0.5)) <= 0.05).mean(axis=1)
    tests = pd.read_csv(tmp_path / "tests.csv")
    assert tests["test"].unique().tolist() == ["a is b"]
    assert tests["method"].tolist() == ["wald", "lr"] * 2
    assert tests["null_is_true"].tolist() == [True, True, False, False]
    assert tests["rejection_rate"].values == pytest.approx(rejected.repeat(2))

    reach = stats.norm.ppf(0.975) * error
    intervals = pd.read_csv(tmp_path / "intervals.csv").query("parameter == 'a'")
    covered = (abs(a - [[0], [0.3]]) <= reach).mean(axis=1)
    assert intervals["coverage"].values == pytest.approx(covered.repeat(2))
    assert intervals["mean_length"].values == pytest.approx(2 * reach, rel=1e-3)
    summary = pd.read_csv(tmp_path / "statistics.csv").query("statistic == 'mean.a'")
    assert summary["std"].values == pytest.approx(a.std(axis=1, ddof=1))
    assert (tmp_path / "power.png").exists()
    assert main(["replay", str(tmp_path), "1", "3"]) == 0


def test_a_restriction_keeps_the_truth_only_where_it_holds(run):
    restrictions = {"equal": "a = b", "known": "a = truth"}
    grid = {"sample_size": 50, "a": [0, 1], "restriction": ["none", "equal", "known"]}
    results = run(pairs(restrictions=restrictions, grid=grid, tests={"b": "b = 0"}))
    free, equal, known = (results.sel(restriction=name) for name in grid["restriction"])
    pooled = free["estimate"].mean("parameter").values
    np.testing.assert_allclose(equal["estimate"].sel(parameter="a"), pooled, atol=1e-5)
    assert (known["estimate"].sel(parameter="a") == known["a"]).all()
    assert equal["true"].notnull().all("parameter").values.tolist() == [True, False]
    assert equal["derived_true"].values.ravel().tolist() == [0, 1]
    assert hs.selection_table(results)["parameters"].tolist() == [2, 1, 1] * 2
    assert (hs.convergence_table(results)["false_convergence_rate"].fillna(0) == 0).all()


def test_a_model_that_only_simulates_is_the_source_for_another(run):
    study = {"model": Shifted(), "replications": 50, "parameter_sets": {"p": {"shift": 2, "a": 9}}}
    table = hs.accuracy_table(run(study | {"grid": {"sample_size": 50, "fit_model": Pair()}}))
    table = table.set_index("parameter")
    assert table["true"].dropna().to_dict() == {"total": 2}
    assert abs(table.loc["total", "bias"]) < 3 * 0.2 / 50**0.5
    with pytest.raises(hs.InputError, match="must define log_likelihood"):
        run(study | {"grid": {"sample_size": 50}})


def test_a_moment_estimator_claims_no_maximum(run):
    grid = {"sample_size": 20, "estimator": ["own", "lbfgsb", "trust_region"]}
    table = hs.convergence_table(run(pairs(model=Moments(), replications=10, grid=grid)))
    np.testing.assert_array_equal(table["false_convergence_rate"], [np.nan, 0, 0])
    assert table["reached_maximum_rate_mcse"].iloc[1] > 0.05


def test_fits_on_a_boundary_count(run):
    study = {"replications": 100, "parameter_sets": {"s": SET1 | {"xi": 0}}}
    results = run(study | {"grid": {"sample_size": 2000}}).sel(parameter=["xi"])
    xi = hs.accuracy_table(results).iloc[0]
    assert 30 < results["on_boundary"].sum() < 70
    assert xi["n_intervals"] == 100
    assert xi["power"] == (results["estimate"] > 1.959964 * results["std_error"]).mean()
    assert 100 * xi["power"] <= stats.binom(100, 0.025).isf(chance.FALSE_ALARM)
    assert xi["coverage"] == pytest.approx(1 - xi["power"])


def test_a_fit_that_diverges_has_not_reached_the_maximum(run):
    grid = {"sample_size": [1, 2], "estimator": "bfgs"}
    results = run({"replications": 6, "parameter_sets": {"s": SET1}, "grid": grid})
    diverged = results["log_likelihood"] > results["max_log_likelihood"] + 50
    assert diverged.sum() >= 6
    reached = hs.convergence_table(results)["reached_maximum_rate"]
    assert (reached <= 1 - diverged.mean("replication").values + 1e-9).all()


def test_reaching_the_maximum_comes_first_and_a_shared_fit_counts_once(run, report, tmp_path):
    near = [SET2 | {"beta": beta} for beta in (1100, 1150)]
    grid = {"sample_size": 300, "start": "fixed", "point": near}
    grid["estimator"] = ["profile", Bfgs(tolerance=1e-4)]
    results = run({"replications": 60, "parameter_sets": {"s": SET2}, "grid": grid})
    table = hs.strategy_table(results, over=["point"]).set_index("estimator")
    assert table["n_success"].to_dict() == {"profile": 60, "Bfgs": 120}
    assert table.loc["Bfgs", "success_rate"] > table.loc["profile", "success_rate"]
    assert "Recommended: profile, which beats" in hs.write_report(results, tmp_path)


def test_a_coarse_clock_rounds_the_same_paths(run):
    def off_the_clock(path, fit, rng):
        return {"first": path.times[0], "robust": fit.robust_std_errors["beta"]}

    study = {"replications": 10, "parameter_sets": {"s": SET2}, "statistics": {"s": off_the_clock}}
    results = run(study | {"grid": {"sample_size": 5000, "resolution": [0, 0.01]}})
    exact, rounded = results["s.first"].values
    np.testing.assert_allclose(rounded, np.floor(exact * 100) / 100)
    beta = results.sel(parameter="beta")
    assert beta["estimate"].mean("replication").values == pytest.approx([1200, 239], rel=0.05)
    np.testing.assert_allclose(beta["std_error"][1], results["s.robust"][1])
    assert (beta["std_error"][0] != results["s.robust"][0]).all()


def test_the_residual_test_holds_its_level_and_has_power(run):
    grid = {"sample_size": 2000, "fit_model": ["bid_ask", "classical"]}
    results = run({"replications": 300, "parameter_sets": {"s": SET1}, "grid": grid})
    p_values = results["residual_p_value"].values
    assert abs((p_values[0] <= 0.5).mean() - 0.5) < 0.13  # three Monte Carlo errors
    table = hs.selection_table(results)
    assert table["rejection_rate"].values == pytest.approx((p_values <= 0.05).mean(axis=1))
    assert table["rejection_rate"].iloc[1] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"tests.t": "gamma = 0"}, r"gamma.*in tests\.t"),
        ({"tests.t": "__import__('os').getcwd() = 0"}, r"in tests\.t"),
        ({"tests.t": {"hypothesis": "xi = 0", "methods": ["walt"]}}, "Did you mean 'wald'"),
        ({"tests.t": 0}, "must be an equality"),
        ({"intervals": ["profle"]}, "Did you mean 'profile'"),
        ({"grid.restriction": "known"}, "unknown restriction 'known'"),
        ({"restrictions.r": ["xi = 1", "xi = 2"], "grid.restriction": "r"}, "contradict"),
        ({"grid.resolution": -1}, "resolution must be at least 0"),
        ({"statistics.status": means}, "statistic's name"),
    ],
)
def test_bad_requests(overrides, message):
    with pytest.raises(hs.InputError, match=message):
        load_plan("table1", overrides)
