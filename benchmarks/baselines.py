"""The baseline models through the Python API, beside statsmodels where it has the model."""

import time
import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

from benchmarks.timing import heading, race, row
from hawkes_study.components import shipped
from hawkes_study.config.plan import load_plan

SIZES = (100, 10_000, 1_000_000)
TOO_SLOW = {("ordered_probit", 1_000_000)}  # for statsmodels, in a benchmark of under a minute


def main():
    columns = ("observations", "simulation", "fit", "statsmodels", "ratio")
    heading("Baseline models, ms; fits include standard errors", "model", *columns)
    for name, truth in load_plan("baselines").config["parameter_sets"].items():
        for size in SIZES:
            with warnings.catch_warnings(action="ignore"):  # of statsmodels' optimisers
                row(name, f"{size:,}", *measure(name, truth, size))


def measure(name, truth, size):
    model, peer = shipped("model", name), None if (name, size) in TOO_SLOW else PEERS.get(name)
    data = model.simulate(truth, size, 1)
    jobs = [partial(model.simulate, truth, size, 1), partial(model.fit, data)]
    jobs += [peer(data)] if peer else []
    (_, fit, *theirs), seconds = zip(*map(once, jobs), strict=True)
    estimates, errors = model.point(fit.params), model.point(fit.std_errors)
    assert fit.converged
    assert (abs(estimates - model.point(truth)) < 5 * errors).all()
    assert not theirs or (abs(estimates - theirs[0]) < 0.05 * errors).all()
    times = [1e3 * time for time in (race(*jobs) if size < SIZES[-1] else seconds)]
    return [*times, times[2] / times[1]] if theirs else [*times, "", ""]


def once(job):
    began = time.perf_counter()
    return job(), time.perf_counter() - began


# Each peer takes the data, arranges it untimed, and returns a fit that gives our parameters.


def poisson(path):
    gaps, ones = np.diff(path.times, prepend=0), np.ones(len(path))
    return lambda: np.exp(sm.Poisson(ones, ones, exposure=gaps).fit(disp=0).params)


def negative_binomial(counts):
    def fit():
        log_mean, alpha = sm.NegativeBinomial(counts, np.ones(len(counts))).fit(disp=0).params
        return np.array([1, np.exp(-log_mean)]) / alpha

    return fit


def ordered_probit(data):
    def fit():
        model = OrderedModel(*data)
        params = model.fit(method="bfgs", disp=0).params
        return np.append(params[: data[1].shape[1]], model.transform_threshold_params(params)[1:-1])

    return fit


def logits(now):
    last = np.append(0, now[:-1])
    regressions = [(now != 0, last != 0), (now[now != 0] > 0, np.sign(last[now != 0]))]
    for side in (now > 0, now < 0):
        sizes = abs(now[side])
        stops = np.isin(np.arange(sizes.sum()), sizes.cumsum() - 1)
        regressions.append((stops, abs(last[side]).repeat(sizes)))
    arranged = [(1.0 * y, sm.add_constant(1.0 * x)) for y, x in regressions]
    return lambda: np.ravel([sm.Logit(y, x).fit(disp=0).params for y, x in arranged])


PEERS = {
    "poisson": poisson,
    "mixed_poisson": negative_binomial,
    "ordered_probit": ordered_probit,
    "decomposition": logits,
}
