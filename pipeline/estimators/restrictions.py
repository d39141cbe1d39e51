"""Restrictions: linear equalities that leave some parameters free and determine the others."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.estimators.equalities import (
    EXAMPLE,
    ROUNDING,
    involves,
    read_equalities,
    solve_equalities,
)
from hawkes_study.estimators.fit import flagged
from hawkes_study.kernels.arrays import Flags, Floats

if TYPE_CHECKING:
    from hawkes_study.models.model import Model, Params

HOLDS = 1e-9  # how far an equality may be missed, relative to its terms


class Domain(NamedTuple):
    """A model's parameters, and their bounds."""

    parameters: tuple[str, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    positive: tuple[str, ...]  # these must stay above their lower bound, 0

    @classmethod
    def of(cls, model: Model) -> Domain:
        lower, upper = model._limits.tolist()
        return cls(tuple(model.parameters), tuple(lower), tuple(upper), model._positive)


def parse_restriction(
    hypotheses: str | Sequence[str], model: Model, truth: Params | None = None
) -> Restriction:
    """Read linear equalities among a model's parameters.

    Args:
        hypotheses: One equality, such as "2 * alpha_s1 = alpha_s2 + 1", or a list of them.
        model: The model whose parameters they name.
        truth: True parameters. The word `truth` on the right is the left side's value there.

    Raises:
        InputError: For an unknown name, a contradiction, or values outside the bounds.
    """
    texts = [hypotheses] if isinstance(hypotheses, str) else hypotheses
    if not isinstance(texts, Sequence) or not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"give an equality {EXAMPLE}, or a list of them, not {reprlib.repr(hypotheses)}"
        )
    true_point = None if truth is None else tuple(model.point(truth).tolist())
    return _parsed(tuple(texts), Domain.of(model), true_point)


@lru_cache(maxsize=1024)
def _parsed(texts: tuple[str, ...], domain: Domain, truth: tuple[float, ...] | None) -> Restriction:
    point = None if truth is None else np.array(truth)
    rows = [row for text in texts for row in read_equalities(text, domain.parameters, point)]
    return Restriction(", ".join(text.strip() for text in texts), domain, rows)


def as_restriction(restrict: Hypotheses | None, model: Model) -> Restriction | None:
    """What a user gave as a restriction, parsed; None if it restricts nothing."""
    if restrict is None:
        return None
    if not isinstance(restrict, Restriction):
        restrict = parse_restriction(restrict, model)
    elif restrict.domain != Domain.of(model):
        raise InputError(f"{restrict.text!r} was parsed for a model with other parameters")
    return restrict if restrict.count else None


