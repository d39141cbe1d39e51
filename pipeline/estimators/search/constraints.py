"""A restriction as the search takes it: equalities for the coefficients, and the free rates."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.estimators.equalities import involves, solve_equalities
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.structure.rules import Part, Ties


class Constraints(NamedTuple):
    equalities: kernels.ties.Equalities
    freedom: kernels.profile.Freedom
    ranges: Floats  # [lowest or highest, free rate]
    # The equalities hold coefficients of sums to at most this constant plus so many base rates.
    forced_constant: float
    forced_per_base_rate: float

    def with_rates(self, point: Floats, free: Floats) -> Floats:
        """[row, parameter]: the point with each row of free rates, and those that follow them."""
        points = point[None].repeat(len(free), axis=0)
        points[:, self.freedom.rates] = self.freedom.offset + free @ self.freedom.basis.T
        return points


def ties_in(restriction: Restriction) -> Ties:
    involved = (tuple(row[:-1].nonzero()[0].tolist()) for row in restriction.rows)
    return tuple(tie for tie in involved if len(tie) > 1)


def is_restricted(part: Part, restriction: Restriction) -> bool:
    return bool(restriction.rows[:, part.parameters].any())


@lru_cache(maxsize=1024)
def unconstrained(size: int, rates: tuple[int, ...]) -> Constraints:
    """For a model of `size` parameters, in which these rates move freely and in any order."""
    count, places = len(rates), np.array(rates, np.int64)
    return Constraints(
        kernels.ties.Equalities(np.full(size, np.nan), np.empty((0, size + 1))),
        kernels.profile.Freedom(
            places, places, np.zeros(count), np.eye(count), np.empty((0, 2), int)
        ),
        np.array([np.zeros(count), np.full(count, np.inf)]),
        0.0,
        0.0,
    )


@lru_cache(maxsize=64)
def constraints_of(part: Part, restriction: Restriction) -> Constraints:
    rows = restriction.rows[involves(restriction.rows[:, part.parameters])]
    rates = part.rates.ravel()
    is_coefficient = np.ones(rows.shape[1], bool)
    is_coefficient[[*rates, -1]] = False
    with_coefficients, of_rates = _separated(rows, is_coefficient)
    ties = with_coefficients[(with_coefficients[:, :-1] != 0).sum(axis=1) > 1]
    fixed = np.where(restriction.is_fixed, restriction.offset, np.nan)

    free = np.array([j for j in rates if j not in of_rates], np.int64)
    offset, basis = np.zeros(len(rates)), (rates[:, None] == free).astype(float)
    for r, j in enumerate(rates.tolist()):
        if j in of_rates:
            offset[r], basis[r] = of_rates[j][-1], -of_rates[j][free]
    order = part.structure.order[np.isin(part.structure.order[:, 0], rates)]
    return Constraints(
        kernels.ties.Equalities(fixed, ties),
        kernels.profile.Freedom(rates, free, offset, basis, order),
        _ordered_ranges(restriction, order)[:, free],
        *_forcing(part, with_coefficients),
    )


def _separated(rows: Floats, is_coefficient: Flags) -> tuple[Floats, dict[int, Floats]]:
    """The equalities that each determine a coefficient, and the rest by the rate determined."""
    # The solver takes an unbounded parameter first, so the coefficients are passed off as such.
    # Failing that it takes the last, so the columns go backwards: a slow rate had better be free.
    size = rows.shape[1] - 1
    backwards = [*range(size - 1, -1, -1), size]
    limits = np.where(is_coefficient[backwards[:-1]], np.inf, 0) * np.array([[-1], [1]])
    found = solve_equalities(list(rows[:, backwards]), limits) or {}
    solved = {backwards[j]: row[backwards] for j, row in found.items()}
    with_coefficients = [row for j, row in solved.items() if is_coefficient[j]]
    of_rates = {j: row for j, row in solved.items() if not is_coefficient[j]}
    return np.array(with_coefficients).reshape(-1, rows.shape[1]), of_rates


def _ordered_ranges(restriction: Restriction, order: Integers) -> Floats:
    """A rate is no higher than a faster scale's can be, and no lower than a slower one's."""
    ranges = restriction.ranges.copy()
    for faster, slower in order:
        ranges[1, slower] = min(ranges[1, slower], ranges[1, faster])
    for faster, slower in order[::-1]:
        ranges[0, faster] = max(ranges[0, faster], ranges[0, slower])
    forms = np.column_stack([restriction.offset, restriction.basis])
    leads = forms[order[:, 0]] - forms[order[:, 1]]  # of a faster rate, in positive parameters
    if (ranges[0] > ranges[1]).any() or ((leads <= 0).all(axis=1) & leads.any(axis=1)).any():
        raise InputError(f"{restriction.text!r} puts a slower scale's rate above a faster one's")
    return ranges


def _forcing(part: Part, rows: Floats) -> tuple[float, float]:
    base_rates, targets, base_weights = part.structure.base_rates.ravel(), 0.0, 0.0
    for row in abs(rows):
        of_sums = np.delete(row[:-1], [*base_rates, *part.rates.flat])
        scaling = of_sums if of_sums.any() else row[part.rates.ravel()]
        if scaling.any():
            least = scaling[scaling > 0].min()
            targets = targets + row[-1] / least
            base_weights = base_weights + row[base_rates].sum() / least
    return float(targets), float(base_weights)
