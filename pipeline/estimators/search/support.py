"""Which of several decay rates the data do not support.

One more rate nearly always finds some noise to explain. It counts as supported only if a
likelihood-ratio test would reject the model without it.
"""

from collections.abc import Sequence

import numpy as np

from hawkes_study.estimators.search.grid import PROBE_TOLERANCE
from hawkes_study.estimators.search.terrain import Peak, Terrain
from hawkes_study.structure.rules import Part

LEVEL = 0.01  # of the test


def flag_unsupported(part: Part, terrain: Terrain, peak: Peak, values: Sequence[float]) -> None:
    """Mark those rates as unidentified, and their positive coefficients, whose size follows them.

    `values` are the maxima with one scale, with two, and so on, as far as they are known.
    """
    rates = {*_of_spare_scales(part, peak, values), *_redundant_rates(part, terrain, peak)}
    terms = [term for term in part.sum_terms if peak.point[term.coefficient] > 0]
    supported = {term.coefficient for term in terms if term.rate not in rates}
    peak.unidentified[[*rates, *({term.coefficient for term in terms} - supported)]] = True


def _of_spare_scales(part: Part, peak: Peak, values: Sequence[float]) -> list[int]:
    """If fewer scales fit about as well, the rates of those that explain the fewest events."""
    each = sum(family.rates.shape[1] + family.coefficients.shape[1] for family in part.families)
    spare = max(
        count
        for count in range(len(values))
        if count == 0 or peak.value - values[-1 - count] < _critical_gain(count * each)
    )
    weakest = (
        family.rates[np.argsort(peak.shares[family.coefficients].sum(axis=1))[:spare]]
        for family in part.families
    )
    return [rate for rates in weakest for rate in rates.ravel().tolist()]


def _redundant_rates(part: Part, terrain: Terrain, peak: Peak) -> list[int]:
    """The untied rates whose excitation others can take over where they are, as after a merger."""
    freedom = terrain.constraints.freedom
    rates = freedom.free[(freedom.basis != 0).sum(axis=0) == 1]
    points = np.tile(peak.point, (len(rates), 1))
    points[np.arange(len(rates)), rates] = 1e3 * terrain.fastest_peak  # which no event can feel
    without, _ = terrain.probe(points, peak.shares, peak.value, PROBE_TOLERANCE)
    return [
        rate
        for rate, value in zip(rates.tolist(), without, strict=True)
        if peak.value - value
        < _critical_gain(1 + len({t.coefficient for t in part.sum_terms if t.rate == rate}))
    ]


def _critical_gain(parameters: int) -> float:
    from scipy.special import chdtri

    return float(chdtri(parameters, LEVEL)) / 2
