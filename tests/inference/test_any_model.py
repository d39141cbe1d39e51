"""Baselines and users' models answer the same questions, as statsmodels does."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support.cases import SET1

import hawkes_study as hs
from hawkes_study.baselines.compound_cox import CompoundCox
from hawkes_study.baselines.decomposition import Decomposition
from hawkes_study.baselines.mixed_poisson import MixedPoisson
from hawkes_study.baselines.nonsynchronous import Nonsynchronous
from hawkes_study.baselines.ordered_probit import OrderedProbit
from hawkes_study.baselines.poisson import Poisson, UShapedPoisson
from hawkes_study.inference import for_study

DATA = np.random.default_rng(0).standard_t(5, 200)
BASELINES = [
    (Poisson(), [2]),
    (UShapedPoisson(day=50), [3, 1, 2]),
    (MixedPoisson(), [2, 0.5]),
    (CompoundCox(), [2, 0.5, 1]),
    (Nonsynchronous(), [0.1, 1, 0.3]),
    (OrderedProbit(2, 3), [0.5, 0.4, -0.5, 0.5]),
    (Decomposition(), [-0.5, 0.8, 0, -0.7, 1.5, -0.2, 1.4, -0.1]),
]


def baseline_fit(model, truth):
    return model.fit(model.simulate(model.named(np.array(truth, float)), 1000, seed=1))


class Normal(hs.Model):
    parameters = ("mean", "sd")
    bounds = {"sd": (0, None)}  # noqa: RUF012

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(params["mean"], params["sd"], size)

    def log_likelihood_terms(self, params, data):
        return -np.log(params["sd"]) - ((data - params["mean"]) / params["sd"]) ** 2 / 2


class Moments(hs.Model):
    parameters = ("mean", "sd")
    simulate = Normal.simulate

    def fit(self, data, ddof=0):
        estimates = {"sd": data.std(ddof=ddof), "mean": data.mean()}
        return hs.Fit(estimates, {"mean": estimates["sd"] / len(data) ** 0.5}, np.nan, True)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "truth"), BASELINES, ids=lambda x: type(x).__name__)
def test_every_baseline_answers_every_question(model, truth):
    fit = baseline_fit(model, truth)
    terms = model.log_likelihood_terms(fit.params, fit.origin.data)
    assert (len(terms), fit.observations) == (1000, 1000)
    assert terms.sum() == pytest.approx(fit.log_likelihood)
    wald = fit.conf_int().loc[list(model.parameters)]
    for method in ["robust", "profile", "bootstrap"]:
        misses = (fit.conf_int(method, draws=199, seed=1).loc[wald.index] - wald).abs().max(axis=1)
        assert (misses < 0.25 * (wald["upper"] - wald["lower"])).all()
    name = model.parameters[-1]
    hypothesis = f"{name} = {fit.params[name] + fit.std_errors[name]}"
    for method in ["wald", "robust", "lr"]:
        assert fit.test(hypothesis, method).p_value == pytest.approx(0.317, abs=0.1)
    assert 0.1 <= fit.test(hypothesis, "bootstrap", draws=19, seed=1).p_value <= 0.7


def test_logits_match_statsmodels():
    fit = baseline_fit(*BASELINES[-1])
    now = fit.origin.data
    logit = sm.Logit(1.0 * (now != 0), sm.add_constant(1.0 * (np.append(0, now[:-1]) != 0)))
    usual, robust = logit.fit(disp=0), logit.fit(disp=0, cov_type="HC0")
    assert list(fit.robust_std_errors.values())[:2] == pytest.approx(robust.bse, rel=1e-6)
    assert fit.conf_int().to_numpy()[:2] == pytest.approx(usual.conf_int(), rel=1e-6)
    assert fit.test("change_1 = 0", "lr").statistic == pytest.approx(usual.llr, rel=1e-6)
    for method, theirs in [("wald", usual), ("robust", robust)]:
        expected = theirs.wald_test("const = -0.4, x1 = 0.7", scalar=True).pvalue
        ours = fit.test("change_0 = -0.4, change_1 = 0.7", method)
        assert ours.p_value == pytest.approx(expected, rel=1e-5)


def test_the_ordered_probit_matches_statsmodels():
    fit = baseline_fit(*BASELINES[-2])
    y, x = fit.origin.data
    options = {"method": "newton", "disp": 0}
    free = OrderedModel(y, x).fit(cov_type="HC0", **options)
    tied = OrderedModel(y, x.sum(axis=1, keepdims=True)).fit(**options)
    assert list(fit.robust_std_errors.values())[:3] == pytest.approx(free.bse[:3], rel=1e-4)
    assert (fit.aic, fit.bic) == pytest.approx((free.aic, free.bic))
    ratio = fit.test("slope_1 = slope_2", "lr").statistic
    assert ratio == pytest.approx(2 * (free.llf - tied.llf), abs=1e-5)
    expected = free.wald_test("x1 = x2", scalar=True).pvalue
    assert fit.test("slope_1 = slope_2", "robust").p_value == pytest.approx(expected, rel=1e-3)
    restricted = fit.origin.model.fit((y, x), restrict="slope_1 = slope_2")
    assert restricted.std_errors["slope_2"] == pytest.approx(tied.bse[0], rel=1e-4)
    assert restricted.aic == pytest.approx(tied.aic)


def test_a_users_terms_give_the_closed_forms():
    fit, n, variance = Normal().fit(DATA), len(DATA), DATA.var()
    of_sd = np.sqrt((stats.moment(DATA, 4) - variance**2) / (4 * variance * n))
    expected = {"mean": np.sqrt(variance / n), "sd": of_sd}
    assert fit.robust_std_errors == pytest.approx(expected, rel=1e-4)
    reach = np.sqrt(variance * np.expm1(stats.chi2.ppf(0.95, 1) / n))
    ends = fit.conf_int("profile").loc["mean"].tolist()
    assert ends == pytest.approx([DATA.mean() - reach, DATA.mean() + reach], rel=1e-4)


def test_a_subclass_with_another_likelihood_inherits_no_robust_errors():
    class Halved(Normal):
        def log_likelihood(self, params, data):
            return super().log_likelihood(params, data) / 2

    with pytest.raises(hs.InputError, match="must define log_likelihood_terms"):
        Halved().fit(DATA).conf_int("robust")


def test_a_fit_without_a_likelihood_answers_what_it_can():
    fit = Moments().fit(DATA)
    z = DATA.mean() / fit.std_errors["mean"]
    assert fit.test("mean = 0").p_value == pytest.approx(2 * stats.norm.sf(abs(z)))
    assert fit.conf_int().isna().all(axis=1).tolist() == [False, True]
    with pytest.raises(hs.InputError, match="must define log_likelihood"):
        fit.test("mean = 0", "lr")
    # A bootstrap refits with the options of the call: here they double sd, once for each fit.
    plain, doubled = (
        Moments().fit(DATA, ddof=ddof).conf_int("bootstrap", draws=50, seed=1) for ddof in (0, 150)
    )
    assert doubled.loc["sd"].tolist() == pytest.approx(4 * plain.loc["sd"])


@pytest.mark.slow
def test_failed_draws_are_counted_and_not_redrawn():
    class Fragile(Normal):
        calls = 0

        def simulate(self, params, size, seed=None):
            self.calls += 1
            if self.calls % 4 == 0:
                raise hs.SimulationError("it left its domain")
            return super().simulate(params, size, seed)

    model = Fragile()
    assert model.fit(DATA).conf_int("bootstrap", draws=20, seed=1).attrs["failed"] == 5
    assert model.fit(DATA).test("mean = 1", "bootstrap", draws=20, seed=1).p_value == 1 / 16
    assert model.calls == 40


def test_a_bootstrap_does_not_guess_the_size_of_data_in_rows():
    class Pairs(Normal):
        def simulate(self, params, size, seed=None):
            return super().simulate(params, (2, size), seed)

        def log_likelihood(self, params, data):
            return super().log_likelihood(params, data.ravel())

    with pytest.raises(hs.InputError, match="define count_observations"):
        Pairs().fit(DATA.reshape(2, -1)).conf_int("bootstrap", draws=5)


@pytest.mark.slow
def test_a_users_p_value_is_bootstrapped():
    class Tested(Normal):
        def residual_p_value(self, params, data):
            return stats.kstest(data, "norm", (params["mean"], params["sd"])).pvalue

    assert for_study.has_residual_test(Tested())
    assert not for_study.has_residual_test(Normal())
    assert Tested().fit(DATA**2).residual_test(draws=39, seed=1).p_value == 1 / 40
    observed, drawn = for_study.residual_statistics(Tested().fit(DATA**2), np.random.default_rng(1))
    assert observed > drawn


def test_a_fit_is_pickled_with_its_data_and_copied_without():
    class Local(Normal):
        pass

    path = hs.BidAskHawkes().simulate(SET1, 500, seed=1)
    for fit in (Local().fit(DATA), hs.BidAskHawkes().fit(path, restrict="mu = eta")):
        assert pickle.loads(pickle.dumps(fit)).conf_int("robust").equals(fit.conf_int("robust"))
        assert copy.deepcopy(fit).origin.data is fit.origin.data


def test_the_summary():
    class Tagged(Normal):
        def derived(self, params):
            return {"<b>": 2 * params["sd"]}

    fit = Tagged().fit(DATA, restrict="mean = 0")
    rows = {line.split()[0]: line.split()[1:] for line in str(fit).splitlines() if line}
    sd, error = np.sqrt(np.mean(DATA**2)), np.sqrt(np.mean(DATA**2) / 400)
    expected = [sd, error, sd - 1.96 * error, sd + 1.96 * error]
    assert list(map(float, rows["sd"])) == pytest.approx(expected, abs=1e-4)
    assert rows["Fixed:"] == ["mean"]
    assert "&lt;b&gt;" in fit._repr_html_()


def test_a_fit_made_by_hand_prints_and_says_what_it_lacks():
    fit = hs.Fit({"a": 1.0}, {"a": 0.1}, -3.0, True)
    assert (fit.aic, str(fit), fit._repr_html_()) == (8, repr(fit), None)
    with pytest.raises(hs.InputError, match="must come from model"):
        fit.conf_int()


@pytest.mark.slow
def test_a_plain_fit_imports_no_inference():
    script = (
        "import sys, hawkes_study as hs; model = hs.BidAskHawkes();"
        "model.fit(hs.QuotePath.from_quotes([0, 2, 3], [1, 1, 1], [2, 3, 4], tick=1));"
        "assert not {'pandas', 'scipy.stats', 'hawkes_study.inference'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
