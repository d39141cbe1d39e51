"""The maximum over several decay rates, which no bound guarantees.

The search begins at the global maximum with one rate for all, and adds one scale at a time. So it
never ends below the model with one rate, or below one with fewer scales.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from hawkes_study import kernels
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.estimators.search.constraints import constraints_of, unconstrained
from hawkes_study.estimators.search.grid import MARGIN, GridSearch
from hawkes_study.estimators.search.support import flag_unsupported
from hawkes_study.estimators.search.terrain import Effort, Peak, Terrain
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.structure.rules import Part

STARTS = 3  # the most peaks to which the next scale is added
MERGED = 1.02  # a ratio of two rates


def maximum_of_several_rates(
    part: Part, design: kernels.design.Design, restriction: Restriction | None, effort: Effort
) -> Peak:
    constraints = restriction and constraints_of(part, restriction)
    if constraints and not len(constraints.freedom.free):
        return Terrain(part.rules, design, constraints, effort).at_fixed_rates()
    free = _free_maximum(part, design, effort)
    if not (restriction and constraints):
        return free
    terrain = Terrain(part.rules, design, constraints, effort)
    return _restricted_maximum(part, terrain, restriction, free)


def _free_maximum(part: Part, design: kernels.design.Design, effort: Effort) -> Peak:
    size, rates = len(part.structure.parameters), part.rates
    one_rate = unconstrained(size, (rates[0, 0],))
    peaks = Terrain(part.rules_with_one_rate, design, one_rate, effort).peaks_of_one_rate()
    for peak in peaks:
        peak.point[rates] = peak.point[rates[0, 0]]
    values = []  # of the maximum with one scale, with two, and so on
    for scale, rules in enumerate(part.rules_by_scales):
        if scale or rates.shape[1] > 1:
            constraints = unconstrained(size, tuple(rates[: scale + 1].flat))
            search = GridSearch(Terrain(rules, design, constraints, effort), part)
            _search_from(search, peaks, scale)
            peaks = search.peaks
        values.append(peaks[0].value)
    peak = search.refined_best_peak()
    flag_unsupported(part, search.terrain, peak, values)
    return _in_order(part, peak.with_rival(peaks[1:], rates))


def _search_from(search: GridSearch, peaks: Sequence[Peak], scale: int) -> None:
    """From the best peaks that lack this scale, or for the first scale from those of one rate."""
    for peak in peaks[:STARTS]:
        if peak.value > peaks[0].value - MARGIN:
            if scale:
                search.scan_rates(peak, search.part.rates[scale])
            else:
                search.climb_from(peak.point, peak.shares)
    if not search.peaks or search.peaks[0].value < peaks[0].value:  # the scale adds nothing
        search.peaks.insert(0, peaks[0])
    search.scan_each_rate()


def _restricted_maximum(part: Part, terrain: Terrain, restriction: Restriction, free: Peak) -> Peak:
    search = GridSearch(terrain, part)
    logs = np.log(np.maximum(free.point, np.finfo(float).tiny))
    rearranged = np.array([logs, *_rearranged(logs, part.rates, restriction)])
    starts = search.allowed_points(free.point, rearranged[:, search.free])
    for start in starts if len(starts) else [free.point]:
        search.climb_from(start, free.shares)
    # The restricted maximum may lie far from the free one, where no single rate's move leads.
    for together in dict.fromkeys(
        tuple(np.intersect1d(r, search.free)) for r in [part.rates, *part.rates]
    ):
        if len(together) > 1:
            search.scan_rates(search.peaks[0], np.array(together), from_every_top=True)
    search.scan_each_rate()
    peak = search.refined_best_peak()
    flag_unsupported(part, terrain, peak, [peak.value])
    # A climb stalls where two scales would have to change places, so from there they go together.
    for faster, slower in terrain.constraints.freedom.order:
        if {faster, slower} <= {*search.free} and peak.point[faster] < MERGED * peak.point[slower]:
            restriction = restriction.tying(faster, slower)
            merged = Terrain(
                terrain.rules, terrain.design, constraints_of(part, restriction), terrain.effort
            )
            other = merged.climb(peak.point, peak.shares, merged.widest_limits())
            peak = other if other.value > peak.value else peak
            peak.unidentified[[faster, slower]] = True
    return peak


def _rearranged(logs: Floats, rates: Integers, restriction: Restriction) -> Iterator[Floats]:
    """The free maximum's log rates in other arrangements, which may suit the restriction better."""
    levelled = logs.copy()
    levelled[rates] = np.median(logs[rates], axis=1, keepdims=True)
    yield levelled
    # A scale may have several rates. A restricted one can then trade places with its counterpart
    # in another scale, while the others stay.
    for counterparts in rates.T if rates.shape[1] > 1 else ():
        for pair in map(list, combinations(counterparts, 2)):
            if restriction.rows[:, pair].any():
                traded = logs.copy()
                traded[pair] = logs[pair[::-1]]
                yield traded


def _in_order(part: Part, peak: Peak) -> Peak:
    """With the fastest scale first. One with no excitation goes last: its rate is arbitrary."""
    point = peak.point.copy()
    for rates, coefficients in part.families:
        is_idle = ~point[coefficients].any(axis=1)
        slowest = point[rates[~is_idle] if not is_idle.all() else rates].min()
        point[rates[is_idle]] = slowest / 10.0 ** np.arange(1, is_idle.sum() + 1)[:, None]
    order = part.structure.fastest_first(point)
    return peak._replace(
        point=point[order],
        shares=peak.shares[order],
        information=peak.information[np.ix_(order, order)],
        on_boundary=peak.on_boundary[order],
        unidentified=peak.unidentified[order],
    )
