"""`bfgs` from all the starts of a path at once, beside the same fits made one at a time."""

import numpy as np

import hawkes_study as hs
from benchmarks.timing import heading, race, row
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.starts.paper import Paper

MODEL, BETAS = hs.BidAskHawkes(), (400, 1600)
FIGURE4 = [20, 50, *range(100, 2001, 100)]
STUDIES = {  # eta, the sample sizes, and each start's beta0
    "figure4": (0.1, (5000, 10_000), FIGURE4),
    "figure4_eta0": (0.0, (5000, 10_000), FIGURE4),
    "laptop": (0.1, (5000, 10_000), [20, *range(200, 2001, 300)]),
    "initial_values": (0.1, (2000, 2000), [10.0**power for power in range(6)]),
}


def main():
    columns = ("starts a path", "together", "one at a time", "ratio")
    heading("`bfgs` with standard errors, in ms per fit", "study", *columns)
    for name, (eta, sizes, beta0s) in STUDIES.items():
        seconds = sum(measure(*problem) for problem in problems(eta, sizes, beta0s))
        together, alone = seconds * 1e3 / (len(BETAS) * len(sizes) * len(beta0s))
        row(f"`{name}`", len(beta0s), together, alone, alone / together)


def problems(eta, sizes, beta0s):
    """A likelihood and its starts for each true beta and size."""
    rng = np.random.default_rng(1)
    for beta in BETAS:
        truth = dict.fromkeys(MODEL.parameters, beta / 4)
        truth |= {"mu": 0.1, "eta": eta, "xi": beta / 10, "beta": beta}
        for size in sizes:
            path = MODEL.simulate(truth, size, rng)
            starts = [MODEL.point(Paper(beta0)(MODEL, path, None, rng)) for beta0 in beta0s]
            yield MODEL.likelihood(path), np.array(starts)


def measure(likelihood, starts):
    def together():
        return Bfgs().fit_many(likelihood, starts)

    def alone():
        return [Bfgs()(likelihood, start) for start in starts]

    assert repr(together()) == repr(alone())
    return np.array(race(together, alone, budget=0))
