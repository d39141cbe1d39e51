"""The bid-ask model in plain loops, fast enough to optimise."""

import numba
import numpy as np
from scipy.optimize import minimize

from oracles.definitions import NAMES


@numba.njit
def excite(e, kind, level, s1, s2, m, w1, w2, xi):
    """The table of Definition 1."""
    if kind == 0:
        e[0], e[1], e[2] = e[0] + s1, e[1] + w1, e[2] + w2
    elif kind == 1:
        e[0], e[1], e[2], e[3] = e[0] + m, xi * level, xi * level, e[3] + s2
    elif kind == 2:
        e[0], e[1], e[2], e[3] = e[0] + s2, xi * level, xi * level, e[3] + m
    else:
        e[1], e[2], e[3] = e[1] + w2, e[2] + w1, e[3] + s1


@numba.njit(error_model="numpy")
def _terms(point, times, types, levels, scored):
    mu, eta, s1, s2, m, w1, w2, beta, xi = point
    e, terms = np.zeros(4), np.zeros(len(types) + 1)
    for i in range(len(terms)):
        gap = times[i + 1] - times[i]
        terms[i] = -2 * (mu + eta * levels[i]) * gap + e.sum() * np.expm1(-beta * gap) / beta
        e *= np.exp(-beta * gap)
        if i < len(types):
            if scored[i]:
                terms[i] += np.log((mu if types[i] % 3 == 0 else eta * levels[i]) + e[types[i]])
            excite(e, types[i], levels[i + 1], s1, s2, m, w1, w2, xi)
    return terms


def terms_of(path):
    """As a function of the parameters: each event's term with its wait, and then the last wait."""
    levels = 200 * (path.ask_ticks - path.bid_ticks - 1) / (path.ask_ticks + path.bid_ticks)
    times = np.concatenate([[0], path.elapsed, [path.duration]])
    scored = np.ones(len(path), bool) if path.scored is None else np.array(path.scored)
    types = path.types.astype(int)
    return lambda point: _terms(np.array(point, float), times, types, levels / path.tick, scored)


def maximum(path, equalities, starts):
    """SLSQP's best log-likelihood from the starts, with `equalities(params)` all 0."""
    terms, best = terms_of(path), -np.inf
    for start in starts:
        scale = np.array([start[name] for name in NAMES])

        def misses(x, scale=scale):
            return equalities(dict(zip(NAMES, x * scale, strict=True)))

        found = minimize(
            lambda x, scale=scale: -terms(x * scale).sum() / len(path),
            np.ones(9),
            method="SLSQP",
            jac="3-point",
            bounds=[(1e-12, None)] * 9,
            constraints={"type": "eq", "fun": misses},
            options={"ftol": 1e-14, "maxiter": 500},
        )
        if np.abs(misses(found.x)).max() < 1e-8:
            best = max(best, -found.fun * len(path))
    return best


@numba.njit
def three_scales(rng, events):
    """Times, bids and asks by thinning, with the decay rates 4,000, 150 and 1."""
    rates, e = np.array([4000.0, 150.0, 1.0]), np.zeros((3, 4))
    rows, now, bid, ask, level = np.empty((events + 1, 3)), 0.0, 16000, 16002, 1e4 / 16001
    rows[0], count = (now, 1.0 * bid, 1.0 * ask), 0
    while count < events:
        base = np.array([0.06, 0.05 * level, 0.05 * level, 0.06])
        ceiling = base.sum() + e.sum()
        gap = rng.exponential(1 / ceiling)
        now += gap
        for k in range(3):
            e[k] *= np.exp(-rates[k] * gap)
        kind = np.searchsorted(np.cumsum(base + e.sum(axis=0)), rng.random() * ceiling, "right")
        if kind == 4:
            continue
        jump = rng.geometric(0.65) if kind % 3 == 0 else min(rng.geometric(0.65), ask - bid - 1)
        ask += jump * ((kind == 0) - (kind == 1))
        bid += jump * ((kind == 2) - (kind == 3))
        level = 2e4 * (ask - bid - 1) / (ask + bid)
        for k, r in enumerate(rates):
            excite(e[k], kind, level, 0.1 * r, 0.05 * r, 0.1 * r, 0.15 * r, 0.1 * r, 0.02 * r)
        count += 1
        rows[count] = (now, 1.0 * bid, 1.0 * ask)
    return rows[:, 0], rows[:, 1] / 100, rows[:, 2] / 100