class Restriction:
    """The points `offset + basis @ x` within the bounds, where x holds the free parameters.

    Attributes:
        text: The equalities as they were given.
        rows: [equality, parameter + 1]: independent weights, and what each weighted sum equals.
        count: The number of those rows.
        fixed: The names that it leaves no freedom.
        free: The positions of the parameters that determine all others.
        ranges: [lowest or highest, parameter]: the values that each parameter can still take.
        coupled: The parameters that can leave their bounds while the free ones are in range.
    """

    def __init__(self, text: str, domain: Domain, rows: Sequence[Floats]) -> None:
        self.text, self.domain = text, domain
        self.limits = np.array([domain.lower, domain.upper])
        self._solve(rows)
        # Bounds can fix more than the equalities do, as in a + b = 0.
        lowest, highest = self.ranges
        if (forced := (lowest == highest) & ~self.is_fixed).any():
            self._solve([*rows, *(self._row(int(j), lowest[j]) for j in np.flatnonzero(forced))])
        self.fixed = flagged(domain.parameters, self.is_fixed)
        for name in domain.positive:
            if self.ranges[1, domain.parameters.index(name)] <= 0:
                raise InputError(f"{text!r} is impossible, since {name} must be positive")

    def __repr__(self) -> str:
        return f"Restriction({self.text!r})"

    def holds_at(self, params: Params) -> bool:
        """Whether these parameters, by name, satisfy the equalities to rounding."""
        point = [params[name] for name in self.domain.parameters]
        terms = self.rows * np.append(point, -1)
        return bool((abs(terms.sum(axis=1)) <= HOLDS * abs(terms).sum(axis=1)).all())

    def joined(self, other: Restriction | None) -> Restriction:
        """The restriction under which both hold. Raises `InputError` if they cannot."""
        if other is None or not other.count:
            return self
        return Restriction(f"{self.text}, {other.text}", self.domain, [*other.rows, *self.rows])

    def fixing(self, j: int, value: float) -> Restriction:
        """This restriction, with parameter j held at the value as well."""
        text = ", ".join(filter(None, [self.text, f"{self.domain.parameters[j]} = {value}"]))
        return Restriction(text, self.domain, [*self.rows, self._row(j, value)])

    def tying(self, j: int, k: int) -> Restriction:
        """This restriction, with parameters j and k equal as well."""
        return Restriction(self.text, self.domain, [*self.rows, self._row(j, 0) - self._row(k, 0)])

    def expanded(self, free: Floats) -> Floats:
        """All parameters, given the free ones. One that is on a bound to rounding is put on it."""
        point: Floats = self.offset + self.basis @ free
        rounding = ROUNDING * (abs(self.offset) + abs(self.basis) @ abs(free)) * self._is_dependent
        for limit in self.limits:
            np.copyto(point, limit, where=abs(point - limit) < rounding)
        return point

    def reduced(self, start: Floats) -> Floats:
        """The free parameters of a start that has all parameters.

        If the restriction would then put another outside its bounds, they move inward until it is
        inside. A start that was itself outside the bounds stays so, as `bfgs` allows.
        """
        free = start[self.free]
        if self._is_within_bounds(start) and not self._is_within_bounds(self.expanded(free)):
            for share in (0.01, 0.1, 0.5, 0.9, 0.99, 1):
                moved: Floats = free + share * (self._interior - free)
                if self._is_within_bounds(self.expanded(moved)):
                    return moved
        return free

    def _is_within_bounds(self, point: Floats) -> bool:
        return bool(((self.limits[0] <= point) & (point <= self.limits[1])).all())

    def _row(self, j: int, value: float) -> Floats:
        row = np.zeros(len(self.domain.parameters) + 1)
        row[j], row[-1] = 1, value
        return row

    def _solve(self, rows: Sequence[Floats]) -> None:
        size, solved = len(self.domain.parameters), solve_equalities(rows, self.limits)
        if solved is None:
            raise InputError(f"the equalities {self.text!r} contradict each other")
        dependent, self.count = list(solved), len(solved)
        self.rows = np.array([*solved.values()]).reshape(-1, size + 1)
        self.free = np.array([j for j in range(size) if j not in solved], np.intp)
        self.offset, self.basis = np.zeros(size), np.eye(size)[:, self.free]
        self.offset[dependent] = self.rows[:, -1] + 0.0  # which turns -0.0 into 0.0
        self.basis[dependent] = -self.rows[:, self.free]
        self._is_dependent = np.zeros(size, bool)
        self._is_dependent[dependent] = True
        terms = (self.basis != 0).sum(axis=1)
        self.is_fixed: Flags = terms == 0
        self.coupled: Flags = (terms > 1) & np.isfinite(self.limits).any(axis=0)
        self.ranges = self._ranges_in_polytope() if (terms > 1).any() else self._ranges_in_box()

    def _ranges_in_box(self) -> Floats:
        """`ranges`, where each parameter follows at most one free one, and so just bounds it."""
        ranges, box = np.array([self.offset, self.offset]), self.limits[:, self.free]
        followers, leaders = self.basis.nonzero()
        weights, offsets = self.basis[followers, leaders], self.offset[followers]
        ends = np.sort((self.limits[:, followers] - offsets) / weights, axis=0)
        np.maximum.at(box[0], leaders, ends[0])
        np.minimum.at(box[1], leaders, ends[1])
        ranges[:, followers] = np.sort(offsets + weights * box[:, leaders], axis=0)
        is_outside = (ranges[1] < self.limits[0]) | (ranges[0] > self.limits[1])
        is_outside[self.free] = box[0] > box[1]
        if is_outside.any():
            raise self._out_of_bounds(is_outside)
        return np.asarray(ranges.clip(*self.limits) + 0.0)

    def _ranges_in_polytope(self) -> Floats:
        """`ranges` in general, by a linear program for each end."""
        from scipy.optimize import linprog

        ranges, involved = self.limits.copy(), involves(self.rows[:, :-1].T)
        for j in np.flatnonzero(involved):
            for end, sign in enumerate([1, -1]):
                found = linprog(
                    sign * self._row(int(j), 0)[:-1],
                    A_eq=self.rows[:, :-1],
                    b_eq=self.rows[:, -1],
                    bounds=self.limits.T.tolist(),
                )
                if found.status == 2:  # infeasible
                    raise self._out_of_bounds(involved)
                if found.x is not None:  # or else it is unbounded
                    ranges[end, j] = found.x[j]
        return ranges

    @cached_property
    def _interior(self) -> Floats:
        """Free parameters that keep each parameter as far from its bounds as can be, up to 1."""
        from scipy.optimize import linprog

        weights = np.vstack([-self.basis, self.basis])
        room = np.append(self.offset - self.limits[0], self.limits[1] - self.offset)
        binds = np.isfinite(room) & weights.any(axis=1)
        found = linprog(
            np.append(np.zeros(len(self.free)), -1),
            A_ub=np.column_stack([weights[binds], np.ones(binds.sum())]),
            b_ub=room[binds],
            bounds=[(None, None)] * len(self.free) + [(None, 1)],
        )
        assert found.x is not None
        return found.x[:-1]

    def _out_of_bounds(self, involved: Flags) -> InputError:
        names, lower, upper, _ = self.domain
        bounds = [f"{lower[j]:g} <= {names[j]} <= {upper[j]:g}" for j in np.flatnonzero(involved)]
        return InputError(f"{self.text!r} cannot hold within the bounds {', '.join(bounds)}")


Hypotheses = str | Sequence[str] | Restriction
