"""A model as the likelihood's kernels read it, whole or in independent parts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from hawkes_study import kernels
from hawkes_study.kernels.arrays import Floats, carve
from hawkes_study.structure.expanded import BaseTerm, Structure, SumTerm, connected

Ties = tuple[tuple[int, ...], ...]  # the parameters in each equality of a restriction


class Part:
    """Event types whose likelihood shares no parameter, and no tie, with that of the others.

    Attributes:
        parameters: The places of its own.
        rates: [scale, rate]
    """

    def __init__(self, structure: Structure, parameters: set[int], ties: Ties) -> None:
        self.structure, self.ties, self.parameters = structure, ties, np.array(sorted(parameters))
        self.base_terms = [t for t in structure.base_terms if t.coefficient in parameters]
        self.sum_terms = [t for t in structure.sum_terms if t.coefficient in parameters]
        self.rates = structure.rates[:, np.isin(structure.rates[0], self.parameters)]
        self.families = [one for one in structure.families if one.rates[0, 0] in parameters]

    @cached_property
    def rules(self) -> kernels.design.Rules:
        return _rules(self.structure, self.base_terms, self.sum_terms, self.ties)

    @cached_property
    def rules_by_scales(self) -> list[kernels.design.Rules]:
        """Of the part with one scale, with two, and so on."""
        return [
            _rules(self.structure, self.base_terms, [t for t in self.sum_terms if t.scale <= k], ())
            for k in range(len(self.rates))
        ]

    @cached_property
    def rules_with_one_rate(self) -> kernels.design.Rules:
        """Of its first scale, with the first rate in place of all the others."""
        terms = [t._replace(rate=self.rates[0, 0]) for t in self.sum_terms if t.scale == 0]
        return _rules(self.structure, self.base_terms, terms, ())


@lru_cache(maxsize=256)
def whole_of(structure: Structure) -> Part:
    return Part(structure, set(range(len(structure.parameters))), ())


@lru_cache(maxsize=256)
def parts_of(structure: Structure, ties: Ties = ()) -> list[Part]:
    by_type = _coefficients_by_type(structure.base_terms, structure.sum_terms)
    with_rates = [(term.coefficient, term.rate) for term in structure.sum_terms]
    sets = sorted(connected([*by_type.values(), *with_rates, *ties]), key=min)
    # A search is over rates, so a type that has only base rates joins one that has more.
    excited = [one for one in sets if not one.isdisjoint(structure.rates[0].tolist())]
    excited[0] = excited[0].union(*(one for one in sets if one not in excited))
    return [Part(structure, one, ties) for one in excited]


def _coefficients_by_type(
    base_terms: Sequence[BaseTerm], sum_terms: Sequence[SumTerm]
) -> dict[int, set[int]]:
    found = defaultdict(set)
    for event_type, coefficient, *_ in (*base_terms, *sum_terms):
        found[event_type].add(coefficient)
    return found


def _rules(
    structure: Structure, base_terms: Sequence[BaseTerm], sum_terms: Sequence[SumTerm], ties: Ties
) -> kernels.design.Rules:
    by_type, types = _coefficients_by_type(base_terms, sum_terms), len(structure.event_types)
    coefficients = set().union(*by_type.values())
    tied = [both for tie in ties if (both := coefficients.intersection(tie))]
    groups = sorted(map(sorted, connected([*by_type.values(), *tied])))
    slots = {j: slot for group in groups for slot, j in enumerate(group)}
    group_of = {j: index for index, group in enumerate(groups) for j in group}
    rates, effects, lanes = _bundles(structure, sum_terms)

    # Each is a row of `kernels.design.TERM`, with the blocks that it is in.
    entries = [
        ((j, slots[j], kernels.design.BASES, 2 * bin_ + per_level), [bin_ * types + event_type])
        for event_type, j, bin_, per_level in base_terms
    ]
    for term in sorted(sum_terms, key=lambda term: lanes[term.rate, term.sum]):
        row = (term.coefficient, slots[term.coefficient], *lanes[term.rate, term.sum])
        entries.append((row, list(range(term.event_type, structure.bins * types, types))))
    by_block: list[list[tuple[int, ...]]] = [[] for _ in range(structure.bins * types)]
    for row, blocks in entries:
        for block in blocks:
            by_block[block].append(row)
    terms = np.zeros((len(by_block), max(map(len, by_block))), kernels.design.TERM)
    for block, rows in enumerate(by_block):
        terms[block, : len(rows)] = rows
    return kernels.design.Rules(
        rates=np.array(rates, np.int64),
        sizes=np.bincount([bundle for bundle, _ in lanes.values()]).astype(np.int64),
        effects=effects,
        terms=terms,
        widths=np.array([len(rows) for rows in by_block], np.int64),
        integrated=np.array([row for row, _ in entries], kernels.design.TERM),
        members=np.concatenate(groups, dtype=np.int64),
        edges=np.cumsum([0, *map(len, groups)], dtype=np.int64),
        largest_group=max(map(len, groups)),
        groups=np.array([group_of[rows[0][0]] if rows else -1 for rows in by_block], np.int64),
    )


def _bundles(
    structure: Structure, sum_terms: Sequence[SumTerm]
) -> tuple[list[int], Floats, dict[tuple[int, int], tuple[int, int]]]:
    """Each bundle's rate and effects, and the bundle and lane of each sum at each rate."""
    width, rates, lanes = kernels.lanes.WIDTH, list[int](), {}
    lane = 0
    for rate, index in sorted({(term.rate, term.sum) for term in sum_terms}):
        if lane == width or rate not in rates:
            rates, lane = [*rates, rate], 0
        lanes[rate, index], lane = (len(rates) - 1, lane), lane + 1
    (effects,) = carve([(2, len(rates), *structure.effects.shape[1:], width)])
    effects.fill(0)
    for (_, index), (bundle, lane) in lanes.items():
        effects[:, bundle, :, :, lane] = structure.effects[index]
    effects[1, :, :, 1] += kernels.design.FLOOR
    return rates, effects.reshape(2, len(rates), -1), lanes
