"""A subclass of a shipped model inherits nothing that holds only for its parent."""

import math
import pickle
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest
from support.cases import SET1

import hawkes_study as hs
from hawkes_study.baselines.mixed_poisson import MixedPoisson
from hawkes_study.baselines.poisson import Poisson
from hawkes_study.estimators import Own, check_estimator, fit_from_each
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.profile import Profile
from hawkes_study.models import for_study

TRUTH = SET1 | {"alpha_w1": 7}
PATH = hs.BidAskHawkes().simulate(TRUTH, 2000, seed=1)


def subclass(base=hs.BidAskHawkes, **members):
    return type("Mine", (base,), members)()


def test_its_own_quantity_has_its_own_name_and_standard_error():
    model = subclass(derived=lambda self, p: {"difference": p["alpha_w1"] - p["alpha_w2"]})
    fit = model.fit(PATH)
    (first, both), (_, second) = fit.covariance[5:7, 5:7]
    assert model.quantities == ("difference",)
    error = model.derived_estimates(fit)[1]["difference"]
    assert error == pytest.approx(math.sqrt(first + second - 2 * both), rel=1e-6)


def test_a_quantity_that_is_not_listed_is_refused():
    model = subclass(quantities=["a"], derived=lambda self, params: {"b": 1})
    with pytest.raises(hs.InputError, match="derived returns b"):
        for_study.checked_truth(model, TRUTH)


def test_its_own_log_likelihood_is_what_is_maximised():
    class Penalised(hs.BidAskHawkes):
        def log_likelihood(self, params, path):
            return super().log_likelihood(params, path) - 100 * (params["beta"] - 30) ** 2

    model = Penalised()
    fit = model.fit(PATH)
    assert (fit.converged, model.exact_estimator) == (True, None)
    assert fit.params["beta"] == pytest.approx(30, abs=0.1)
    assert math.isnan(model.residual_p_value(fit.params, PATH))
    with pytest.raises(hs.InputError, match="use lbfgsb"):
        check_estimator(Profile(), model)
    with pytest.raises(hs.InputError, match="needs a Hawkes model"):
        model.fit(PATH, estimator="profile")


def test_a_baseline_gives_up_its_closed_form():
    class WithPrior(Poisson):
        def log_likelihood(self, params, path):
            return super().log_likelihood(params, path) - 500 * params["rate"]

    class Doubled(MixedPoisson):
        def log_likelihood(self, params, counts):
            return 2 * super().log_likelihood(params, counts)

    rate = WithPrior().fit(PATH).params["rate"]
    assert rate == pytest.approx(len(PATH) / (PATH.duration + 500), rel=1e-5)
    counts = MixedPoisson().simulate({"shape": 2, "rate": 1}, 500, seed=1)
    error = MixedPoisson().fit(counts).std_errors["shape"]
    assert Doubled().fit(counts).std_errors["shape"] == pytest.approx(error / 2**0.5, rel=1e-3)


def test_its_bounds_hold():
    model = subclass(bounds={"beta": (60, 90)})
    fit = model.fit(PATH)
    assert (fit.params["beta"], fit.on_boundary, fit.converged) == (60, ("beta",), True)
    with pytest.raises(hs.InputError, match="beta must be at least 60"):
        model.simulate(TRUTH, 10)
    assert subclass(Poisson, bounds={"rate": (0, 0.5)}).fit(PATH).params == {"rate": 0.5}


def test_its_guess_and_fit_do_not_pass_for_the_maximum():
    assert subclass(Poisson, guess=lambda self, path: {"rate": 9}).fit(PATH) == Poisson().fit(PATH)
    assert subclass(Poisson, fit=lambda self, path: {"rate": 9}).exact_estimator is None


def test_parameters_may_be_added_but_not_reordered():
    model = subclass(parameters=(*hs.BidAskHawkes.parameters, "spare"))
    fit = model.fit(PATH)
    assert fit.unidentified == ("spare",)
    assert fit.log_likelihood == pytest.approx(hs.BidAskHawkes().fit(PATH).log_likelihood, abs=1e-3)
    with pytest.raises(hs.InputError, match="must begin with mu, eta"):
        subclass(parameters=hs.BidAskHawkes.parameters[::-1])


def test_a_study_uses_its_simulator_and_does_not_take_it_for_its_parent():
    model = subclass(simulate=lambda self, params, size, seed: size)
    assert for_study.simulator(model, TRUTH, 7, None)(np.random.default_rng()) == 7
    with pytest.raises(hs.InputError, match="not a duration"):
        for_study.check_length(model, TRUTH, None, 10.0)
    parent = hs.BidAskHawkes()
    assert not for_study.has_same_likelihood(model, parent)
    assert not for_study.has_same_likelihood(parent, model)
    assert for_study.has_same_likelihood(parent, hs.BidAskHawkes(jumps="unit"))
    assert not for_study.has_same_likelihood(parent, hs.BidAskHawkes("absolute"))


@pytest.mark.parametrize("estimator", [None, Profile(), Bfgs(), Own()])
def test_prepare_calls_no_override(estimator):
    def fail(*arguments):
        pytest.fail("an override was called")

    names = ["simulate", "fit", "fit_with", "guess", "check", "derived", "log_likelihood", "point"]
    for name in names:
        for_study.prepare(subclass(**{name: fail}), estimator)


def test_fit_takes_an_estimator_even_where_a_class_defines_it():
    class Mine(Poisson):
        def fit(self, data, factor=2):
            return {"rate": factor * super().fit(data).params["rate"]}

    rate = len(PATH) / PATH.duration
    for model in (Poisson(), Mine()):
        assert model.fit(PATH, estimator="lbfgsb").params["rate"] == pytest.approx(rate)
    assert Mine().fit(PATH, 3) == {"rate": 3 * rate}
    assert Mine().fit(PATH, estimator="own").params == {"rate": 2 * rate}


def test_fitting_many_starts_at_once_bypasses_no_subclass():
    def labelled(name):
        return hs.Fit({name: 1.0}, {}, 0.0)

    class Many:
        def __call__(self, likelihood, start):
            return labelled("one")

        def fit_many(self, likelihood, starts):
            return [labelled("many") for _ in starts]

    class Changed(Many):
        def __call__(self, likelihood, start):
            return labelled("changed")

    for estimator, name in [(Many(), "many"), (Changed(), "changed")]:
        fits = fit_from_each(hs.BidAskHawkes(), estimator, PATH, [TRUTH] * 2)
        assert fits == [labelled(name)] * 2


@pytest.mark.slow
def test_a_subclass_travels_by_value_to_another_process():
    class Mine(Poisson):
        def log_likelihood(self, params, path):
            return 2 * super().log_likelihood(params, path)

        def fit(self, data):
            return super().fit(data)

    script = (
        "import pickle, sys; model, path = pickle.load(sys.stdin.buffer); model.validate();"
        "fits = [model.fit(path), model.fit(path, estimator='nelder_mead')];"
        "assert 'numba' not in sys.modules; pickle.dump(fits, sys.stdout.buffer)"
    )
    model, path = Mine(), Poisson().simulate({"rate": 2}, 100, seed=1)
    fits = [model.fit(path), model.fit(path, estimator="nelder_mead")]
    sent = cloudpickle.dumps((model, path))
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert pickle.loads(done.stdout) == fits
