"""A Hawkes model as a process: its table, the parameters that it allows, and its paths."""

from __future__ import annotations

import inspect
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from hawkes_study import kernels
from hawkes_study.checks import InputError, number, one_of, positive, whole
from hawkes_study.estimators.fit import Fit
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models import contract
from hawkes_study.models.model import (
    MAX_EVENTS,
    Bounds,
    Data,
    Params,
    Seed,
    SimulationError,
    Simulator,
)
from hawkes_study.models.paths import EventPath, Observed, Paths, each_path
from hawkes_study.models.residuals import PointProcess
from hawkes_study.models.simulator import Draw, draw_until, expected_events
from hawkes_study.structure.expanded import MAX_BINS, MAX_SCALES, Structure, structure_of
from hawkes_study.structure.layers import layers_of
from hawkes_study.structure.offspring import offspring_of
from hawkes_study.structure.table import Table

MAX_PATHS = 10_000


class TableParameters:
    """A descriptor for `parameters`, whose names depend on options such as `scales`.

    Read from the class rather than from a model, it gives `usual`, the names at default options.
    """

    def __init__(self, usual: Sequence[str] = ()) -> None:
        self.usual = tuple(usual)

    def __get__(self, model: HawkesProcess | None, cls: type) -> Sequence[str]:
        return self.usual if model is None else model._structure.parameters


