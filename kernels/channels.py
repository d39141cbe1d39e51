"""A Hawkes model as it acts on the intensities: the form that simulators and residuals read.

A channel is the excitation of one event type at one rate. A layer has a channel for each type,
all at the same rate.
"""

from typing import NamedTuple

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.jit import inlined

# An opening turns a channel into channel * KEEP + ADD + level * ADD_PER_LEVEL.
KEEP, ADD, ADD_PER_LEVEL = range(3)


class Process(NamedTuple):
    """A model at given parameters."""

    rates: Floats  # [layer]
    effects: Floats  # flat [layer, kind, effect, type]
    bases: Floats  # flat [bin, constant or per level, type]
    kinds: int
    types: int
    bins: int
    bin_length: float  # infinite if there is one bin


@inlined
def after_opening(
    process: Process, types: int, layer: int, kind: int, level: float, type_: int, channel: float
) -> float:
    """`types` is their number. As a constant, it spares the multiplications of an index."""
    effects, at = process.effects, ((layer * process.kinds + kind) * 3 * types + type_)
    added = effects[np.uint64(at + ADD * types)]
    added += level * effects[np.uint64(at + ADD_PER_LEVEL * types)]
    return float(channel * effects[np.uint64(at + KEEP * types)] + added)


@inlined
def base_rate(process: Process, types: int, bin_: int, level: float, type_: int) -> float:
    at = 2 * bin_ * types + type_
    return float(process.bases[np.uint64(at)] + level * process.bases[np.uint64(at + types)])
