"""Paths as the intervals that the kernels read."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.models.paths import EventPath
from hawkes_study.structure.expanded import Structure

MAX_BIN_EDGES = 1_000_000


class Events(NamedTuple):
    """What a model sees of a path. `kinds` and `levels` begin with the path's opening."""

    types: Integers
    kinds: Integers  # what opens each interval, as a row of the effects; the first is left unset
    levels: Floats


def intervals_of(
    path: EventPath, events: Events, structure: Structure, day_length: float
) -> kernels.design.Intervals:
    count, kinds = len(path), events.kinds
    no_event = len(structure.event_types)
    kinds[0] = structure.effects.shape[1] + kernels.design.OPENS_PATH
    gaps, closers = np.empty(count + 1), np.empty(count + 1, np.uint8)
    gaps[0], gaps[count] = path.elapsed[0], path.duration - path.elapsed[-1]
    np.subtract(path.elapsed[1:], path.elapsed[:-1], out=gaps[1:count])
    closers[:count], closers[count] = events.types, no_event
    if path.scored is not None:
        closers[:count][~path.scored] = no_event
    bins = np.zeros(count + 1, np.uint8)
    intervals = kernels.design.Intervals(kinds, events.levels, bins, gaps, closers)
    if structure.bins == 1:
        return intervals
    split, is_edge = split_at(
        _bin_edges(path, day_length, structure.bins), path, intervals, structure
    )
    bins = np.append(0, is_edge[:-1].cumsum()) % structure.bins
    return split._replace(bins=bins.astype(np.uint8))


def split_at(
    moments: Floats, path: EventPath, intervals: kernels.design.Intervals, structure: Structure
) -> tuple[kernels.design.Intervals, Flags]:
    """The intervals cut at these sorted times since the start, and which end at one.

    A cut comes before an event at the same time.
    """
    ends = np.minimum(intervals.gaps.cumsum(), path.duration)
    ends[intervals.closers < len(structure.event_types)] = (
        path.elapsed if path.scored is None else path.elapsed[path.scored]
    )  # exactly, so that no rounding puts a cut on the wrong side of an event
    cut = np.minimum(ends.searchsorted(moments), len(ends) - 1)
    no_effect = structure.effects.shape[1] + kernels.design.OPENS_BIN
    split = kernels.design.Intervals(
        kinds=np.insert(intervals.kinds, cut + 1, no_effect),
        levels=np.insert(intervals.levels, cut + 1, intervals.levels[cut]),
        bins=np.insert(intervals.bins, cut + 1, intervals.bins[cut]),
        gaps=np.maximum(np.diff(np.insert(ends, cut, moments), prepend=0), 0),
        closers=np.insert(intervals.closers, cut, len(structure.event_types)),
    )
    return split, np.insert(np.zeros(len(ends), bool), cut, True)


def in_a_row(pieces: Sequence[kernels.design.Intervals]) -> kernels.design.Intervals:
    if len(pieces) == 1:
        return pieces[0]
    return kernels.design.Intervals._make(map(np.concatenate, zip(*pieces, strict=True)))


def _bin_edges(path: EventPath, day_length: float, bins: int) -> Floats:
    """On the path's own clock, which stands still in its pauses."""
    stops, lengths = np.array([(0.0, 0.0), *path.pauses]).T
    paused, bin_length = lengths.cumsum(), day_length / bins
    count = math.ceil((path.duration + paused[-1]) / bin_length) - 1
    if count > MAX_BIN_EDGES:
        raise InputError(
            f"a path of {path.duration:g} crosses more than {MAX_BIN_EDGES:,} bins of "
            f"{bin_length:g}: give day_length in the unit of the times"
        )
    edges = day_length * np.arange(1, count + 1) / bins  # 3 / 10 is 0.3, and 3 * 0.1 is not
    so_far = np.column_stack([paused - lengths, paused]).ravel()  # as each pause begins and ends
    on_clock = edges - np.interp(edges, stops.repeat(2) + so_far, so_far)
    return np.maximum.accumulate(on_clock[on_clock < path.duration])
