"""The bid-ask model as plain scalar loops in numba: what the speed targets are measured against."""

import math

import numpy as np
from numba import njit
from scipy.optimize import minimize


def arrays(path):
    """Times, types, and the level at the opening and after each event."""
    bids, asks = path.bid_ticks, path.ask_ticks
    return path.elapsed, path.types, 100 * (asks - bids - 1) / ((asks + bids) * path.tick / 2)


@njit
def log_likelihood(point, times, types, levels):
    mu, eta, s1, s2, m, w1, w2, beta, xi = point
    value = now = e1 = e2 = e3 = e4 = 0.0
    for i in range(len(times)):
        gap, now = times[i] - now, times[i]
        decay = math.exp(-beta * gap)
        value -= 2 * (mu + eta * levels[i]) * gap + (e1 + e2 + e3 + e4) * (1 - decay) / beta
        e1, e2, e3, e4 = e1 * decay, e2 * decay, e3 * decay, e4 * decay
        reset = xi * levels[i + 1]
        if types[i] == 0:
            value += math.log(mu + e1)
            e1, e2, e3 = e1 + s1, e2 + w1, e3 + w2
        elif types[i] == 1:
            value += math.log(eta * levels[i] + e2)
            e1, e2, e3, e4 = e1 + m, reset, reset, e4 + s2
        elif types[i] == 2:
            value += math.log(eta * levels[i] + e3)
            e1, e2, e3, e4 = e1 + s2, reset, reset, e4 + m
        else:
            value += math.log(mu + e4)
            e2, e3, e4 = e2 + w2, e3 + w1, e4 + s1
    return value


# By event type: its base rate's index, then three (coefficient, decaying sum) pairs.
TERMS = np.array(
    [[0, 2, 0, 3, 2, 4, 1], [1, 5, 4, 6, 5, 8, 6], [1, 5, 5, 6, 4, 8, 6], [0, 2, 3, 3, 1, 4, 2]]
)


@njit
def value_and_gradient(point, times, types, levels):
    mu, eta, beta = point[0], point[1], point[7]
    sums, aged, areas, aged_areas = np.zeros((4, 7))
    gradient = np.zeros(9)
    value = now = level_area = 0.0
    for i in range(len(times)):
        gap, now, kind = times[i] - now, times[i], types[i]
        decay = math.exp(-beta * gap)
        level_area += levels[i] * gap
        for s in range(7):
            new, new_aged = sums[s] * decay, (aged[s] + gap * sums[s]) * decay
            areas[s] += sums[s] - new
            aged_areas[s] += aged[s] - new_aged
            sums[s], aged[s] = new, new_aged
        rate = TERMS[kind, 0]
        base = levels[i] if rate else 1.0
        intensity = point[rate] * base
        for j in (1, 3, 5):
            intensity += point[TERMS[kind, j]] * sums[TERMS[kind, j + 1]]
        value, weight = value + math.log(intensity), 1 / intensity
        gradient[rate] += base * weight
        for j in (1, 3, 5):
            gradient[TERMS[kind, j]] += sums[TERMS[kind, j + 1]] * weight
            gradient[7] -= point[TERMS[kind, j]] * aged[TERMS[kind, j + 1]] * weight
        sums[kind] += 1
        if rate:
            sums[4], sums[5], sums[6] = 0.0, 0.0, levels[i + 1]
            aged[4] = aged[5] = aged[6] = 0.0
        else:
            sums[4 + kind // 3] += 1
    value -= 2 * (mu * now + eta * level_area)
    gradient[0] -= 2 * now
    gradient[1] -= 2 * level_area
    for kind in range(4):
        for j in (1, 3, 5):
            coefficient, s = TERMS[kind, j], TERMS[kind, j + 1]
            value -= point[coefficient] * areas[s] / beta
            gradient[coefficient] -= areas[s] / beta
            gradient[7] += point[coefficient] * (aged_areas[s] + areas[s] / beta) / beta
    return value, gradient


def fit(truth, *path, **options):
    """The maximum by SciPy's L-BFGS-B, scaled by the truth and started there."""

    def objective(ratios):
        value, gradient = value_and_gradient(ratios * truth, *path)
        return -value, -gradient * truth

    settings = {"bounds": [(1e-8, None)] * len(truth), "options": options}
    return -minimize(objective, np.ones(len(truth)), jac=True, method="L-BFGS-B", **settings).fun


@njit
def simulate(point, size, rng):
    """Exact simulation: each type's base and excitation propose a time, and the first one wins."""
    mu, eta, s1, s2, m, w1, w2, beta, xi = point
    times, types, quotes = np.empty(size), np.empty(size, np.uint8), np.empty((size, 2), np.int64)
    bid, ask, now, e = 16000, 16002, 0.0, np.zeros(4)
    for i in range(size):
        narrowing = eta * 2e4 * (ask - bid - 1) / (ask + bid)
        wait, kind = math.inf, 0
        for k in range(4):
            base = mu if k in (0, 3) else narrowing
            proposal = rng.standard_exponential() / base if base > 0 else math.inf
            needed = beta * rng.standard_exponential()
            if needed < e[k]:
                proposal = min(proposal, -math.log(1 - needed / e[k]) / beta)
            if proposal < wait:
                wait, kind = proposal, k
        now, decay, jump = now + wait, math.exp(-beta * wait), rng.geometric(0.65)
        for k in range(4):
            e[k] *= decay
        if kind == 0:
            ask += jump
            e[0], e[1], e[2] = e[0] + s1, e[1] + w1, e[2] + w2
        elif kind == 3:
            bid -= jump
            e[3], e[2], e[1] = e[3] + s1, e[2] + w1, e[1] + w2
        else:
            jump = min(jump, ask - bid - 1)
            if kind == 1:
                ask, e[0], e[3] = ask - jump, e[0] + m, e[3] + s2
            else:
                bid, e[0], e[3] = bid + jump, e[0] + s2, e[3] + m
            e[1] = e[2] = xi * 2e4 * (ask - bid - 1) / (ask + bid)
        times[i], types[i], quotes[i, 0], quotes[i, 1] = now, kind, bid, ask
    return times, types, quotes
