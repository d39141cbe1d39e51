"""Paths that float64 times cannot hold, and events that are not scored."""

import numpy as np
import pytest

import hawkes_study as hs
from hawkes_study.baselines.poisson import Poisson
from hawkes_study.models import for_study

MODEL = hs.ClassicalHawkes()


def fast(mu):
    return {"mu": mu, "alpha": 5e8, "beta": 1e9}


@pytest.mark.parametrize(("size", "duration"), [(10_000, None), (None, 1e7)])
def test_a_clock_too_coarse_for_beta_is_refused(size, duration):
    with pytest.raises(hs.InputError, match="too coarse for 1 / beta"):
        MODEL.simulate(fast(1e-3), size, duration=duration)
    with pytest.raises(hs.InputError, match="too coarse for 1 / beta"):
        for_study.check_length(MODEL, fast(1e-3), size, duration)


def test_the_coarsest_clock_allowed_leaves_no_visible_bias():
    """Clusters lie so far apart that one seed gives the same ones at either base rate."""
    with pytest.raises(hs.InputError):
        MODEL.simulate(fast(0.05), 10_000)
    shifts = []
    for seed in range(10):
        coarse, fine = (MODEL.fit(MODEL.simulate(fast(mu), 10_000, seed)) for mu in (0.06, 6))
        shifts.append((coarse.params["beta"] - fine.params["beta"]) / fine.std_errors["beta"])
    assert abs(np.mean(shifts)) < 0.02


def test_an_event_that_is_not_scored_excites_but_has_no_residual():
    path = hs.EventPath([1.0, 2.0, 4.0], [0, 0, 0], start=0)
    path.scored = np.array([True, False, True])
    (residuals,) = MODEL.residuals({"mu": 0.5, "alpha": 0.25, "beta": 1}, path)
    assert residuals == pytest.approx([0.5, 1.5 + 0.25 * (2 - np.exp(-3) - np.exp(-2))])
    assert Poisson().residuals({"rate": 0.5}, path) == pytest.approx([0.5, 1.5])
    assert Poisson().fit(path).params == {"rate": 0.5}
