"""The bid-ask model through the Python API, beside plain scalar loops."""

import numpy as np

import hawkes_study as hs
from benchmarks import baseline
from benchmarks.timing import heading, race, row

MODEL = hs.BidAskHawkes()
EVENTS, PATHS, CALLS = 10_000, 10, 10
SETS = {
    "set 1": [0.08, 0.1, 4, 26, 5, 11, 7, 50, 2.7],
    "set 2": [0.17, 0.14, 200, 250, 150, 300, 330, 1200, 50],
}


def main():
    heading("Bid-ask model, 10,000 events", "ns per event", "ours", "baseline", "ratio")
    for name, values in SETS.items():
        against_baseline(name, np.array(values, float))


def against_baseline(name, point):
    params = MODEL.named(point)
    paths = [MODEL.simulate(params, EVENTS, seed) for seed in range(PATHS)]
    plain = [baseline.arrays(path) for path in paths]
    rng = np.random.default_rng(0)
    for path, arrays in zip(paths, plain, strict=True):
        value, gradient = baseline.value_and_gradient(point, *arrays)
        assert np.allclose(
            [value, baseline.log_likelihood(point, *arrays)],
            MODEL.log_likelihood(params, path),
            rtol=1e-10,
        )
        assert np.allclose(gradient, MODEL.gradient(params, path), rtol=1e-6, atol=1e-6)
        assert -1e-6 < MODEL.fit(path).log_likelihood - baseline.fit(point, *arrays) < 1e-2

    def fit_afresh(path):
        path.likelihoods.clear()
        MODEL.fit(path)

    contests = {
        "simulation": (
            lambda _: MODEL.simulate(params, EVENTS, rng),
            lambda _: baseline.simulate(point, EVENTS, rng),
        ),
        "log-likelihood": (
            lambda path: MODEL.likelihood(path).value(point),
            lambda arrays: baseline.log_likelihood(point, *arrays),
        ),
        "with gradient": (
            lambda path: MODEL.likelihood(path).value_and_gradient(point),
            lambda arrays: baseline.value_and_gradient(point, *arrays),
        ),
        "`profile` fit; SciPy's default tolerance": (
            fit_afresh,
            lambda arrays: baseline.fit(point, *arrays),
        ),
        "`profile` fit; baseline run to full precision": (
            fit_afresh,
            lambda arrays: baseline.fit(point, *arrays, ftol=1e-15, gtol=1e-8),
        ),
    }
    for measure, (ours, theirs) in contests.items():
        # An optimiser evaluates one path many times over, with its data in the cache.
        calls = CALLS if measure in ("log-likelihood", "with gradient") else 1
        fast, slow = race(
            lambda f=ours, n=calls: [f(path) for path in paths for _ in range(n)],
            lambda f=theirs, n=calls: [f(arrays) for arrays in plain for _ in range(n)],
        )
        scale = 1e9 / (EVENTS * PATHS * calls)
        row(f"{measure}, {name}", fast * scale, slow * scale, slow / fast)
