"""Calibration of models beyond Definition 1."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.cases import SET1
from support.hawkes_models import truth_of

import hawkes_study as hs
from hawkes_study.config.plan import load_plan
from hawkes_study.study.targets import build_cached

TEN = 36_000
TWO = hs.BidAskHawkes(scales=2)


def quotes_of(path, date="2018-01-02", opening=TEN):
    return path.to_quotes().assign(time=lambda rows: (rows["time"] + opening).round(9), date=date)


def bootstrapped(calibration):
    """The model, true values and restriction of the bootstrap's first cell."""
    cell = load_plan(calibration.study).study.cells[0]
    return build_cached("model", cell.scenario.model), cell.scenario.truth, cell.method.restriction


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ({"scales": 2, "model": "v"}, hs.BidAskHawkes(scales=2, extension="V")),
        ({"model": "basic"}, hs.ClassicalHawkes(4, shared_mu=True)),
        ({"scales": 2, "restrict": "beta_1 = 1000, beta_2 = 30"}, TWO),
    ],
)
def test_the_choice_of_model_carries_over_to_the_bootstrap(options, model):
    path = TWO.simulate(truth_of(TWO), 10_000, seed=1)
    calibration = hs.calibrate(quotes_of(path), residual_draws=0, **options)
    equalities = options["restrict"].split(", ") if "restrict" in options else []
    expected = model.fit(path, restrict=equalities).params
    assert calibration.days[0].fit.params == pytest.approx(expected, rel=0.02)
    simulated, truth, restriction = bootstrapped(calibration)
    assert (simulated.table, simulated.scales) == (model.table, model.scales)
    assert (truth, list(restriction)) == (calibration.days[0].fit.params, equalities)


def test_the_comparison_has_the_extended_models_on_request():
    quotes = quotes_of(hs.BidAskHawkes().simulate(SET1, 2000, seed=1))
    table = hs.calibrate(quotes, extended=True, residual_draws=0).comparison.set_index("model")
    extended = table.loc[["I", "II", "III", "IV", "V"]]
    assert extended["parameters"].tolist() == [11, 13, 12, 12, 12]
    assert (extended["log_likelihood"] > table.loc["bid_ask", "log_likelihood"] - 1e-6).all()
    assert table.loc["basic", "parameters"] == 18


def test_bins_follow_the_market_clock_when_the_quotes_begin_late():
    model = hs.BidAskHawkes(bins=2, day_length=7200)
    path = model.simulate(SET1 | {"mu": [0.1, 0.4]}, duration=7200, seed=1)
    quotes = quotes_of(path).query(f"time > {TEN + 1800}")
    fit = hs.calibrate(quotes, window="10:00-12:00", bins=2, residual_draws=0).days[0].fit
    assert [fit.params["mu_bin1"], fit.params["mu_bin2"]] == pytest.approx([0.1, 0.4], rel=0.15)


def test_pooled_days_are_one_fit_to_independent_paths(tmp_path):
    paths = hs.BidAskHawkes(paths=3).simulate(SET1, 1000, seed=1)
    dates = ["2018-01-02", "2018-01-03", "2018-01-04"]
    pd.concat(map(quotes_of, paths, dates)).to_csv(tmp_path / "week.csv", index=False)
    calibration = hs.calibrate(tmp_path / "week.csv", pool=True, residual_draws=0)
    (day,) = calibration.days
    assert (day.label, day.events, len(day.path)) == ("2018-01-02 to 2018-01-04", 3000, 3)
    assert day.fit.params == pytest.approx(hs.BidAskHawkes().fit(paths).params, rel=1e-3)
    assert bootstrapped(calibration)[0].paths == 3


def test_only_the_scale_that_the_clock_hides_is_left_out():
    rates = np.array([3000, 5])
    ratios = {"alpha_s1": 0.1, "alpha_s2": 0.1, "alpha_m": 0.1, "alpha_w1": 0.2, "alpha_w2": 0.2}
    truth = {"mu": 0.1, "eta": 0.1, "xi": 0, "beta": rates} | {
        k: v * rates for k, v in ratios.items()
    }
    quotes = quotes_of(TWO.simulate(truth, 8000, seed=1).rounded(0.01))
    quotes["time"] = np.floor(np.round(quotes["time"] * 100, 4)) / 100
    row = hs.calibrate(quotes, scales=2, residual_draws=0).estimates.iloc[0]
    assert row[["beta_1", "alpha_s1_1", "se_beta_1"]].isna().all()
    assert row[["beta_2", "alpha_s1_2", "alpha_s1_1_over_beta_1"]].notna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"restrict": ["xi = 0", "xi = 1"]}, "contradict each other"),
        ({"model": "VI"}, "unknown model 'VI'"),
        ({"scales": 9}, "scales must be at most 8"),
        ({"scales": 2, "restrict": "beta = 3"}, "unknown parameter 'beta'"),
        ({"bins": 3, "window": "all"}, "--bins needs a --window"),
        ({"pool": True, "rolling": "3min"}, "cannot go with --pool"),
    ],
)
def test_a_wrong_choice_is_named_before_any_file_is_read(options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.calibrate("no such file.csv", **options)


def test_amzn_has_the_maxima_of_a_separate_implementation():
    if not (data := os.environ.get("HAWKES_STUDY_DATA")):
        pytest.skip("set HAWKES_STUDY_DATA to a folder with the LOBSTER sample")
    day = hs.calibrate(sorted(Path(data, "lobster").iterdir()), residual_draws=0).days[0]
    for rates, gain in [([2297, 69.1], 4779), ([3024, 130.6, 1.129], 6465)]:
        fit = hs.BidAskHawkes(scales=len(rates)).fit(day.path)
        assert [v for k, v in fit.params.items() if "beta" in k] == pytest.approx(rates, rel=0.02)
        assert fit.log_likelihood - day.fit.log_likelihood == pytest.approx(gain, rel=0.002)
        assert fit.unidentified == ()
