"""Typed events in a window of time."""

import copy
import math
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hawkes_study.checks import InputError, NoMaximumError, number, positive
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.structure.table import MAX_TYPES

Moment = float | datetime | np.datetime64 | str

EXACT_CLOCK = 1e-9  # seconds: times on a clock this fine count as exact
IMPLAUSIBLE = 1e-4  # a chance this small rules an explanation out


class EventPath:
    """Events of one or more types in a window of time. `len(path)` is their number.

    Args:
        times: Sorted numbers or datetimes, or a list that holds such times for each type.
            Datetimes become seconds since `start`.
        types: Each event's type, counted from 0. By default there is one type.
        start: When the window opens: by default at 0, or at the first of the datetimes.
        end: When it closes: by default at the last event.
        resolution: The step r of the clock that recorded the times. Where k events share a stamp
            t, they keep their order and move to ``t + j * r / k``, for j from 0 to k - 1. By
            default r is the smallest gap between distinct stamps, if any stamp is shared.

    Attributes:
        elapsed: Each event's time since `start`.
        types: Each event's type.
        start: When the window opens.
        duration: The length of the window.
        resolution: The clock's step, or 0 if the times are exact.
        pauses: Time that was cut out of the path, such as a trading halt. Each pause is a pair
            of the `elapsed` time at which the clock stood still, and for how long.

    Example:
        Two types, observed from time 0 to time 5::

            path = hs.EventPath([0.4, 1.1, 1.2, 3.0], types=[0, 1, 1, 0], end=5)
    """

    elapsed: Floats  # since `start`, subtracted before rounding so that integer stamps stay exact
    types: Integers
    start: float
    duration: float
    resolution: float = 0.0  # the step of the clock that recorded it; 0 if its times are exact
    # Time that was cut out of it: when its clock stood still, and for how long.
    pauses: Sequence[tuple[float, float]] = ()
    _scored: Flags | None = None

    def __init__(
        self,
        times: ArrayLike | Sequence[ArrayLike],
        types: ArrayLike | None = None,
        start: Moment | None = None,
        end: Moment | None = None,
        resolution: float | None = None,
    ) -> None:
        if types is None and isinstance(times, list | tuple) and times and np.ndim(times[0]):
            times, types = interleaved(times)
        values, start, end = as_numbers(np.asarray(times), start, end)
        stamps = checked_times(values)
        kinds = checked_types(np.zeros(len(stamps)) if types is None else types, len(stamps))
        first, last = stamps[0].item(), stamps[-1].item()
        if start is None and starts_far_from_zero(stamps):
            raise InputError(
                f"the events run from {first} to {last}, far from 0: give the window's `start`"
            )
        start, end = 0 if start is None else start, last if end is None else end
        check_window(start, end, first, last)
        elapsed, duration = (stamps - start).astype(float), float(end - start)
        if resolution is not None:
            self.resolution = positive("resolution", resolution)
        elif not (steps := np.diff(elapsed)).all():
            self.resolution = float(steps[steps > 0].min(initial=duration))
        elapsed = spread_ties(elapsed, self.resolution)
        self._hold(elapsed, kinds, start, max(duration, elapsed[-1]))

    @classmethod
    def unchecked(cls, elapsed: Floats, types: Integers, end: float) -> Self:
        """Build a path that opens at 0 from a simulator's arrays, without checking them.

        Args:
            elapsed: The sorted times of the events.
            types: Their types.
            end: When the window closes. If it is infinite, the path ends at its last event.
        """
        path = cls.__new__(cls)
        path._hold(elapsed, types, 0.0, end if end < np.inf else elapsed[-1])
        return path

    def _hold(self, elapsed: Floats, types: Integers, start: float, duration: float) -> None:
        self.elapsed, self.types = frozen(elapsed), frozen(types)
        self.start, self.duration = start, float(duration)
        self.likelihoods: dict[object, Any] = {}  # what models have worked out about this path

    def rounded(self, resolution: float) -> Self:
        """This path as a coarser clock would record it.

        Times since the start are rounded down, and ties are then treated as in real data.

        Args:
            resolution: The clock's step. A step of 0 changes nothing.
        """
        if number("resolution", resolution, low=0) == 0:
            return self
        # Without the inner rounding, 0.3 / 0.1 would fall to 2.
        stamps = np.floor(np.round(self.elapsed / resolution, 6)) * resolution
        return self._restamped(stamps, resolution)

    def _restamped(self, stamps: Floats, resolution: float) -> Self:
        elapsed = spread_ties(stamps, resolution, self.scored)
        path = copy.copy(self)
        path.resolution = resolution
        path._hold(elapsed, self.types, self.start, max(self.duration, elapsed[-1]))
        return path

    @property
    def scored(self) -> Flags | None:
        """A flag for each event that says whether it is scored, or None if all are.

        An event that is not scored excites later ones, but adds no log-intensity term to the
        likelihood and has no residual. The second half of a move of both quotes is such an event.
        """
        return self._scored

    @scored.setter
    def scored(self, flags: Flags | None) -> None:
        flags = np.ones(len(self), bool) if flags is None else np.array(flags, bool)
        if flags.shape != self.types.shape:
            raise InputError(f"scored must have a flag for each of the {len(self):,} events")
        if not flags.any():
            raise NoMaximumError("a path needs at least one scored event, and this has none")
        self._scored, self.likelihoods = None if flags.all() else frozen(flags), {}

    @property
    def times(self) -> Floats:
        """The time of each event, which is `start` plus `elapsed`."""
        return self.start + self.elapsed

    @property
    def end(self) -> float:
        """When the window closes."""
        return self.start + self.duration

    def __len__(self) -> int:
        return len(self.types)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} events from {self.start:g} to {self.end:g}>"


