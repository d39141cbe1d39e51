"""What restrictions, robust errors, profile intervals and bootstraps cost beside a plain fit."""

from functools import partial

import numpy as np

import hawkes_study as hs
from benchmarks.timing import heading, race, row

TRUTH = {"mu": 0.08, "eta": 0.1, "alpha_s1": 4, "alpha_s2": 26, "alpha_m": 5}
TRUTH |= {"alpha_w1": 9, "alpha_w2": 9, "beta": 50, "xi": 2.7}
EVENTS, PATHS, DRAWS = 10_000, 5, 40
SYMMETRY = "alpha_w1 = alpha_w2"
RESTRICTIONS = [
    SYMMETRY,
    "xi = 0",
    "beta = 50",
    "alpha_s2 = 26",
    "2 * alpha_s1 = alpha_m + 3",
    "mu = eta",
    "alpha_s1 + alpha_s2 + alpha_m = 0.7 * beta",
]
MODEL = hs.BidAskHawkes()


def main():
    paths = [MODEL.simulate(TRUTH, EVENTS, seed) for seed in range(PATHS)]
    fits = [MODEL.fit(path) for path in paths]
    heading(f"Inference on {EVENTS:,} events, in plain fits", "work", "ms", "cost", "target")

    def compare(name, work, target):
        plain, seconds = race(partial(fit_all, paths), work)
        row(name, 1e3 * seconds / PATHS, seconds / plain, target)

    for restriction in RESTRICTIONS:
        for fit, restricted in zip(fits, fit_all(paths, restriction), strict=True):
            assert restricted.converged
            assert restricted.log_likelihood <= fit.log_likelihood
        compare(f"fit under {restriction}", partial(fit_all, paths, restriction), 1.5)
    compare("robust errors", lambda: [fit.robust_std_errors for fit in fits], 0.5)
    compare("nine profile intervals", lambda: [fit.conf_int("profile") for fit in fits], 40)
    bootstraps(fits[0])


def fit_all(paths, restriction=None):
    return [MODEL.fit(path, restrict=restriction) for path in paths]


def bootstraps(fit):
    heading("Bootstraps, in their own simulations and fits", "work", "ms a draw", "cost", "target")
    test = partial(fit.test, SYMMETRY, "bootstrap", draws=DRAWS, seed=1)
    residual_test = partial(fit.residual_test, draws=DRAWS, seed=1)
    for name, work, draws, restrictions in [
        ("intervals", partial(fit.conf_int, "bootstrap", draws=DRAWS, seed=1), DRAWS, [None]),
        ("likelihood-ratio test", test, test().draws, [None, SYMMETRY]),
        ("residual test", residual_test, residual_test().draws, [None]),
    ]:
        parts, seconds = race(partial(simulate_and_fit, fit.params, draws, restrictions), work)
        row(name, 1e3 * seconds / draws, seconds / parts, 1.2)


def simulate_and_fit(params, draws, restrictions):
    rng = np.random.default_rng(1)
    for _ in range(draws):
        path = MODEL.simulate(params, EVENTS, rng)
        for restriction in restrictions:
            MODEL.fit(path, restrict=restriction)