@dataclass(frozen=True, eq=False, kw_only=True)
class HawkesProcess(PointProcess):
    """The half of `HawkesModel` that needs no likelihood. That class documents the options."""

    scales: int = 1
    bins: int = 1
    day_length: float = 19_800.0
    paths: int = 1
    method: str = "exact"

    parameters = TableParameters()
    _has_quotes: ClassVar[bool] = False

    def __post_init__(self) -> None:
        whole("paths", self.paths, high=MAX_PATHS)
        positive("day_length", self.day_length)
        own = self._structure.parameters
        if tuple(self.parameters[: len(own)]) != own:
            raise InputError(f"{type(self).__name__}.parameters must begin with {', '.join(own)}")
        only_adds = not self._has_quotes and not any(s.reset_by for s in self.table.sums.values())
        one_of("simulation method", self.method, ["branching"] * only_adds + ["exact", "thinning"])

    @property
    def table(self) -> Table:
        """The `Table` that defines the model, as it is with one scale and one bin."""
        raise contract.lacks(self, "table = hs.Table(sums, intensities)")

    @property
    def event_types(self) -> Sequence[str]:
        """The names of the event types. A path's `types` are indices into them."""
        return self._structure.event_types

    @cached_property
    def coefficients_by_rate(self) -> dict[str, list[str]]:
        """For each decay rate's name, the names of the coefficients whose excitation it decays."""
        names, pairs = self.parameters, {(t.rate, t.coefficient) for t in self._structure.sum_terms}
        found: dict[str, list[str]] = {}
        for rate, coefficient in sorted(pairs):
            found.setdefault(names[rate], []).append(names[coefficient])
        return found

    @cached_property
    def _structure(self) -> Structure:
        if not isinstance(self.table, Table):
            raise InputError(f"{contract.member(self, 'table')} must be an hs.Table")
        if self.table.uses_quotes and not self._has_quotes:
            raise InputError(
                "a table with the spread or its level needs a subclass of BidAskHawkes"
            )
        scales = whole("scales", self.scales, 1, MAX_SCALES)
        bins = whole("bins", self.bins, 1, MAX_BINS)
        return structure_of(self.table, scales, bins, self._has_quotes)

    @property
    def _bin_length(self) -> float:
        return self.day_length / self.bins if self.bins > 1 else math.inf

    # Parameters

    def check(self, params: Params) -> None:
        """Raise `InputError` unless `params` can be simulated.

        No parameter may be negative. The decay rates must be positive, with the fastest scale
        first. Some constant base rate must be positive, and the branching ratio below 1.
        """
        super().check(params)
        self._check(self.point(params))

    def _check(self, point: Floats) -> float:
        """Check the table's own rules, as `check` lists them, and return the branching ratio."""
        structure, names = self._structure, self.parameters
        if point[lowest := int(point[: len(structure.parameters)].argmin())] < 0:
            number(names[lowest], point[lowest], low=0)
        self._require_decay(point)
        for faster, slower in structure.order:
            if point[faster] < point[slower] * (1 - 1e-9):  # equal rates may differ by rounding
                raise InputError(
                    f"scales run from fast to slow, so {names[faster]} = {point[faster]:g} must "
                    f"not be below {names[slower]} = {point[slower]:g}"
                )
        if (ratio := offspring_of(structure).branching_ratio(point)) >= 1:
            raise InputError(f"unstable parameters: {self._stability_rule(point, ratio)}")
        constant = {
            names[t.coefficient]: point[t.coefficient]
            for t in structure.base_terms
            if not t.per_level
        }
        if not any(constant.values()):
            raise InputError(
                f"{' or '.join(constant) or 'a base rate'} must be positive, or no event can occur"
            )
        return ratio

    def _stability_rule(self, point: Floats, ratio: float) -> str:
        """The condition that unstable parameters break, in words for an error message."""
        common: dict[tuple[int, int], float] = offspring_of(self._structure).common_sum or {}
        if len(rates := {rate for _, rate in common}) != 1 or set(common.values()) != {1}:
            return f"the branching ratio is {ratio:.6g}, and must be below 1"
        total, rate = " + ".join(self.parameters[j] for j, _ in sorted(common)), rates.pop()
        limit = f"{self.parameters[rate]} = {point[rate]:g}"
        return f"{total} = {ratio * point[rate]:g} must be below {limit}"

    def _flattened(self, params: Params) -> dict[str, object]:
        flat = dict(params)
        for name, names in self._arrays.items():
            if name in flat:
                values = np.array(flat.pop(name), dtype=object)
                if values.shape and values.squeeze().shape != names.squeeze().shape:
                    raise InputError(
                        f"{name} must be one number or have the shape {names.shape}, not "
                        f"{values.shape}"
                    )
                entries = np.broadcast_to(values.ravel(), names.size).tolist()
                flat = dict(zip(names.ravel().tolist(), entries, strict=True)) | flat
        return flat

    @cached_property
    def _arrays(self) -> dict[str, NDArray[np.str_]]:
        """The names such as `beta` that may be given an array, with the parameters they fill."""
        return {name: np.array(own) for name, own in self._structure.copies.items() if len(own) > 1}

    def _decaying(self, params: Params) -> Floats:
        """The parameters as a vector, if all rates are positive."""
        point = self.point(params)
        self._require_decay(point)
        return point

    def _require_decay(self, point: Floats) -> None:
        for j in self._structure.rates.ravel().tolist():
            positive(self.parameters[j], point[j])

    def _example(self) -> dict[str, float]:
        """A stable point. A subclass's further parameters lie inside their bounds."""
        own = self._with_rates(100.0, 0.01 / self.scales, 1.0)
        return own if self._has_shipped_likelihood else super()._example() | own

    def _with_rates(self, fastest: float, ratio: float, base_rate: float) -> dict[str, float]:
        """Parameters whose scales are each ten times slower than the last, from `fastest` down.

        Each coefficient is `ratio` times its decay rate, and each base rate is `base_rate`.
        """
        structure = self._structure
        point = np.full(len(structure.parameters), base_rate)
        for term in structure.sum_terms:
            point[term.rate] = fastest / 10**term.scale
            point[term.coefficient] = ratio * point[term.rate]
        return dict(zip(structure.parameters, point.tolist(), strict=True))

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """The (lower, upper) bounds by name. Every parameter of the table is at least 0.

        A subclass need list only the bounds that it changes.
        """
        return self._shipped_bounds

    @property
    def _shipped_bounds(self) -> Bounds:
        return dict.fromkeys(self._structure.parameters, (0, None))

    @cached_property
    def _limits(self) -> Floats:
        """A subclass's `bounds` need list only those that it changes."""
        return contract.limits_of(self, self._shipped_bounds)

    @property
    def _has_class_bounds(self) -> bool:
        return self.bounds == self._shipped_bounds

    @property
    def _positive(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._structure.rate_names

    # Stability

    def branching_ratio(self, params: Params) -> float:
        """The branching ratio at `params`. The process is stable if it is below 1.

        It is the spectral radius of the matrix whose entry [i, j] is the mean number of type i
        events that one type j event causes directly. Resets are left aside. In a model of quotes
        only the widening types count, and each brings one narrowing event. For example::

            one type:        alpha / beta
            BidAskHawkes():  (alpha_s1 + alpha_s2 + alpha_m) / beta
        """
        return offspring_of(self._structure).branching_ratio(self._decaying(params))

    def is_stable(self, params: Params) -> bool:
        """Whether the branching ratio at `params` is below 1."""
        return self.branching_ratio(params) < 1

    def event_rates(self, params: Params) -> Floats:
        """The long-run number of events per unit of time at `params`, for each event type.

        With A the matrix that `branching_ratio` describes, and mu the base rates averaged over
        the day, it is::

            inverse(I - A) @ mu

        Raises:
            InputError: If the parameters cannot be simulated, or an event resets a sum.
        """
        self.check(params)
        if any(one.reset_by for one in self.table.sums.values()):
            raise InputError("the event rates of a model with resets have no closed form")
        return np.array(offspring_of(self._structure).event_rates(self.point(params)))

    def derived(self, params: Params) -> dict[str, float]:
        """A dict with the `branching_ratio` at `params`, which tables show beside them."""
        if overrides(self, "branching_ratio"):
            return {"branching_ratio": self.branching_ratio(params)}
        # An estimator without bounds may end at a rate that `branching_ratio` refuses.
        return {
            "branching_ratio": offspring_of(self._structure).branching_ratio(self.point(params))
        }

    def _derived_jacobian(self, fit: Fit) -> Floats:
        if overrides(self, "derived", "branching_ratio", "parameters"):
            return super()._derived_jacobian(fit)
        return offspring_of(self._structure).gradient(self.point(fit.params))[None]

    # Simulation

    def simulate(
        self,
        params: Params,
        size: int | None = None,
        seed: Seed = None,
        *,
        duration: float | None = None,
    ) -> Data:
        """Draw a path, which opens at time 0 with no excitation. Give `size` or `duration`.

        Args:
            params: The true parameters by name.
            size: The number of events of all types. The path ends at the last one.
            seed: A whole number or a NumPy `Generator`, to make the path repeatable.
            duration: The length of the path's window.

        Returns:
            An `EventPath`, or a `QuotePath` from a model of quotes. With the option `paths` above
            1, it is `Paths` that holds so many, each of that size or duration.

        Raises:
            InputError: If the parameters fail `check`, or the path would be too long.
            SimulationError: If the bid reaches zero, or no event occurs in the duration.
        """
        if not isinstance(seed, np.random.Generator | None):
            seed = whole("seed", seed, low=0)
        return self._simulator(params, size, duration)(np.random.default_rng(seed))

    def simulator_like(self, params: Params, data: Observed) -> Simulator:
        """The simulator that a bootstrap uses to draw paths like the observed ones.

        If a path ends at its last event, a draw has as many events. Otherwise it has the same
        duration. Quotes also keep their tick, opening quote and distribution of jump sizes.

        Args:
            params: The parameters to simulate at.
            data: The observed path, or a list of them.

        Returns:
            A function that takes a NumPy `Generator` and returns one draw.
        """
        if isinstance(data, EventPath):
            return self._simulator_like(params, data)
        simulators = [self._simulator_like(params, path) for path in each_path(data)]
        return lambda rng: Paths(simulate(rng) for simulate in simulators)

    def _simulator_like(self, params: Params, path: EventPath) -> Simulator:
        model = self._set_up_like(path)
        has_duration = path.duration > path.elapsed[-1] and model._takes_duration
        size, duration = (None, path.duration) if has_duration else (len(path), None)
        if not overrides(self, "simulate"):
            return model._simulator_of_one(params, size, duration)
        model.check(params)
        options = {"duration": duration} if has_duration else {}
        return lambda rng: model.simulate(dict(params), size, rng, **options)

    def _set_up_like(self, path: EventPath) -> HawkesProcess:
        """This model, with the simulation settings that the path shows."""
        return self

    @property
    def _takes_duration(self) -> bool:
        if not overrides(self, "simulate"):
            return True
        options = inspect.signature(self.simulate).parameters.values()
        return any(one.name == "duration" or one.kind is one.VAR_KEYWORD for one in options)

    def _simulator(self, params: Params, size: int | None, duration: float | None) -> Simulator:
        """Check the arguments once, for any number of calls."""
        one = self._simulator_of_one(params, size, duration)
        return (
            one if self.paths == 1 else lambda rng: Paths(one(rng) for _ in range(int(self.paths)))
        )

    def _simulator_of_one(
        self, params: Params, size: int | None, duration: float | None
    ) -> Simulator:
        if overrides(self, "check") or not self._has_shipped_likelihood:
            self.check(params)
        point = self.point(params)
        events = self._checked_events(point, size, duration) / self.paths
        draw = self._draw_at(point)
        if size is not None:
            return partial(draw, int(size), math.inf)
        return partial(draw_until, draw, int(1.5 * events) + 100, float(duration or 0))

    def _checked_events(self, point: Floats, size: int | None, duration: float | None) -> float:
        """The expected number of events in all paths together, if they can be simulated."""
        ratio = self._check(point)
        events = expected_events(self._structure, point, ratio, size, duration, self._bin_length)
        if self.paths * events > MAX_EVENTS:
            raise InputError(f"{self.paths} such paths hold more than {MAX_EVENTS:,} events")
        return self.paths * events

    def _process(self, point: Floats) -> kernels.channels.Process:
        return layers_of(self._structure).process(point, self._bin_length)

    def _draw_at(self, point: Floats) -> Draw:
        return partial(self._draw, self._process(point))

    def _draw(
        self, process: kernels.channels.Process, size: int, end: float, rng: np.random.Generator
    ) -> EventPath:
        times, types = np.empty(size), np.empty(size, np.uint8)
        every_type, every_layer = tuple(range(process.types)), tuple(range(len(process.rates)))
        model = kernels.generators.address_of(rng), process, every_type, every_layer
        if self.method == "branching":
            events = kernels.branching.simulate(*model, end, times, types)
        else:
            thinning = self.method == "thinning"
            events = kernels.simulation.simulate(*model, None, thinning, end, times, types)
        return EventPath.unchecked(times[:events], types[:events], end)

    def _compile_simulator(self) -> None:
        point = np.array([*self._with_rates(100.0, 0.01, 1.0).values()])
        with suppress(SimulationError):
            self._draw_at(point)(1, math.inf, np.random.default_rng(0))
