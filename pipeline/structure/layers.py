"""A model as it acts on the intensities, in the layers that `kernels.channels` describes."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from hawkes_study import kernels
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.structure.expanded import Structure


class Layers:
    """Sums share a channel if one type reads them, they have one rate, and they are reset alike.

    Attributes:
        rates: [layer]: its rate's place among the parameters.
        keep: [layer, kind, type]
        additions: Rows of layer, kind, 1 if per level or else 0, type and coefficient.
        bases: Rows of bin, 1 if per level or else 0, type and coefficient.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        layers: dict[tuple[int, int], int] = {}
        patterns: dict[tuple[int, int], list[bytes]] = {}  # of resets, by rate and type
        keeps, additions = [], []
        for term in sorted(structure.sum_terms, key=lambda term: term.rate):
            effects = structure.effects[term.sum]
            known = patterns.setdefault((term.rate, term.event_type), [])
            if (pattern := effects[:, 0].tobytes()) not in known:
                known.append(pattern)
            layer = layers.setdefault((term.rate, known.index(pattern)), len(layers))
            keeps.append((layer, term.event_type, effects[:, 0]))
            for kind, per_level in np.argwhere(effects[:, 1:]).tolist():
                additions.append((layer, kind, per_level, term.event_type, term.coefficient))
        self.rates = np.array([rate for rate, _ in layers], np.int64)
        self.keep = np.ones((len(layers), structure.effects.shape[1], len(structure.event_types)))
        for layer, event_type, keep in keeps:
            self.keep[layer, :, event_type] = keep
        self.additions = np.array(additions, np.int64)
        self.bases = np.array(
            [(t.bin, t.per_level, t.event_type, t.coefficient) for t in structure.base_terms],
            np.int64,
        ).reshape(-1, 4)

    def process(self, point: Floats, bin_length: float) -> kernels.channels.Process:
        """The model at these parameters."""
        (_, kinds, types), places, coefficients = self.keep.shape, *self._sparse_amounts
        amounts = np.bincount(places, point[coefficients], len(self._constants)) + self._constants
        effects, bases = amounts[: 3 * self.keep.size], amounts[3 * self.keep.size :]
        sizes = kinds, types, self.structure.bins
        return kernels.channels.Process(point[self.rates], effects, bases, *sizes, bin_length)

    @cached_property
    def channels(self) -> kernels.batch.Channels:
        """For passes at several points at once, which are quicker with the plain channels first."""
        types = self.keep.shape[2]
        is_plain = (np.delete(self.keep, kernels.design.OPENS_PATH, 1) == 1).all(axis=(0, 1))
        is_plain[self.additions[self.additions[:, 2] == 1, 3]] = False
        type_of = np.argsort(~is_plain, kind="stable")  # [channel]
        channel_of = type_of.argsort()
        places, coefficients = self._places(channel_of, first_effect=0)
        return kernels.batch.Channels(
            every=tuple(range(types)),
            plain=tuple(range(is_plain.sum())),
            rates=self.rates,
            read=np.append(channel_of, 0).astype(np.uint8),
            reads=np.eye(types + 1, types)[np.append(channel_of, types)].ravel(),
            keep=np.ascontiguousarray(self.keep[:, :, type_of]).reshape(len(self.keep), -1),
            terms=np.column_stack([places, coefficients]),
        )

    @cached_property
    def _sparse_amounts(self) -> tuple[Integers, Integers]:
        return self._places(np.arange(self.keep.shape[2]), first_effect=1)

    @cached_property
    def _constants(self) -> Floats:
        """The effects and base rates of a process whose coefficients are all 0."""
        effects = np.stack([self.keep, 0 * self.keep, 0 * self.keep], axis=2)
        return np.append(effects, np.zeros((self.structure.bins, 2, self.keep.shape[2])))

    def _places(self, channel_of: Integers, first_effect: int) -> tuple[Integers, Integers]:
        """Where each coefficient adds to a flat array of the effects and then the base rates."""
        layers, kinds, types = self.keep.shape
        layer, kind, per_level, event_type, coefficient = self.additions.T
        effects = first_effect + 2
        added = ((layer * kinds + kind) * effects + first_effect + per_level) * types
        bin_, base_per_level, base_type, base_rate = self.bases.T
        bases = (layers * kinds * effects + 2 * bin_ + base_per_level) * types + base_type
        return np.append(added + channel_of[event_type], bases), np.append(coefficient, base_rate)


layers_of = lru_cache(maxsize=256)(Layers)
