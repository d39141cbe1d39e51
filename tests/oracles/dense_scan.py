"""The best log-likelihood on a dense grid of beta.

At a given beta the intensities are linear in the other parameters. A block of parameters is given
by its regressors at its events, as [beta, event, parameter], and their integrals over the window.
"""

import numpy as np

from oracles.definitions import NARROWING_READS, WIDENING_READS, bid_ask_sums, levels_of


def best_over_beta(blocks_at, time, step=0.1):
    """Scan every time scale of the path, and then twice more finely around the best beta."""
    gaps = np.diff(time)
    places = np.arange(np.log(1e-4 / gaps.sum()), np.log(30 / gaps[gaps > 0].min()), step)
    for width in step / np.array([1, 10, 100]):
        values = sum(block_maxima(*block) for block in blocks_at(np.exp(places)))
        best = places[values.argmax()]
        places = best + np.linspace(-width, width, 21)
    return values.max(), np.exp(best)


def classical(time, types, dimension):
    """`time` holds the window's start, each event, and the window's end."""

    def blocks_at(betas):
        added = np.eye(dimension)[types]
        sums, integrals = decaying_sums(betas, time, np.ones_like(added), added)
        rows = with_base(np.ones(len(types)), sums)
        integrals = with_base(time[-1] - time[0], integrals)
        return [(rows[:, types == kind], integrals) for kind in range(dimension)]

    return best_over_beta(blocks_at, time)


def bid_ask(time, bid, ask):
    """The first row opens the window. A last row that changes nothing closes it."""
    if (bid[-1], ask[-1]) != (bid[-2], ask[-2]):
        time, bid, ask = (np.append(column, column[-1]) for column in (time, bid, ask))
    level = levels_of(bid, ask)[:-1]
    asks, bids = np.diff(ask[:-1]), np.diff(bid[:-1])
    types = np.column_stack([asks > 0, asks < 0, bids > 0, bids < 0]).argmax(axis=1)
    kept, added = bid_ask_sums(types, level)

    def blocks_at(betas):
        sums, integrals = decaying_sums(betas, time, kept, added)
        for reads, base in [(WIDENING_READS, np.ones_like(level)), (NARROWING_READS, level)]:
            rows = [with_base(base[:-1], sums[..., j])[:, types == k] for k, j in reads.items()]
            areas = [with_base(base @ np.diff(time), integrals[:, j]) for j in reads.values()]
            yield np.concatenate(rows, axis=1), sum(areas)

    return best_over_beta(blocks_at, time)


def decaying_sums(betas, time, kept, added):
    """Their values just before each event, as [beta, event, sum], and their integrals."""
    exponents = -np.diff(time)[1:, None, None] * betas[:, None]
    decays, areas = np.exp(exponents), -np.expm1(exponents) / betas[:, None]
    before = np.zeros((len(added) + 1, len(betas), added.shape[1]))
    for i in range(len(added)):
        before[i + 1] = (before[i] * kept[i] + added[i]) * decays[i]
    after = before[:-1] * kept[:, None] + added[:, None]
    return before[:-1].swapaxes(0, 1), (after * areas).sum(axis=0)


def with_base(base, excitations):
    column = np.broadcast_to(base, excitations.shape[:-1])[..., None]
    return np.concatenate([column, excitations], axis=-1)


def block_maxima(rows, integrals, iterations=16):
    """For each beta, the maximum over positive parameters, by a primal-dual interior-point method.

    Every iterate is feasible, so the result is never above the true maximum.
    """
    betas, events, size = rows.shape
    if not events:
        return np.zeros(betas)
    rows = rows / np.where(integrals > 0, integrals, np.inf)[:, None]  # now each integral is 1
    weights, duals = np.full((betas, size, 1), events / size), np.ones((betas, size, 1))
    for _ in range(iterations):
        ratios = rows / (rows @ weights)
        barrier = np.maximum(0.1 * (weights * duals).mean(axis=1, keepdims=True), 1e-9)
        curvature = ratios.mT @ ratios + np.eye(size) * duals / weights
        slope = ratios.mT @ np.ones((events, 1)) - 1
        step = np.linalg.solve(curvature, slope + barrier / weights)
        duals = advanced(duals, (barrier - duals * step) / weights - duals)
        weights = advanced(weights, step)
    return np.log(rows @ weights).sum(axis=(1, 2)) - weights.sum(axis=(1, 2))


def advanced(values, step):
    """As much of the step as keeps every value positive."""
    return values + step / np.maximum(1, (-step / values).max(axis=1, keepdims=True) / 0.99)
