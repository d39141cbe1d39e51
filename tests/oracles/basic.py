"""Slow, obvious versions of the models. They import no production code."""

import numpy as np

NAMES = ["mu", "eta", "alpha_s1", "alpha_s2", "alpha_m", "alpha_w1", "alpha_w2", "beta", "xi"]


def bid_ask_terms(p, time, bid, ask, tick=0.01, variant="relative"):
    """Each event's type and intensity, and each type's integral over each interval, in O(n^2).

    The first row opens the window. A last row that changes nothing closes it.
    """
    time, bid, ask = map(np.asarray, (time, bid, ask))
    above = np.round((ask - bid) / tick) - 1
    level = {
        "relative": 100 * above / ((ask + bid) / 2),
        "absolute": above,
        "constant": 1.0 * (above > 0),
    }[variant]
    # What each row adds to the four intensities, and the row from which that is wiped out.
    added = np.zeros((len(time), 4))
    types, own, areas = [], [], []
    wiped_before = 0
    for i in range(1, len(time)):
        alive = added[:i].copy()
        alive[:wiped_before, 1:3] = 0
        base = np.array([p["mu"], p["eta"] * level[i - 1], p["eta"] * level[i - 1], p["mu"]])
        now = np.exp(-p["beta"] * (time[i] - time[:i]))
        before = np.exp(-p["beta"] * (time[i - 1] - time[:i]))
        gap = time[i] - time[i - 1]
        areas.append(base * gap - before @ alive * np.expm1(-p["beta"] * gap) / p["beta"])
        moves = [ask[i] > ask[i - 1], ask[i] < ask[i - 1], bid[i] > bid[i - 1], bid[i] < bid[i - 1]]
        if not any(moves):
            continue
        kind = moves.index(True)
        types.append(kind)
        own.append((base + now @ alive)[kind])
        reset = p["xi"] * level[i]
        added[i] = [
            [p["alpha_s1"], p["alpha_w1"], p["alpha_w2"], 0],
            [p["alpha_m"], reset, reset, p["alpha_s2"]],
            [p["alpha_s2"], reset, reset, p["alpha_m"]],
            [0, p["alpha_w2"], p["alpha_w1"], p["alpha_s1"]],
        ][kind]
        if kind in (1, 2) and (variant != "constant" or above[i] == 0):
            wiped_before = i
    return np.array(types), np.array(own), np.array(areas)


def bid_ask_log_likelihood(*arguments, **settings):
    _, own, areas = bid_ask_terms(*arguments, **settings)
    with np.errstate(divide="ignore"):
        return np.log(own).sum() - areas.sum()


def bid_ask_residuals(*arguments, **settings):
    types, _, areas = bid_ask_terms(*arguments, **settings)
    integrals = areas.cumsum(axis=0)[: len(types)]
    return [np.diff(integrals[types == kind, kind], prepend=0) for kind in range(4)]


def central_differences(function, point, step=1e-5):
    columns = []
    for j in range(len(point)):
        shift = np.zeros(len(point))
        shift[j] = step * point[j]
        columns.append((function(point + shift) - function(point - shift)) / (2 * shift[j]))
    return np.array(columns)


def classical_log_likelihood(mu, alpha, beta, times, types, end):
    """alpha[i][j] is the effect of type j on type i. The window opens at 0."""
    mu, alpha, times, types = map(np.asarray, (mu, alpha, times, types))
    value = -mu.sum() * end
    for i, kind in enumerate(types):
        value += np.log(mu[kind] + alpha[kind, types[:i]] @ np.exp(-beta * (times[i] - times[:i])))
        value += alpha[:, kind].sum() * np.expm1(-beta * (end - times[i])) / beta
    return value
