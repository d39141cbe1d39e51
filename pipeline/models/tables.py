"""A Hawkes model's tables, and a path, in the form that the kernels read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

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
    scored = np.ones(len(path), bool) if path.scored is None else np.array(path.scored, bool)
    layout = kernels.design.arrange(rules, path.elapsed, path.duration, kinds, base, scored)
    return kernels.design.Design(rules, kinds, marks, base_integral, path.duration, *layout)


def rules_of(
    block: Sequence[int], reads: Any, keep: Floats, add: Floats, add_per_mark: Floats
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
    )
