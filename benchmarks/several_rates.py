"""Models with several decay rates, beside their peers and beside the model with one."""

import hawkes_engine
import numpy as np
from intensify.core.kernels.sum_exponential import SumExponentialKernel
from intensify.core.processes.hawkes import UnivariateHawkes

import hawkes_study as hs
from benchmarks.timing import heading, race, row

EVENTS, SEEDS = 10_000, range(5)
SET1 = {"mu": 0.08, "eta": 0.1, "alpha_s1": 4, "alpha_s2": 26, "alpha_m": 5}
SET1 |= {"alpha_w1": 11, "alpha_w2": 7, "beta": 50, "xi": 2.7}
RATIOS = {
    "alpha_s1": 0.1,
    "alpha_s2": 0.05,
    "alpha_m": 0.1,
    "alpha_w1": 0.15,
    "alpha_w2": 0.1,
    "xi": 0.02,
}
RATES = np.array([4000.0, 150.0, 1.0])
THREE_SCALES = {"mu": 0.06, "eta": 0.05, "beta": RATES} | {k: v * RATES for k, v in RATIOS.items()}


def main():
    columns = "ours", "peer", "ratio", "our least lead in log-likelihood"
    heading(f"Several decay rates, {EVENTS:,} events, mean of {len(SEEDS)} paths", "ms", *columns)
    for types in (2, 4):
        compare(f"a rate for each pair, {types} types: hawkes-engine", pair_fits, types)
    compare("one type, three scales: intensify from the truth", three_scale_fits)
    bid_ask()


def fresh_fit(model, path):
    path.likelihoods.clear()
    return model.fit(path).log_likelihood


def compare(title, contenders, *arguments):
    times, leads = [], []
    for seed in SEEDS:
        ours, peer = contenders(*arguments, seed)
        times.append(race(ours, peer, budget=0.2))
        leads.append(ours() - peer())
    fast, slow = np.mean(times, axis=0) * 1e3
    row(title, fast, slow, slow / fast, f"{min(leads):.0e}")


def pair_fits(types, seed):
    model, rng = hs.ClassicalHawkes(types, decay="pair"), np.random.default_rng(seed)
    beta = np.exp(rng.uniform(0, 3, (types, types)))
    ratios = 0.6 * rng.dirichlet(np.full(types, 5), types)
    path = model.simulate({"mu": 0.2, "alpha": ratios * beta, "beta": beta}, EVENTS, seed)
    times, kinds = path.times, path.types.astype(np.int32)
    return (
        lambda: fresh_fit(model, path),
        lambda: hawkes_engine.fit(times, kinds, M=types, T=path.end, seed=1).loglik,
    )


def three_scale_fits(seed):
    model, ratios, rates = hs.ClassicalHawkes(scales=3), [0.2, 0.3, 0.2], [2000.0, 50.0, 1.5]
    params = {"mu": 0.1, "alpha": np.multiply(ratios, rates), "beta": rates}
    path = model.simulate(params, EVENTS, seed)

    def peer():
        process = UnivariateHawkes(0.1, SumExponentialKernel(ratios, rates))
        return process.fit(path.times, T=path.end).log_likelihood

    return lambda: fresh_fit(model, path), peer


def bid_ask():
    heading("The bid-ask model with three scales", "ms", "three scales", "one scale", "ratio")
    one, three = hs.BidAskHawkes(), hs.BidAskHawkes(scales=3)
    pairs = [(three, three.named(three.point(THREE_SCALES))), (one, SET1)]
    fits, simulations = [], []
    for seed in SEEDS:
        draws = [lambda m=m, p=p, seed=seed: m.simulate(p, EVENTS, seed) for m, p in pairs]
        simulations.append(race(*draws, budget=0.1))
        paths = [(model, draw()) for (model, _), draw in zip(pairs, draws, strict=True)]
        fits.append(race(*(lambda pair=pair: fresh_fit(*pair) for pair in paths), budget=0.2))
    for title, times in [("fit", fits), ("simulation", simulations)]:
        slow, fast = np.mean(times, axis=0) * 1e3
        row(title, slow, fast, slow / fast)


if __name__ == "__main__":
    main()
