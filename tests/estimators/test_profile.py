import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.definitions import NAMES
from support.cases import REFERENCE, SET1, SET2, reference_path, seeds, stable_parameters

import hawkes_study as hs

MODEL = hs.BidAskHawkes()
MAXIMA = pd.read_csv(REFERENCE / "maxima.csv", index_col=["file", "row"])


@pytest.mark.parametrize("name", ["slow.csv", "fast.csv"])
def test_matches_the_reference_maxima(name):
    fit, expected = MODEL.fit(reference_path(name)), MAXIMA.loc[name]
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(expected.loc["estimate", "log_likelihood"], abs=1e-6)
    assert fit.params == pytest.approx(expected.loc["estimate", NAMES].to_dict(), rel=1e-6)
    assert fit.std_errors == pytest.approx(expected.loc["std_error", NAMES].to_dict(), rel=3e-4)


@pytest.mark.parametrize("beta0", [0.01, 1, 1e3, 1e6])
def test_the_start_changes_nothing(beta0):
    path = reference_path("fast.csv")
    assert MODEL.fit(path, start=SET1 | {"beta": beta0}) == MODEL.fit(path)


@given(stable_parameters(), st.integers(1, 60), seeds)
def test_very_short_paths(truth, events, seed):
    path = MODEL.simulate(truth, events, seed)
    fit = MODEL.fit(path)
    assert fit.converged
    assert min(fit.params.values()) >= 0
    assert fit.log_likelihood == pytest.approx(MODEL.log_likelihood(fit.params, path), abs=1e-7)
    assert fit.log_likelihood >= MODEL.log_likelihood(truth, path)
    without_errors = {name for name, error in fit.std_errors.items() if np.isnan(error)}
    assert without_errors == {*fit.on_boundary, *fit.unidentified}


def test_a_maximum_at_eta_zero():
    path = MODEL.simulate(SET2 | {"eta": 0}, 5000, seed=1)
    fit = MODEL.fit(path)
    assert (fit.params["eta"], fit.on_boundary, fit.unidentified) == (0, ("eta",), ())
    assert np.isnan(fit.std_errors["eta"])
    slopes = dict(zip(MODEL.parameters, MODEL.gradient(fit.params, path), strict=True))
    assert slopes.pop("eta") < 0
    assert max(abs(slope * fit.std_errors[name]) for name, slope in slopes.items()) < 1e-5


def test_event_types_that_never_occur():
    times = np.random.default_rng(1).exponential(size=100).cumsum()
    fit = MODEL.fit(
        hs.QuotePath.from_quotes(times, np.full(100, 50), 50.02 + 0.01 * np.arange(100))
    )
    assert {"alpha_s2", "alpha_m", "xi"} <= set(fit.unidentified)
    assert {"eta", "alpha_w1", "alpha_w2"} <= set(fit.on_boundary)


def test_without_excitation_beta_is_unidentified_and_the_rates_are_poisson():
    fit = MODEL.fit(hs.QuotePath.from_quotes([0, 4], [50, 50], [50.02, 50.03]))
    assert "beta" in fit.unidentified
    assert (fit.params["mu"], fit.std_errors["mu"]) == pytest.approx((1 / 8, 1 / 8))


def test_what_is_derived_from_an_unidentified_parameter_has_no_value():
    fit = MODEL.fit(hs.QuotePath.from_quotes([0, 1, 2], [50] * 3, [50.02, 50.03, 50.04]))
    assert "alpha_m" in fit.unidentified
    assert np.isnan(MODEL.derived_estimates(fit)[0]["branching_ratio"])


@pytest.mark.parametrize("beta", [5, 500])
def test_a_probe_may_start_where_the_first_event_has_no_intensity(beta):
    """At slow decays excitation mimics the base rate, and a step can take all of that away."""
    model = hs.BidAskHawkes(bid=1000, ask=1000.02)
    params = dict.fromkeys(SET1, beta / 5) | {"mu": 0.15, "eta": 0.25, "beta": beta}
    paths = [model.simulate(params, 10_000, seed) for seed in range(30)]
    assert any(path.types[0] in (1, 2) for path in paths)
    assert all(model.fit(path).converged for path in paths)
