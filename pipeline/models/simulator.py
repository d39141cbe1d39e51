"""Paths of a Hawkes model, of a given number of events or a given duration."""

import math
from collections.abc import Callable

import numpy as np

from hawkes_study.checks import InputError, positive, whole
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.clock import check_clock
from hawkes_study.models.intervals import MAX_BIN_EDGES
from hawkes_study.models.model import MAX_EVENTS, SimulationError
from hawkes_study.models.paths import EventPath
from hawkes_study.structure.expanded import Structure
from hawkes_study.structure.offspring import offspring_of

# A path that stops after so many events, or at the given time.
Draw = Callable[[int, float, np.random.Generator], EventPath]


def expected_events(
    structure: Structure,
    point: Floats,
    ratio: float,
    size: int | None,
    duration: float | None,
    bin_length: float,
) -> float:
    """In one path, given the branching `ratio`. Raises `InputError` if it cannot be simulated."""
    if (size is None) == (duration is None):
        raise InputError("give either a number of events or a duration")
    rate = sum(offspring_of(structure).event_rates(point))
    if duration is None:
        events: float = whole("sample_size", size, high=MAX_EVENTS)
    elif (events := positive("duration", duration) * rate) > MAX_EVENTS:
        raise InputError(f"a duration of {duration:g} holds more than {MAX_EVENTS:,} events")
    # Near instability, a path of n events has clusters of about sqrt(n), and so lasts longer.
    long_run_cluster = 1 / (1 - ratio)
    cluster = min(long_run_cluster, math.sqrt(events) + 1)
    lasts = duration or events / rate * long_run_cluster / cluster
    check_clock(max(point.take(structure.rates).flat), cluster, lasts, events)
    if lasts > MAX_BIN_EDGES * bin_length:
        raise InputError(
            f"a path of about {lasts:.3g} crosses more than {MAX_BIN_EDGES:,} bins of "
            f"{bin_length:g}: give day_length in the unit of the times"
        )
    return events


def draw_until(draw: Draw, capacity: int, end: float, rng: np.random.Generator) -> EventPath:
    """A path that lasts until `end`. `capacity` is a guess at the most events that it will have."""
    state = rng.bit_generator.state
    while capacity <= 4 * MAX_EVENTS:
        path = draw(capacity, end, rng)
        if not len(path):
            raise SimulationError(f"no event occurred in the duration {end:g}")
        if len(path) < capacity:
            return path
        # The same stream gives the same path, so more capacity only lets it run on.
        capacity, rng.bit_generator.state = 2 * capacity, state
    raise SimulationError(f"the path passed {MAX_EVENTS:,} events")