class Paths(tuple[EventPath, ...]):
    """A tuple of independent paths that one model is fitted to, such as the days of a week.

    Their log-likelihoods add up. A plain list will do too, but `Paths` keeps what a model has
    prepared from them, so later calls are faster.

    Example:
        One fit to two days::

            fit = model.fit(hs.Paths([monday, tuesday]))
    """

    @cached_property
    def likelihoods(self) -> dict[object, Any]:
        return {}

    def rounded(self, resolution: float) -> "Paths":
        """Each path as a clock with the step `resolution` would record it."""
        return Paths(path.rounded(resolution) for path in self)


Observed = EventPath | Sequence[EventPath]


def each_path(data: Observed) -> Sequence[EventPath]:
    paths = data if isinstance(data, list | tuple) and data else [data]
    for path in paths:
        if not isinstance(path, EventPath):
            raise InputError(f"a path must be an EventPath or QuotePath, not {type(path).__name__}")
    return cast("Sequence[EventPath]", paths)


def on_clock_of(recorded: object, simulated: object) -> object:
    """A simulated path as the clock of a recorded one would show it. Other data pass through."""
    if isinstance(simulated, Paths) and isinstance(recorded, Sequence):
        return Paths(
            cast(EventPath, on_clock_of(*pair)) for pair in zip(recorded, simulated, strict=True)
        )
    step = recorded.resolution if isinstance(recorded, EventPath) else 0
    if step > EXACT_CLOCK and isinstance(simulated, EventPath):
        return simulated.rounded(step)
    return simulated


def interleaved(times_by_type: Sequence[Any]) -> tuple[NDArray[Any], Integers]:
    """The times of all types in one sorted array, and the type of each."""
    arrays = [np.asarray(times) for times in times_by_type]
    for kind, array in enumerate(arrays):
        if array.ndim != 1 or (array[1:] < array[:-1]).any():
            raise InputError(f"the times of type {kind} must be one sorted sequence")
    times = np.concatenate([array for array in arrays if len(array)] or arrays)
    types = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
    order = times.argsort(kind="stable")
    return times[order], types[order]


def as_numbers(
    times: NDArray[Any], start: Moment | None, end: Moment | None
) -> tuple[NDArray[Any], float | None, float | None]:
    """Datetimes become seconds since `start`, or since the first of them. Numbers stay."""
    if times.ndim != 1 or not len(times) or not isinstance(times[0], datetime | np.datetime64):
        return times, cast(float | None, start), cast(float | None, end)
    import pandas as pd

    if not all(isinstance(edge, datetime | np.datetime64 | str | None) for edge in (start, end)):
        raise InputError(f"with datetimes, start and end must be too, not {start!r} and {end!r}")
    try:
        stamps, second = pd.DatetimeIndex(times), pd.Timedelta(seconds=1)
        origin = stamps[0] if start is None else pd.Timestamp(start)
        length = None if end is None else (pd.Timestamp(end) - origin) / second
        return np.asarray((stamps - origin) / second), 0.0, length
    except (TypeError, ValueError) as error:
        raise InputError(f"times, start and end must be datetimes of one kind: {error}") from None


def check_window(start: float, end: float, first: float, last: float) -> None:
    """Raise `InputError` unless the window has a length, and holds the first and last events."""
    number("start", start)
    number("end", end)
    if start > first:
        raise InputError(f"the window starts at {start}, after the first event at {first}")
    if end < last:
        raise InputError(f"the window ends at {end}, before the last event at {last}")
    if end == start:
        raise InputError(f"the window starts and ends at {start}; it must have a length")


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


def spread_ties(elapsed: Floats, resolution: float, scored: Flags | None = None) -> Floats:
    """Spread the events of each stamp evenly over the clock's step.

    An event that is not scored stays with the one before it, if they share a stamp.
    """
    if scored is not None:
        spread, apart = elapsed.copy(), scored | (np.diff(elapsed, prepend=-1) > 0)
        spread[apart] = spread_ties(elapsed[apart], resolution)
        return np.maximum.accumulate(spread)
    steps = np.diff(elapsed)
    if steps.all():
        return elapsed
    (firsts,) = np.append(True, steps > 0).nonzero()
    sizes = np.diff(firsts, append=len(elapsed))
    room = np.minimum(resolution, np.diff(elapsed[firsts], append=np.inf))
    ranks = np.arange(len(elapsed)) - np.repeat(firsts, sizes)
    return np.asarray(elapsed + ranks * np.repeat(room / sizes, sizes))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
