"""Every model that a table describes, against its definition written out."""

import re

import numpy as np
import pytest
from oracles import definitions
from oracles.differences import central_differences
from scipy import stats
from support.cases import SET1
from support.hawkes_models import BID_ASK, CLASSICAL, MODELS, truth_of

import hawkes_study as hs
from hawkes_study.estimators.bfgs import Bfgs

ONE = hs.BidAskHawkes()
PATH = ONE.simulate(SET1, 2000, seed=1)
each_model = pytest.mark.parametrize("name", MODELS)


def by_definition(function, name, params, path):
    options = dict((BID_ASK | CLASSICAL)[name])
    day = {"bins": options.get("bins", 1), "day_length": options.pop("day_length", np.inf)}
    if name in BID_ASK:
        prices = path.bid_ticks * path.tick, path.ask_ticks * path.tick
        levels = definitions.levels_of(*prices, options.get("variant", "relative"))
        model = definitions.bid_ask(params, **options)
    else:
        levels, model = np.zeros(len(path) + 1), definitions.classical(params, **options)
    return function(model, path.times, path.types, levels, path.end, **day)


@each_model
def test_likelihood_and_residuals_match_the_definition(name):
    model = MODELS[name]
    path, params = model.simulate(truth_of(model), duration=130, seed=1), truth_of(model, seed=2)
    expected = by_definition(definitions.log_likelihood, name, params, path)
    assert model.log_likelihood(params, path) == pytest.approx(expected, rel=1e-11)
    residuals = by_definition(definitions.residuals, name, params, path)
    for ours, theirs in zip(model.residuals(params, path), residuals, strict=True):
        assert ours == pytest.approx(theirs, rel=1e-7, abs=1e-10)
    own = model.intensities(params, path, path.times)[np.arange(len(path)), path.types]
    assert own == pytest.approx(by_definition(definitions.terms, name, params, path)[0], rel=1e-9)


@each_model
def test_derivatives_are_those_of_the_likelihood(name):
    model = MODELS[name]
    truth = truth_of(model)
    paths = [model.simulate(truth, size, size) for size in (2500, 300)]  # past the first chunk
    likelihood, point = model.likelihood(paths), model.point(truth)
    gradient = central_differences(likelihood.value, point)
    assert likelihood.value_and_gradient(point)[1] * point == pytest.approx(
        gradient * point, abs=1e-5
    )
    hessian = central_differences(lambda x: likelihood.value_and_gradient(x)[1], point)
    scale = np.outer(point, point)
    assert likelihood.hessian(point) * scale == pytest.approx(hessian * scale, abs=1e-5)


@pytest.mark.parametrize("name", ["extension II", "extension IV", "V, scales and bins"])
def test_the_passes_of_bfgs_give_the_same_value_and_gradient(name):
    """Its first step is along the gradient."""
    model = MODELS[name]
    truth = truth_of(model)
    likelihood = model.likelihood([model.simulate(truth, 300, seed) for seed in range(2)])
    point = model.point(truth)
    value, gradient = likelihood.value_and_gradient(point)
    assert Bfgs(max_iterations=1)(likelihood, point).log_likelihood == pytest.approx(
        value, rel=1e-12
    )
    step = model.point(Bfgs(max_iterations=2)(likelihood, point).params) - point
    assert step / step[0] == pytest.approx(gradient / gradient[0], rel=1e-4, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("V, scales and bins", "thinning"),
        *(("two types, scales and bins", m) for m in ("exact", "thinning")),
    ],
)
def test_the_other_simulators_give_unit_exponential_residuals(name, method):
    model = type(MODELS[name])(**(BID_ASK | CLASSICAL)[name], method=method)
    truth = truth_of(model)
    residuals = np.concatenate(model.residuals(truth, model.simulate(truth, 50_000, seed=1)))
    assert stats.kstest(residuals, "expon").pvalue > 1e-4


