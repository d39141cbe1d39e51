"""SciPy's estimators say that they converged only at a local maximum."""

import numpy as np
import pytest
from support.cases import SET1

import hawkes_study as hs
from hawkes_study.estimators.scipy_methods import Lbfgsb, NelderMead, TrustRegion

METHODS = [Lbfgsb, NelderMead, TrustRegion]
MODEL = hs.BidAskHawkes()


@pytest.mark.parametrize("method", METHODS)
def test_a_plateau_where_excitation_has_died_is_no_maximum(method):
    path = MODEL.simulate(SET1, 300, seed=1)
    start = dict.fromkeys(SET1, 1.0) | {"beta": 1e11}
    fit = MODEL.fit(path, start, method(max_iterations=400))
    assert not fit.converged or fit.log_likelihood > MODEL.fit(path).log_likelihood - 0.01


@pytest.mark.slow
@pytest.mark.parametrize("method", [Lbfgsb, TrustRegion])
@pytest.mark.parametrize("beta", [1e-6, 1e9])
def test_no_small_change_improves_a_converged_fit(method, beta):
    params = {name: value * beta / 50 for name, value in SET1.items()} | {"mu": 0.08, "eta": 0.1}
    paths = [MODEL.simulate(params, 20, seed) for seed in range(3)]
    fits = [MODEL.fit(path, estimator=method(max_iterations=100)) for path in paths]
    assert any(fit.converged for fit in fits)
    for path, fit in zip(paths, fits, strict=True):
        assert fit.params["beta"] > 0
        for name, value in fit.params.items():
            nearby = [fit.params | {name: value * factor} for factor in (0.9, 1.1)]
            best = max(MODEL.log_likelihood(point, path) for point in nearby)
            assert not fit.converged or best < fit.log_likelihood + 0.01


@pytest.mark.parametrize("method", METHODS)
def test_a_slope_that_levels_off_is_no_maximum(method):
    class Endless(hs.Model):
        parameters, bounds = ("x",), {"x": (0, None)}

        def log_likelihood(self, params, data):
            return -1 - 1 / params["x"]

    assert not Endless().fit((), estimator=method()).converged


@pytest.mark.parametrize("coordinates", ["log", "raw"])
def test_beta_is_never_fitted_at_zero(coordinates):
    """Events that come ever faster are best explained by an excitation that never decays."""
    inner, tried = hs.ClassicalHawkes(), []

    class Wrapper(hs.Model):
        parameters, bounds = inner.parameters, inner.bounds

        def log_likelihood(self, params, path):
            return inner.log_likelihood(params, path)

    class Subclass(hs.ClassicalHawkes):
        def log_likelihood(self, params, path):
            tried.append(params["beta"])
            return super().log_likelihood(params, path)

    path = hs.EventPath(np.cumsum(np.arange(1, 40) ** -1.2), np.zeros(39, int), start=0)
    for model in (inner, Wrapper(), Subclass()):
        assert model.fit(path, estimator=Lbfgsb(coordinates)).params["beta"] > 0
    assert min(tried) > 0
