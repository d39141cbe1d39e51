"""Where random starts fall. estimators/test_strategies.py has the contract of every start."""

import math

import numpy as np
import pytest
from scipy import stats
from support import chance
from support.cases import SET2
from support.gated import Gated

import hawkes_study as hs
from hawkes_study.starts.drawn import LogUniform, Uniform
from hawkes_study.starts.multistart import Multistart
from hawkes_study.starts.paper import Paper
from hawkes_study.starts.perturbed import Perturbed

MODEL = hs.BidAskHawkes()
LEVEL = chance.level(checks=6)  # the p-values of this file


@pytest.mark.parametrize(
    ("start", "share"),
    [
        (Uniform(10, 30), lambda beta: (beta - 10) / 20),
        (LogUniform(1, 1e4), lambda beta: np.log10(beta) / 4),
        (Perturbed(3), lambda beta: (np.log(beta / 1200) / np.log(3) + 1) / 2),
    ],
)
def test_random_starts_are_uniform_and_sobol_points_spread_them_evenly(start, share):
    path, rng = MODEL.simulate(SET2, 10, seed=1), np.random.default_rng(1)

    def shares(best_of, points):
        starts = Multistart(start, best_of, points)(MODEL, path, SET2, rng)
        return share(np.array([one["beta"] for one in starts]))

    assert stats.kstest(shares(2000, "random"), "uniform").pvalue > LEVEL
    assert stats.kstest([shares(2, "sobol")[0] for _ in range(200)], "uniform").pvalue > LEVEL
    assert sorted(np.floor(16 * shares(16, "sobol"))) == list(range(16))


def test_a_users_start_gets_a_real_generator_and_a_sobol_scatter():
    def start(model, path, truth, rng):
        return {"mean": rng.gamma(2), "variance": 1, "chance": 0.5}

    starts = Multistart(start, 8)(Gated(), (), None, np.random.default_rng(1))
    assert len({one["mean"] for one in starts}) == 8
    assert len({math.floor(4 * math.log10(one["variance"])) for one in starts[1:]}) == 7


def test_multistart_scatters_only_what_its_start_holds_fixed():
    path = MODEL.simulate(SET2, 10, seed=1)
    starts = Multistart(Paper(100), 32, scatter=5)(MODEL, path, None, np.random.default_rng(1))
    betas = [start["beta"] for start in starts]
    assert betas[0] == 100
    assert 20 < min(betas) < 25 < 400 < max(betas) < 500
    assert max(start["xi"] for start in starts) < 100
