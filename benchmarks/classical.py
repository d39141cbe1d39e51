"""The classical model beside its Python peers, which benchmarks/peers.txt lists."""

import numpy as np
from hawkes import multivariate, univariate
from intensify.core.kernels.exponential import ExponentialKernel
from intensify.core.processes.hawkes import MultivariateHawkes, UnivariateHawkes
from intensify.core.simulation import cluster
from scipy.optimize import minimize, minimize_scalar
from tick.hawkes import HawkesExpKern, SimuHawkesExpKernels

import hawkes_study as hs
from benchmarks.timing import heading, race, row

EVENTS, MU, BETA = 10_000, 0.1, 400.0
FIRST_ROWS = {1: [240], 4: [100, 70, 40, 30], 10: [70, 50, 30, 20, 20, 10, 10, 10, 10, 10]}


def main():
    heading(
        "Classical model, 10,000 events",
        "ns per event",
        "ours",
        "peer",
        "ratio",
        "our lead in log-likelihood",
    )
    for types, first_row in FIRST_ROWS.items():
        alpha = np.array([np.roll(first_row, shift) for shift in range(types)], float)
        model, params = hs.ClassicalHawkes(types), {"mu": MU, "alpha": alpha, "beta": BETA}
        duration = EVENTS / model.event_rates(params).sum()
        simulations(model, params, duration)
        fits(model, params, model.simulate(params, duration=duration, seed=1))


def simulations(model, params, duration):
    mu, alpha = np.full(model.dimension, MU), params["alpha"]
    shapes = [[ExponentialKernel(entry / BETA, BETA) for entry in line] for line in alpha]
    peers = {
        "hawkes-rs": lambda: multivariate.simulate(
            multivariate.Parameters(mu, alpha / BETA, BETA), duration, 1
        ),
        "intensify": lambda: cluster.branching_simulation_multivariate(
            MultivariateHawkes(len(mu), mu, shapes), duration, 1
        ),
        "tick": lambda: tick_simulation(mu, alpha, duration),
    }
    if model.dimension == 1:
        single = univariate.Parameters(MU, alpha.item() / BETA, BETA)
        process = UnivariateHawkes(MU, shapes[0][0])
        peers["hawkes-rs"] = lambda: [univariate.simulate(single, duration, 1)]
        peers["intensify"] = lambda: [cluster.branching_simulation(process, duration, 1)]

    def ours():
        return [model.simulate(params, duration=duration, seed=1).types]

    for name, peer in peers.items():
        counts = [sum(map(len, simulate())) for simulate in (ours, peer)]
        assert np.allclose(counts, EVENTS, rtol=0.1), (name, counts)
        fast, slow = np.array(race(ours, peer)) * 1e9 / counts
        row(f"{model.dimension} types, simulation: {name}", fast, slow, slow / fast, "")


def tick_simulation(mu, alpha, duration):
    process = SimuHawkesExpKernels(
        alpha / BETA, BETA, baseline=mu, end_time=duration, seed=1, verbose=False
    )
    process.simulate()
    return process.timestamps


def fits(model, params, path):
    """Peers under SciPy start at the truth. Ours gets no start."""
    size, truth = model.dimension, model.point(params)
    events = [path.times[path.types == kind] for kind in range(size)]
    truth[size:-1] /= BETA  # the peers' alpha is a branching ratio

    def objective(logs):
        point = np.exp(logs)
        if size == 1:
            value, slopes = univariate.negative_log_likelihood_and_gradient(
                univariate.Parameters(*point), events[0], path.end
            )
        else:
            at = multivariate.Parameters(
                point[:size], point[size:-1].reshape(size, size), point[-1]
            )
            value, slopes = multivariate.negative_log_likelihood_and_gradient(at, events, path.end)
        return value, np.concatenate([np.ravel(slope) for slope in slopes]) * point

    def own_fit():
        fit = (
            univariate.fit(events[0], path.end) if size == 1 else multivariate.fit(events, path.end)
        )
        return -fit.negative_log_likelihood

    def ours():
        path.likelihoods.clear()
        return model.fit(path).log_likelihood

    assert np.isclose(model.log_likelihood(params, path), -objective(np.log(truth))[0], rtol=1e-11)
    peers = {
        "hawkes-rs under SciPy": lambda: (
            -minimize(objective, np.log(truth), jac=True, method="L-BFGS-B").fun
        ),
        "hawkes-rs": own_fit,
        "tick, beta by SciPy": lambda: tick_fit(model, path, events),
    }
    for name, peer in peers.items():
        lead = ours() - peer()
        assert lead > -1e-7, (name, lead)
        fast, slow = np.array(race(ours, peer)) * 1e9 / len(path)
        row(f"{size} types, fit: {name}", fast, slow, slow / fast, f"{lead:.0e}")


def tick_fit(model, path, events):
    """tick's least squares at each beta, judged by its likelihood."""

    def loss(log_beta):
        beta = float(np.exp(log_beta))
        learner = HawkesExpKern(beta, penalty="none")
        learner.fit(events)
        params = {"mu": learner.baseline, "alpha": learner.adjacency * beta, "beta": beta}
        return min(-model.log_likelihood(params, path), 1e12)

    return -minimize_scalar(loss, bounds=np.log([BETA / 4, BETA * 4]), options={"xatol": 1e-3}).fun
