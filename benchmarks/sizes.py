"""Every Hawkes model at every size and decay rate, on parameters drawn at random."""

import numpy as np

import hawkes_study as hs
from benchmarks.timing import heading, race, row

SIZES = (100, 10_000, 1_000_000)
BETAS = (5, 500, 50_000)
PRICES = {"bid": 1000, "ask": 1000.02}  # far enough from 0 for a million events
MODELS = {
    "bid-ask": hs.BidAskHawkes(**PRICES),
    "absolute": hs.BidAskHawkes("absolute", **PRICES),
    "constant": hs.BidAskHawkes("constant", **PRICES),
    "symmetric": hs.SymmetricHawkes(),
    "classical, 4 types": hs.ClassicalHawkes(4),
}


def main():
    columns = ("events", "beta", "simulate", "likelihood", "gradient", "`profile`")
    heading("By size and decay rate, in ns per event", "model", *columns, "`bfgs`")
    for name, model in MODELS.items():
        for events in SIZES:
            for beta in BETAS if name == "bid-ask" and events > 100 else BETAS[1:2]:
                seconds = measure(model, drawn(model, beta), events)
                row(name, f"{events:,}", f"{beta:,}", *(s * 1e9 / events for s in seconds))


def drawn(model, beta):
    rng = np.random.default_rng(7)
    sums_read = model.table.intensities[model.event_types[0]].count("+")
    params = {name: beta * rng.uniform(0.3, 0.9) / sums_read for name in model.parameters}
    return (
        params | {name: rng.uniform(0.1, 0.3) for name in model.table.base_rates} | {"beta": beta}
    )


def measure(model, params, events):
    path = model.simulate(params, events, seed=1)
    likelihood, point, fit = model.likelihood(path), model.point(params), model.fit(path)
    gain = fit.log_likelihood - likelihood.value(point)
    assert 0 <= gain < 3 * len(point), gain  # twice the gain is chi-squared
    assert (
        model.fit(path, params, "bfgs").log_likelihood < fit.log_likelihood + 1e-5 or events < 1000
    )

    def fit_afresh():
        path.likelihoods.clear()
        model.fit(path)

    contenders = [
        lambda: model.simulate(params, events, seed=1),
        lambda: likelihood.value(point),
        lambda: likelihood.value_and_gradient(point),
        fit_afresh,
        lambda: model.fit(path, params, "bfgs"),
    ]
    return [race(contender, budget=0.1)[0] for contender in contenders]
