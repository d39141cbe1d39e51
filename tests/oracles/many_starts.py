"""The best of many local searches over all parameters of a model with several scales.

A path is given as arrays by event: which sums the event keeps and adds to, and which coefficients
multiply which sums in its own intensity.
"""

import itertools

import numba
import numpy as np
from scipy.optimize import minimize

from oracles.definitions import NARROWING_READS, WIDENING_READS, bid_ask_sums


def classical(times, types, dimension):
    weights = np.zeros((dimension, dimension**2, dimension))
    for i, j in itertools.product(range(dimension), repeat=2):
        weights[i, i * dimension + j, j] = 1
    added = np.eye(dimension)[types]
    return times, types, np.ones_like(added), added, weights, added, np.full(dimension, times[-1])


def bid_ask(times, types, levels):
    """`levels` has that of the opening quote first."""
    kept, added = bid_ask_sums(types, levels)
    weights = np.zeros((4, 6, 7))
    for first, reads in [(0, WIDENING_READS), (3, NARROWING_READS)]:
        for kind, sums in reads.items():
            weights[kind, range(first, first + 3), sums] = 1
    narrows = np.isin(types, list(NARROWING_READS))
    bases = np.column_stack([~narrows, narrows * levels[:-1]])
    areas = 2 * np.array([times[-1], levels[:-1] @ np.diff(times, prepend=0)])
    return times, types, kept, added, weights, bases, areas


def best_of_many(path, scales, starts=40):
    """Screen a lattice of rates by a few steps of EM, and run L-BFGS-B from the best and others."""
    times, bases = path[0], path[5]
    low, high = np.log(1e-10 / times[-1]), np.log(4 / np.diff(times).min())
    places = np.arange(np.log(0.1 / times[-1]), high, 0.5 if scales == 2 else 1.0)
    rows = [regressors(*path[:5], np.exp(place))[0] for place in places]
    screened = []
    for chosen in itertools.combinations(range(len(places)), scales):
        matrix = np.hstack([bases / path[6], *(rows[k] for k in chosen)])
        shares = np.full(matrix.shape[1], len(times) / matrix.shape[1])
        for _ in range(15):
            shares = shares * (matrix.T @ (1 / (matrix @ shares)))
        screened.append(
            (np.log(matrix @ shares).sum(), np.r_[np.sqrt(shares), places[list(chosen)]])
        )
    screened.sort(key=lambda entry: -entry[0])
    ranks = np.unique(np.geomspace(1, len(screened), 3 * starts // 2).astype(int)) - 1

    def loss(x):
        """In the roots of the expected counts, which are about equally curved, and log rates."""
        roots, parts = x[:-scales], [regressors(*path[:5], rate) for rate in np.exp(x[-scales:])]
        matrix = np.hstack([bases / path[6], *(part[0] for part in parts)])
        intensities = np.maximum(matrix @ roots**2, 1e-300)
        by_scale = roots[bases.shape[1] :].reshape(scales, -1) ** 2
        of_rates = [
            (part[1] @ own / intensities).sum() for part, own in zip(parts, by_scale, strict=True)
        ]
        gradient = np.r_[2 * roots * (matrix.T @ (1 / intensities) - 1), of_rates]
        return roots @ roots - np.log(intensities).sum(), -gradient

    bounds = [(None, None)] * (len(screened[0][1]) - scales) + [(low, high)] * scales
    options = {"ftol": 1e-11, "maxiter": 300}
    with np.errstate(all="ignore"):
        ends = [
            minimize(loss, screened[k][1], jac=True, bounds=bounds, options=options) for k in ranks
        ]
    return -np.nanmin([end.fun for end in ends])


def regressors(times, types, kept, added, weights, rate):
    """Each coefficient's regressor over its integral, and that ratio's derivative in log rate."""
    sums, aged, areas, aged_areas = decaying_sums(times, kept, added, rate)
    rows, slopes = (np.einsum("ics,is->ic", weights[types], x) for x in (sums, -rate * aged))
    area, area_slope = (weights.sum(axis=0) @ x for x in (areas, -rate * aged_areas))
    area = np.where(area > 0, area, np.inf)
    return rows / area, (slopes - rows * area_slope / area) / area


@numba.njit
def decaying_sums(times, kept, added, rate):
    """Before each event, with each past one also weighted by its age; and their integrals."""
    sums, aged = np.zeros(kept.shape), np.zeros(kept.shape)
    areas, aged_areas = np.zeros(kept.shape[1]), np.zeros(kept.shape[1])
    for i in range(len(times) - 1):
        gap = times[i + 1] - times[i]
        left, area = np.exp(-rate * gap), -np.expm1(-rate * gap) / rate
        aged_area = (area - gap * left) / rate if rate * gap > 1e-6 else gap * gap / 2
        for s in range(kept.shape[1]):
            after, aged_after = sums[i, s] * kept[i, s] + added[i, s], aged[i, s] * kept[i, s]
            sums[i + 1, s], aged[i + 1, s] = after * left, (aged_after + gap * after) * left
            areas[s] += after * area
            aged_areas[s] += aged_after * area + after * aged_area
    return sums, aged, areas, aged_areas
