"""A table with its time scales and time-of-day bins, in numbers in place of names."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from hawkes_study.checks import InputError, whole
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.structure.table import LEVEL, Sum, Table

MAX_SCALES, MAX_BINS = 8, 100
MAX_RATES, MAX_PARAMETERS = 256, 1200

Item = TypeVar("Item", bound=Hashable)


class BaseTerm(NamedTuple):
    event_type: int
    coefficient: int  # its place among the parameters
    bin: int
    per_level: bool


class SumTerm(NamedTuple):
    event_type: int
    coefficient: int
    rate: int
    sum: int  # its place among the table's sums
    scale: int


class Family(NamedTuple):
    """Parameters that come in one copy for each scale. Swapping two copies changes nothing."""

    rates: Integers  # [scale, rate]: the first one orders the scales
    coefficients: Integers  # [scale, coefficient]


class Structure:
    """A table expanded by scales and bins.

    A path is cut into intervals, and an interval's *kind* says what begins it. The kinds are, in
    order: each event type; in a model of quotes, each event type again, for an event that leaves
    the spread at its minimum; the start of a path; and the start of a bin.

    Attributes:
        copies: The parameters that stand for each of the table's, one for each scale or bin.
        effects: [sum, kind, 3]: as an interval of that kind begins, the share of the sum that is
            kept, what is added to it, and what is added for each unit of the spread's level.
    """

    def __init__(self, table: Table, scales: int, bins: int, has_quotes: bool) -> None:
        self.table, self.scales, self.bins, self.has_quotes = table, scales, bins, has_quotes
        self.event_types = tuple(table.intensities)
        self.copies = {name: self._copies(name) for name in table.parameters}
        self.parameters = tuple(name for names in self.copies.values() for name in names)
        taken = [
            *self.parameters,
            *(n for n, own in self.copies.items() if own != [n]),
            "branching_ratio",
        ]
        if twice := [name for name, count in Counter(taken).items() if count > 1]:
            raise InputError(
                f"{twice[0]} would name two things in this model: rename that parameter"
            )
        whole("the number of decay rates", scales * len(table.rates), high=MAX_RATES)
        whole("the number of parameters", len(self.parameters), high=MAX_PARAMETERS)
        position = {name: j for j, name in enumerate(self.parameters)}
        self._places = {name: [position[c] for c in copies] for name, copies in self.copies.items()}
        self.base_rates = self._places_of(table.base_rates)  # [bin, base rate]
        self.rates = self._places_of(table.rates)  # [scale, rate]
        self.rate_names = tuple(self.parameters[j] for j in sorted(self.rates.flat))
        self.effects = np.array([self._effects(one) for one in table.sums.values()])
        self.base_terms, self.sum_terms = self._terms()

        pairs = (
            (table.sums[product.regressor].rate, product.coefficient)
            for product in table.products
            if product.regressor in table.sums
        )
        self.families = [
            Family(
                self._places_of([name for name in table.rates if name in names]),
                self._places_of([name for name in table.coefficients if name in names]),
            )
            for names in connected(pairs)
        ]
        # [pair, 2]: a rate, and one that must not be faster.
        self.order = np.array(
            [f.rates[k : k + 2, 0] for f in self.families for k in range(scales - 1)], np.int64
        ).reshape(-1, 2)

    def __reduce__(self) -> tuple[object, ...]:
        return structure_of, (self.table, self.scales, self.bins, self.has_quotes)

    def fastest_first(self, point: Floats) -> Integers:
        """The permutation of the parameters that puts each family's scales in order."""
        result = np.arange(len(point))
        for family in self.families:
            rates = point[family.rates[:, 0]]
            if (rates[:-1] >= rates[1:] * (1 - 1e-9)).all():  # equal rates keep their labels
                continue
            ranking = np.argsort(-rates, kind="stable")
            for places in family:
                result[places] = places[ranking]
        return result

    def _copies(self, name: str) -> list[str]:
        count, label = (self.bins, "bin") if name in self.table.base_rates else (self.scales, "")
        return [name] if count == 1 else [f"{name}_{label}{k + 1}" for k in range(count)]

    def _places_of(self, names: Sequence[str]) -> Integers:
        """[copy, name]"""
        return np.array([self._places[name] for name in names], np.int64).T

    def _effects(self, one: Sum) -> list[tuple[float, float, float]]:
        of_events = [
            (
                name not in one.reset_by and not (at_minimum and one.reset_at_minimum_spread),
                name in one.counts,
                name in one.adds_level,
            )
            for at_minimum in range(1 + self.has_quotes)
            for name in self.event_types
        ]
        return [*of_events, (0.0, 0.0, 0.0), (1.0, 0.0, 0.0)]

    def _terms(self) -> tuple[list[BaseTerm], list[SumTerm]]:
        base_terms, sum_terms = [], []
        sums = {name: index for index, name in enumerate(self.table.sums)}
        for name, coefficient, regressor in self.table.products:
            event_type = self.event_types.index(name)
            for copy, place in enumerate(self._places[coefficient]):
                if regressor in sums:
                    rate = self._places[self.table.sums[regressor].rate][copy]
                    sum_terms.append(SumTerm(event_type, place, rate, sums[regressor], copy))
                else:
                    base_terms.append(BaseTerm(event_type, place, copy, regressor == LEVEL))
        return base_terms, sum_terms


@lru_cache(maxsize=256)
def structure_of(table: Table, scales: int, bins: int, has_quotes: bool) -> Structure:
    """Models with one table share it, and so all that is worked out from it."""
    return Structure(table, scales, bins, has_quotes)


def connected(links: Iterable[Iterable[Item]]) -> list[set[Item]]:
    """The sets that these links join, directly or through others."""
    found: list[set[Item]] = []
    for link in map(set, links):
        touched = [one for one in found if one & link]
        found = [one for one in found if not one & link] + [link.union(*touched)]
    return found
