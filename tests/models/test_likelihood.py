import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import definitions
from oracles.definitions import NAMES
from oracles.differences import central_differences
from support.cases import REFERENCE, SET1, SET2, columns, reference_path, seeds, stable_parameters

import hawkes_study as hs

MODEL = hs.BidAskHawkes()
variants = st.sampled_from(["relative", "absolute", "constant"])


@pytest.mark.parametrize("row", pd.read_csv(REFERENCE / "log_likelihoods.csv").to_dict("records"))
def test_matches_emhawkes(row):
    params = {name: row[name] for name in NAMES}
    value = MODEL.log_likelihood(params, reference_path(row["file"]))
    assert value == pytest.approx(row["log_likelihood"], abs=1e-6)


@given(stable_parameters(), stable_parameters(), st.integers(1, 300), seeds, variants)
def test_matches_the_naive_oracle(truth, params, events, seed, variant):
    model = hs.BidAskHawkes(variant)
    path = model.simulate(truth, events, seed)
    expected = definitions.bid_ask_log_likelihood(params, *columns(path), variant=variant)
    assert model.log_likelihood(params, path) == pytest.approx(expected, rel=1e-11, abs=1e-9)


def test_a_window_that_closes_after_the_last_event():
    path = MODEL.simulate(SET1, duration=200, seed=1)
    assert path.times[-1] < path.end == 200
    expected = definitions.bid_ask_log_likelihood(SET1, *columns(path))
    assert MODEL.log_likelihood(SET1, path) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("beta", [1e-12, 1e-3, 1e9])
def test_extreme_decay_rates(beta):
    path, params = MODEL.simulate(SET1, 200, seed=2), SET1 | {"beta": beta}
    expected = definitions.bid_ask_log_likelihood(params, *columns(path))
    assert MODEL.log_likelihood(params, path) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(("gap", "possible"), [(10, True), (1000, False)])
def test_an_event_with_no_base_rate_rests_on_excitation_however_faint(gap, possible):
    quotes = [0, 1, 1 + gap], [100, 100, 100], [100.02, 100.03, 100.02]
    params = SET1 | {"eta": 0}
    value = MODEL.log_likelihood(params, hs.QuotePath.from_quotes(*quotes))
    assert np.isfinite(value) == possible
    assert value == pytest.approx(definitions.bid_ask_log_likelihood(params, *quotes))


@given(stable_parameters(), st.integers(20, 600), seeds, variants)
def test_derivatives_match_finite_differences(params, events, seed, variant):
    model = hs.BidAskHawkes(variant)
    path, point = model.simulate(params, events, seed), model.point(params)
    slopes = central_differences(lambda x: model.log_likelihood(model.named(x), path), point)
    curves = central_differences(lambda x: model.gradient(model.named(x), path), point)
    scale = np.outer(point, point)
    assert model.gradient(params, path) * point == pytest.approx(slopes * point, rel=1e-6, abs=1e-5)
    assert model.hessian(params, path) * scale == pytest.approx(curves * scale, rel=1e-6, abs=1e-5)


@pytest.mark.parametrize("variant", ["relative", "absolute", "constant"])
def test_residuals_match_the_naive_oracle(variant):
    model = hs.BidAskHawkes(variant)
    path = model.simulate(SET2, 400, seed=3)
    expected = definitions.residuals(*definitions.on_quotes(SET2, *columns(path), variant))
    for ours, theirs in zip(model.residuals(SET2, path), expected, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-9)