@pytest.mark.parametrize(
    ("options", "ties"),
    [
        ({"extension": "I"}, ["alpha_14 = 0", "alpha_41 = 0"]),
        ({"extension": "II"}, ["mu_1 = mu_4", "eta_2 = eta_3", "eta_1 = 0", "eta_4 = 0"]),
        ({"extension": "III"}, ["xi_1 = xi_2", "xi_1 = xi_3", "xi_1 = xi_4"]),
        ({"extension": "IV"}, ["beta_1 = beta_2", "beta_1 = beta_3", "beta_1 = beta_4"]),
        ({"extension": "V"}, ["beta_1 = beta_2", "beta_1 = beta_3", "beta_1 = beta_4"]),
        ({"bins": 2, "day_length": 500}, ["mu_bin1 = mu_bin2", "eta_bin1 = eta_bin2"]),
    ],
)
def test_an_extension_with_its_extra_parameters_tied_is_definition_1(options, ties):
    fit, plain = hs.BidAskHawkes(**options).fit(PATH, restrict=ties), ONE.fit(PATH)
    assert fit.converged
    assert (fit.log_likelihood, fit.aic) == pytest.approx(
        (plain.log_likelihood, plain.aic), abs=1e-6
    )
    for name in fit.params.keys() - {"alpha_14", "alpha_41", "eta_1", "eta_4"}:
        plain_name = re.sub(r"_(bin)?\d$", "", name)
        assert fit.params[name] == pytest.approx(plain.params[plain_name], rel=1e-5)
        assert fit.std_errors[name] == pytest.approx(plain.std_errors[plain_name], rel=1e-3)


def test_scales_with_one_rate_are_definition_1():
    parts = {n: [0.3 * v, 0.7 * v] for n, v in SET1.items() if re.match("alpha|xi", n)}
    model, params = hs.BidAskHawkes(scales=2), SET1 | parts
    assert model.log_likelihood(params, PATH) == pytest.approx(ONE.log_likelihood(SET1, PATH))
    assert model.branching_ratio(params) == pytest.approx(0.7)


def test_the_branching_ratio_adds_up_the_scales():
    model = hs.ClassicalHawkes(2, decay="pair", scales=2)
    ratios, rates = np.array([[[0.1, 0.2], [0.3, 0.0]], [[0.1, 0.1], [0.2, 0.2]]]), [100, 10]
    params = {"mu": [1, 2], "alpha": ratios * rates, "beta": np.broadcast_to(rates, (2, 2, 2))}
    assert model.branching_ratio(params) == pytest.approx(0.6)
    assert model.event_rates(params) == pytest.approx(
        np.linalg.solve(np.eye(2) - ratios.sum(2), [1, 2])
    )


def test_several_paths_add_up_and_bootstrap_as_several():
    paths = hs.BidAskHawkes(paths=3).simulate(SET1, 700, seed=1)
    assert ONE.log_likelihood(SET1, paths) == pytest.approx(
        sum(ONE.log_likelihood(SET1, p) for p in paths)
    )
    apart = [
        np.concatenate(of_type)
        for of_type in zip(*(ONE.residuals(SET1, p) for p in paths), strict=True)
    ]
    assert np.concatenate(ONE.residuals(SET1, paths)) == pytest.approx(np.concatenate(apart))
    once, twice = ONE.fit(paths[0]), ONE.fit([paths[0], paths[0]])
    assert twice.params == pytest.approx(once.params, rel=1e-6)
    assert twice.std_errors["beta"] == pytest.approx(once.std_errors["beta"] / 2**0.5, rel=1e-3)
    fit = ONE.fit([paths[0], PATH])
    assert fit.observations == 2700
    drawn = ONE.simulator_like(fit.params, [paths[0], PATH])(np.random.default_rng(0))
    assert list(map(len, drawn)) == [700, 2000]
    pooled = np.concatenate(ONE.residuals(fit.params, [paths[0], PATH]))
    known = {"loc": 0, "scale": 1}
    expected = stats.goodness_of_fit(stats.expon, pooled, known_params=known, n_mc_samples=2)
    tested = fit.residual_test(draws=5, seed=0)
    assert (tested.statistic, tested.failed) == (pytest.approx(expected.statistic), 0)
    assert fit.robust_std_errors == pytest.approx(fit.std_errors, rel=0.4)


def test_a_pause_does_not_shift_the_time_of_day():
    model = hs.ClassicalHawkes(bins=2, day_length=20)
    path = hs.EventPath([1, 5, 7, 12], end=14)
    path.pauses = [(2.0, 4.0)]  # so the second bin begins at 6 on the path's clock
    params = {"mu": [2, 3], "alpha": 0, "beta": 1}
    assert model.log_likelihood(params, path) == pytest.approx(np.log(2 * 2 * 3 * 3) - 12 - 24)


