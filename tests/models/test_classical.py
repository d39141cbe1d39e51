import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import definitions
from oracles.differences import central_differences
from scipy import stats
from support import chance
from support.cases import SET1, seeds

import hawkes_study as hs

METHODS = ["branching", "exact", "thinning"]
LOPSIDED = {"mu": [0.5, 0.1], "alpha": [[3, 0.5], [6, 2]], "beta": 10}
MODEL = hs.ClassicalHawkes(2)
LEVEL = chance.level(checks=15)  # the p-values of this file


@pytest.mark.parametrize("dimension", [1, 2, 4, 10])
@given(seeds, st.integers(1, 300))
def test_matches_the_naive_oracle(dimension, seed, events):
    rng, model = np.random.default_rng(seed), hs.ClassicalHawkes(dimension)
    mu, beta = rng.uniform(0.1, 2, dimension), 10 ** rng.uniform(-1, 3)
    params = {
        "mu": mu,
        "alpha": rng.random((dimension, dimension)) * beta / dimension,
        "beta": beta,
    }
    drawn = model.simulate(params, events, seed)
    path = hs.EventPath(drawn.times, drawn.types, start=0, end=drawn.end + 0.1)
    expected = definitions.classical_log_likelihood(
        *params.values(), path.times, path.types, path.end
    )
    assert model.log_likelihood(params, path) == pytest.approx(expected, rel=1e-11, abs=1e-9)


def test_derivatives_with_more_types_than_lanes():
    model, rng = hs.ClassicalHawkes(10), np.random.default_rng(0)
    params = {"mu": 1, "alpha": rng.uniform(0.1, 1, (10, 10)), "beta": 8}
    likelihood, point = model.likelihood(model.simulate(params, 500, 0)), model.point(params)
    slopes = central_differences(likelihood.value, point)
    curves = central_differences(lambda x: likelihood.value_and_gradient(x)[1], point)
    assert likelihood.value_and_gradient(point)[1] == pytest.approx(slopes, abs=1e-5)
    assert likelihood.hessian(point) == pytest.approx(curves, abs=1e-5)


def test_without_excitation_it_is_poisson():
    path = MODEL.simulate(LOPSIDED, duration=100, seed=1)
    rates, counts = np.array([0.7, 1.3]), np.bincount(path.types)
    value = MODEL.log_likelihood({"mu": rates, "alpha": 0, "beta": 3}, path)
    assert value == pytest.approx(counts @ np.log(rates) - 100 * rates.sum(), rel=1e-13)


def test_the_symmetric_model_ties_its_parameters():
    model, params = hs.SymmetricHawkes(), {"mu": 0.3, "alpha_s": 2, "alpha_c": 5, "beta": 10}
    path = model.simulate(params, 300, seed=1)
    expected = definitions.classical_log_likelihood(
        [0.3, 0.3], [[2, 5], [5, 2]], 10, path.times, path.types, path.end
    )
    assert model.log_likelihood(params, path) == pytest.approx(expected, rel=1e-12)
    assert model.branching_ratio(params) == pytest.approx(0.7)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_residuals_and_rates(method):
    path = hs.ClassicalHawkes(2, method=method).simulate(LOPSIDED, 200_000, seed=1)
    for residuals in MODEL.residuals(LOPSIDED, path):
        assert stats.kstest(residuals, "expon").pvalue > LEVEL
    assert np.bincount(path.types) / path.end == pytest.approx(
        MODEL.event_rates(LOPSIDED), rel=0.02
    )


@pytest.mark.slow
def test_the_three_simulators_agree():
    def summaries(method):
        model = hs.ClassicalHawkes(2, method=method)
        rng = np.random.default_rng(METHODS.index(method))
        paths = [model.simulate(LOPSIDED, duration=60, seed=rng) for _ in range(1000)]
        return np.array([[len(p), p.types.mean(), np.median(np.diff(p.times))] for p in paths])

    for one, other in itertools.combinations(map(summaries, METHODS), 2):
        assert stats.ks_2samp(one, other).pvalue.min() > LEVEL


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_fits_do_not_depend_on_the_time_unit(unit):
    quotes, events = hs.BidAskHawkes().simulate(SET1, 3000, 1), MODEL.simulate(LOPSIDED, 3000, 1)
    time, bid, ask = quotes.to_quotes().to_numpy().T
    for model, path, rescaled in [
        (MODEL, events, hs.EventPath(events.times * unit, events.types)),
        (hs.BidAskHawkes(), quotes, hs.QuotePath.from_quotes(time * unit, bid, ask)),
    ]:
        fit, other = model.fit(path), model.fit(rescaled)
        assert model.point(other.params) * unit == pytest.approx(model.point(fit.params), rel=1e-6)
        assert other.std_errors["beta"] * unit == pytest.approx(fit.std_errors["beta"], rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_a_nearly_critical_process_is_recovered(method):
    model, params = hs.ClassicalHawkes(1, method=method), {"mu": 0.1, "alpha": 9.9, "beta": 10}
    path = model.simulate(params, 300_000, seed=1)
    fit = model.fit(path)
    values, errors = model.derived_estimates(fit)
    assert len(path) == 300_000
    assert abs(values["branching_ratio"] - 0.99) < 4 * errors["branching_ratio"] < 0.01
    assert abs(fit.params["beta"] - 10) < 4 * fit.std_errors["beta"] < 0.5


def test_the_branching_ratios_error_follows_the_delta_method():
    fit = MODEL.fit(MODEL.simulate(LOPSIDED, 5000, seed=1))
    slopes = central_differences(
        lambda x: np.linalg.eigvals(x[2:6].reshape(2, 2)).max() / x[6], MODEL.point(fit.params)
    )
    error = MODEL.derived_estimates(fit)[1]["branching_ratio"]
    assert error == pytest.approx(np.sqrt(slopes @ fit.covariance @ slopes), rel=1e-6)


def test_an_unstable_process_is_refused():
    with pytest.raises(hs.InputError, match=r"branching ratio is 1\.1, and must be below 1"):
        MODEL.simulate({"mu": 1, "alpha": [[5, 6], [6, 5]], "beta": 10}, 10)


def test_a_type_with_no_events_is_flagged():
    alone = hs.ClassicalHawkes(1)
    path = alone.simulate({"mu": 1, "alpha": 5, "beta": 10}, 1000, seed=1)
    fit = MODEL.fit(path)
    assert fit.on_boundary == ("mu_1", "alpha_1_0")
    assert fit.unidentified == ("alpha_0_1", "alpha_1_1")
    assert fit.params["beta"] == pytest.approx(alone.fit(path).params["beta"], rel=1e-6)


def test_a_type_beyond_the_dimension():
    with pytest.raises(hs.InputError, match=r"types\[1\] = 2, but this model has the types 0 to 1"):
        MODEL.fit(hs.EventPath([1, 2], [0, 2]))
