"""Typed events in a window of time."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hawkes_study.checks import InputError, number, positive
from hawkes_study.kernels.arrays import Flags, Floats, Integers

MAX_TYPES = 32
IMPLAUSIBLE = 1e-4  # a chance this small rules an explanation out


class EventPath:
    """Events at sorted `times`, with `types` that count from 0, in the window `start` to `end`.

    The window runs by default from 0 to the last event. Where k events share a stamp t they keep
    their order and move to t + j * resolution / k, for j = 0 .. k - 1. The resolution is by default
    the smallest step between stamps.
    """

    elapsed: Floats  # since `start`, subtracted before rounding so that integer stamps stay exact
    types: Integers
    start: float
    duration: float
    # False for an event that excites later ones but adds no log-intensity term and no residual,
    # as the second half of a move of both sides does. None if there is no such event.
    scored: Flags | None = None

    def __init__(
        self,
        times: ArrayLike,
        types: ArrayLike,
        start: float | None = None,
        end: float | None = None,
        resolution: float | None = None,
    ) -> None:
        stamps = checked_times(times)
        kinds = checked_types(types, len(stamps))
        first, last = stamps[0].item(), stamps[-1].item()
        if start is None and starts_far_from_zero(stamps):
            raise InputError(
                f"the events run from {first} to {last}, far from 0: give the window's `start`"
            )
        start, end = 0 if start is None else start, last if end is None else end
        number("start", start)
        number("end", end)
        if start > first:
            raise InputError(f"the window starts at {start}, after the first event at {first}")
        if end < last:
            raise InputError(f"the window ends at {end}, before the last event at {last}")
        if end == start:
            raise InputError(f"the window starts and ends at {start}; it must have a length")
        elapsed = spread_ties((stamps - start).astype(float), float(end - start), resolution)
        self._hold(elapsed, kinds, start, max(float(end - start), elapsed[-1]))

    @classmethod
    def unchecked(cls, elapsed: Floats, types: Integers, end: float) -> Self:
        """A path from a simulator. If `end` is infinite, it ends at its last event."""
        path = cls.__new__(cls)
        path._hold(elapsed, types, 0.0, end if end < np.inf else elapsed[-1])
        return path

    def _hold(self, elapsed: Floats, types: Integers, start: float, duration: float) -> None:
        self.elapsed, self.types = frozen(elapsed), frozen(types)
        self.start, self.duration = start, float(duration)
        self.likelihoods: dict[object, Any] = {}  # what models have worked out about this path

    @property
    def times(self) -> Floats:
        return self.start + self.elapsed

    @property
    def end(self) -> float:
        return self.start + self.duration

    def __len__(self) -> int:
        return len(self.types)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} events from {self.start:g} to {self.end:g}>"


def starts_far_from_zero(stamps: NDArray[Any]) -> bool:
    """Whether the wait for the first event is too long to be one more gap between events.

    The longest of k exponential gaps is exceeded r times over with chance k! r! / (k + r)!.
    Events come in clusters, so k counts only how often the longest gap fits into the path.
    """
    gaps = np.diff(stamps)
    if not gaps.any():
        return False
    ratio, k = max(float(stamps[0] / gaps.max()), 0.0), float(gaps.sum() / gaps.max())
    log_chance = math.lgamma(k + 1) + math.lgamma(ratio + 1) - math.lgamma(k + ratio + 1)
    return log_chance < math.log(IMPLAUSIBLE)


def checked_times(times: ArrayLike) -> NDArray[Any]:
    stamps = column("times", times)
    stamps = stamps.astype(float if stamps.dtype.kind == "f" else np.int64, copy=False)
    if not len(stamps):
        raise InputError("a path needs at least one event, and times is empty")
    if (backwards := stamps[1:] < stamps[:-1]).any():
        i = int(backwards.argmax()) + 1
        raise InputError(
            f"times must be sorted, but times[{i}] = {stamps[i]} follows {stamps[i - 1]}"
        )
    return stamps


def checked_types(types: ArrayLike, events: int) -> Integers:
    kinds = column("types", types)
    if len(kinds) != events:
        raise InputError(f"there are {events} times but {len(kinds)} types")
    codes = kinds.astype(np.uint8)
    if (bad := (codes != kinds) | (codes >= MAX_TYPES)).any():
        i = int(bad.argmax())
        raise InputError(f"types[{i}] = {kinds[i]} is not a whole number from 0 to {MAX_TYPES - 1}")
    return codes


def column(name: str, values: ArrayLike) -> NDArray[Any]:
    """`values` as a one-dimensional array of finite numbers."""
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise InputError(
            f"{name} must be one sequence of numbers, not {array.dtype} of shape {array.shape}"
        )
    if array.dtype.kind == "f" and not (finite := np.isfinite(array)).all():
        i = int(finite.argmin())
        raise InputError(f"{name} must be finite, but {name}[{i}] = {array[i]}")
    return array


def spread_ties(elapsed: Floats, duration: float, resolution: float | None) -> Floats:
    steps = np.diff(elapsed)
    if steps.all():
        return elapsed
    finest = steps[steps > 0].min(initial=duration)
    resolution = finest if resolution is None else positive("resolution", resolution)
    (firsts,) = np.append(True, steps > 0).nonzero()
    sizes = np.diff(firsts, append=len(elapsed))
    room = np.minimum(resolution, np.diff(elapsed[firsts], append=np.inf))
    ranks = np.arange(len(elapsed)) - np.repeat(firsts, sizes)
    return np.asarray(elapsed + ranks * np.repeat(room / sizes, sizes))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