class Refill(hs.HawkesModel):
    """Trades excite refills, until the next refill."""

    table = hs.Table(
        sums={
            "trades": hs.Sum("fast", counts=["trade"]),
            "unfilled": hs.Sum("slow", counts=["trade"], reset_by=["refill"]),
        },
        intensities={
            "trade": "mu + alpha * trades",
            "refill": "nu + gamma * unfilled + delta * trades",
        },
    )


def test_a_declared_model_matches_its_definition_and_is_recovered():
    truth = {"mu": 1, "nu": 0.3, "alpha": 20, "gamma": 4, "delta": 10, "fast": 50, "slow": 2}
    model, one_type = Refill(), 2  # the oracle clears whole types, so `unfilled` gets its own
    path = model.simulate(truth, 300, seed=1)
    kicks = [(0, 20, 50), (1, 10, 50), (one_type, 4, 2)]
    written_out = (
        lambda *_: np.array([1, 0.3, 0]),
        lambda cause, _: kicks if cause == 0 else [(0, 0, 1)],
        lambda cause, _: [one_type] if cause == 1 else [],
    )
    arguments = written_out, path.times, path.types, np.zeros(301), path.end
    integrals = definitions.terms(*arguments)[1][:-1]
    refills = np.diff(integrals[path.types == 1, 1:].sum(axis=1), prepend=0)
    assert model.residuals(truth, path)[1] == pytest.approx(refills)
    fit = model.fit(model.simulate(truth, 20_000, seed=1))
    assert all(abs(fit.params[n] - truth[n]) < 4 * fit.std_errors[n] for n in truth)


def declared(base=hs.HawkesModel, sums=None, **intensities):
    table = hs.Table(sums or {"s": hs.Sum("beta", counts=[next(iter(intensities))])}, intensities)
    return type("Mine", (base,), {"table": table})()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hs.BidAskHawkes(scales=9), "scales must be at most 8, not 9"),
        (lambda: hs.BidAskHawkes(extension="VI"), "unknown extension 'VI'"),
        (lambda: hs.ClassicalHawkes(32, decay="pair"), "decay rates must be at most 256"),
        (lambda: hs.ClassicalHawkes(2, decay="pairs"), "Did you mean 'pair'"),
        (lambda: hs.HawkesModel(), "must define table"),
        (lambda: Refill(method="branching"), "unknown simulation method 'branching'"),
        (lambda: declared(a="mu + alpha * t"), "unknown sum in the intensity of a"),
        (lambda: declared(a="mu - alpha * s"), "cannot read 'mu - alpha \\* s'"),
        (lambda: declared(a="mu + beta * s"), "beta can be only one of"),
        (lambda: declared(a="mu * level + alpha * s"), "needs a subclass of BidAskHawkes"),
        (
            lambda: declared(
                hs.BidAskHawkes, ask_up="mu", ask_down="a * s", bid_up="b * level", bid_down="mu"
            ),
            "ask_down must have the intensity 0 at the minimum spread",
        ),
        (
            lambda: hs.ClassicalHawkes(scales=2).simulate(
                {"mu": 1, "alpha": 0.1, "beta": [1, 2]}, 9
            ),
            "beta_1 = 1 must not be below beta_2 = 2",
        ),
        (
            lambda: hs.ClassicalHawkes(bins=2, day_length=1e-9).fit(hs.EventPath([1, 2, 3])),
            "give day_length in the unit of the times",
        ),
        (lambda: declared(a="mu + s"), "cannot read 's'"),
        (
            lambda: declared(a="branching_ratio + alpha * s"),
            "branching_ratio would name two things",
        ),
        (lambda: type(declared(a="b_1 + b * s"))(scales=2), "b_1 would name two things"),
        (lambda: ONE.fit([]), "a path must be an EventPath or QuotePath, not list"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(hs.InputError, match=message):
        make()


def test_a_table_prints_a_line_for_each_intensity_and_sum():
    recent = hs.Sum("beta", counts=["buy"], reset_by=["sell"])
    table = hs.Table({"recent": recent}, {"buy": "mu", "sell": "mu + alpha * recent"})
    assert str(table).splitlines() == [
        "Intensities:",
        "  buy = mu",
        "  sell = mu + alpha * recent",
        "Sums:",
        "  recent: decays at rate beta; counts buy; reset by sell",
        "Parameters: mu, alpha, beta",
    ]
