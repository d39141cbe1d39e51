"""What every file of conf/model, and each kind of Hawkes model, must do."""

import pickle
from functools import cache
from importlib.resources import files

import numpy as np
import pytest
from oracles.differences import central_differences
from scipy import stats
from support import chance
from support.cases import SET1
from support.hawkes_models import MODELS, truth_of

import hawkes_study as hs
from hawkes_study.components import build
from hawkes_study.config.compose import compose
from hawkes_study.config.overrides import parse

SIZE, REPLICATIONS = 3000, 50
NAMES = sorted(
    f.name.removesuffix(".yaml") for f in (files("hawkes_study.conf") / "model").iterdir()
)
HAWKES = {
    "bid_ask": SET1,
    "absolute": SET1 | {"eta": 0.08, "xi": 2},
    "constant": SET1 | {"eta": 0.3, "xi": 8},
    "classical": {"mu": 0.2, "alpha": [np.roll([10, 7, 4, 3], i) for i in range(4)], "beta": 40},
    "basic": {"mu": 0.2, "alpha": [np.roll([10, 7, 4, 3], i) for i in range(4)], "beta": 40},
    "symmetric": {"mu": 0.2, "alpha_s": 15, "alpha_c": 10, "beta": 40},
}
OTHERS = {name: model for name, model in MODELS.items() if name not in NAMES}
OTHERS["several paths"] = hs.BidAskHawkes(paths=2)
NO_QUANTITIES = {"decomposition", "ordered_probit", "poisson", "u_shaped_poisson"}

each_model = pytest.mark.parametrize("name", [*NAMES, *OTHERS])


@cache
def case(name):
    """The model, its true parameters, some data and their fit."""
    if name in OTHERS:
        model, truth = OTHERS[name], truth_of(OTHERS[name])
    else:
        config = compose(parse(["study=baselines", f"model={name}"]))
        model = build(config["model"])
        truth = model.named(model.point((HAWKES | config["parameter_sets"])[name]))
    data = model.simulate(truth, SIZE, seed=1)
    return model, truth, data, model.fit(data)


@each_model
def test_it_keeps_to_the_interface(name):
    model, truth, data, fit = case(name)
    model.validate()
    assert list(fit.params) == list(fit.std_errors) == list(model.parameters)
    assert tuple(model.derived(truth)) == tuple(model.quantities)
    assert bool(model.quantities) == (name not in NO_QUANTITIES)
    assert np.isfinite(model.log_likelihood(model.guess(data), data))


@each_model
def test_the_seed_alone_decides_the_data(name):
    model, truth, data, _ = case(name)
    copy = pickle.loads(pickle.dumps(model))
    same, other = (copy.simulate(truth, SIZE, np.random.default_rng(seed)) for seed in (1, 2))
    value = model.log_likelihood(truth, data)
    assert model.log_likelihood(truth, same) == value != model.log_likelihood(truth, other)


@each_model
def test_the_fit_is_the_maximum(name):
    model, truth, data, fit = case(name)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(model.log_likelihood(fit.params, data), abs=1e-7)
    other = model.fit_with("lbfgsb", data, start=truth)
    assert other.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-4)
    assert other.std_errors == pytest.approx(fit.std_errors, rel=0.01, nan_ok=True)


@each_model
def test_the_gradient_is_that_of_the_log_likelihood(name):
    model, truth, data, _ = case(name)
    likelihood, point = model.likelihood(data), model.point(truth)
    slopes = [
        (likelihood.value(point + step) - likelihood.value(point - step)) / (2 * step.sum())
        for step in np.diag(1e-5 * point)
    ]
    assert likelihood.value_and_gradient(point)[1] == pytest.approx(slopes, rel=1e-3, abs=0.01)


@pytest.mark.slow
@each_model
def test_the_simulator_and_the_likelihood_are_one_model(name):
    """If so, twice the gain from the truth to the maximum is chi-squared (Wilks)."""
    model, truth, *_ = case(name)
    samples = (model.simulate(truth, SIZE, seed) for seed in range(REPLICATIONS))
    gain = sum(model.fit(d).log_likelihood - model.log_likelihood(truth, d) for d in samples)
    low, high = stats.chi2(REPLICATIONS * len(truth)).interval(
        1 - chance.level(len([*NAMES, *OTHERS]))
    )
    assert low < 2 * gain < high


@pytest.mark.parametrize("name", [name for name in [*NAMES, *OTHERS] if name not in NO_QUANTITIES])
def test_derived_quantities_have_honest_standard_errors(name):
    model, truth, _, fit = case(name)
    values, errors = model.derived_estimates(fit)
    slopes = central_differences(
        lambda x: np.array([*model.derived(model.named(x)).values()]), model.point(fit.params)
    )
    by_delta_method = np.sqrt((slopes.T @ np.nan_to_num(fit.covariance) @ slopes).diagonal())
    assert list(errors.values()) == pytest.approx(by_delta_method, rel=1e-3)
    for quantity, true in model.derived(truth).items():
        assert abs(values[quantity] - true) < chance.reach(checks=30) * errors[quantity]


@each_model
def test_bad_arguments_are_named(name):
    model, truth, *_ = case(name)
    first, *rest = model.parameters
    for params, size, message in [
        (truth | {"typo": 1}, 10, "unknown parameter 'typo'"),
        ({key: truth[key] for key in rest}, 10, f"no value for {first}"),
        (truth | {first: np.nan}, 10, f"{first} must be a finite number"),
        (truth, 0, "sample_size must be at least 1"),
    ]:
        with pytest.raises(hs.InputError, match=message):
            model.simulate(params, size, 0)
    with pytest.raises(hs.InputError):
        model.fit("no data")
