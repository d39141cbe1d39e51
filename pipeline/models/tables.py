"""A Hawkes model's tables, and a path, in the form that the kernels read."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study import kernels
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.paths import EventPath


def design_of(
    path: EventPath,
    rules: kernels.design.Rules,
    kinds: Integers,
    marks: Floats,
    base: Floats,
    base_integral: Floats,
) -> kernels.design.Design:
    scored = np.ones(len(path)) if path.scored is None else path.scored.astype(float)
    layout = kernels.design.arrange(rules, path.elapsed, path.duration, kinds, base, scored)
    return kernels.design.Design(
        rules, kinds, marks, scored, base, base_integral, path.duration, *layout
    )


def rules_of(
    block: Sequence[int], reads: ArrayLike, keep: Floats, add: Floats, add_per_mark: Floats
) -> kernels.design.Rules:
    """Rules from tables by kind, in which `block` and `reads` cover the event types only.

    Further kinds repeat the types in order.
    """
    width, repeats = kernels.lanes.WIDTH, len(keep) // len(block)
    lanes = np.asarray(reads) % width
    readers = np.zeros((max(block) + 1, lanes.shape[1], width))
    np.add.at(readers, (np.array(block)[:, None], np.arange(lanes.shape[1]), lanes), 1)
    tables = np.pad([keep, add, add_per_mark], ((0, 0), (0, 0), (0, -keep.shape[1] % width)))
    effects = tables.reshape(3, len(keep), -1, width).transpose(2, 1, 0, 3)
    return kernels.design.Rules(
        tuple(range(lanes.shape[1] + 1)),
        np.tile(block, repeats).astype(np.uint8),
        np.tile(lanes, (repeats, 1)).astype(np.uint8),
        readers,
        effects.reshape(len(effects), -1),
        channels_of(np.asarray(block), np.asarray(reads), keep, np.stack([add, add_per_mark], 1)),
    )


def channels_of(
    block: Integers, reads: Integers, keep: Floats, additions: Floats
) -> kernels.design.Channels:
    """The same rules by channel. `additions` is [kind, fixed or per mark, sum]."""
    kinds, (types, excitations) = len(keep), reads.shape
    if (keep[:, reads] != keep[:, reads[:, :1]]).any():
        raise ValueError("an event must keep the same share of all the sums that one type reads")
    is_plain = ((keep == 1) & (additions[:, 1] == 0))[:, reads].all(axis=(0, 2))
    type_of = np.argsort(~is_plain, kind="stable")  # [channel]
    own_type = np.arange(kinds) % types
    read = type_of.argsort()[own_type]

    base_rate, stride = block * (excitations + 1), 2 * types + 1
    weights = additions[:, :, reads[type_of]]
    kind, per_mark, channel, j = weights.nonzero()
    amounts = np.r_[
        kind * stride + per_mark * types + channel, np.arange(1, kinds + 1) * stride - 1
    ]
    coefficients = np.r_[base_rate[type_of[channel]] + 1 + j, base_rate[own_type]]
    return kernels.design.Channels(
        every=tuple(range(types)),
        plain=tuple(range(is_plain.sum())),
        read=read.astype(np.uint8),
        reads=np.eye(types)[read],
        keep=np.ascontiguousarray(keep[:, reads[type_of, 0]]),
        terms=np.column_stack([amounts, coefficients]),
        weights=np.r_[weights[weights != 0], np.ones(kinds)],
    )
