"""What every exponential Hawkes model shares: its likelihood, residuals and estimators."""

from __future__ import annotations

import inspect
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError, number, positive, whole
from hawkes_study.estimators import Estimator, Own, estimate
from hawkes_study.estimators.bfgs import Bfgs
from hawkes_study.estimators.compiled import HawkesLikelihood
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.profile import Profile
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models import contract
from hawkes_study.models.clock import check_clock
from hawkes_study.models.model import (
    MAX_EVENTS,
    Bounds,
    Data,
    Params,
    Seed,
    SimulationError,
    Simulator,
)
from hawkes_study.models.paths import EventPath
from hawkes_study.models.quotes import QuotePath
from hawkes_study.models.residuals import PointProcess


class HawkesModel(PointProcess):
    """A model whose intensities are linear in all its parameters but the decay rate `beta`."""

    always_reported_axes = ("beta", "beta0")
    event_types: Sequence[str]
    blocks: Sequence[Sequence[str]]  # each block's coefficients, its base rate first

    _exact_estimator = "profile"
    _positive = ("beta",)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        lists = [vars(base)["parameters"] for base in cls.__mro__ if "parameters" in vars(base)]
        if len(lists) > 1 and tuple(lists[0][: len(lists[-1])]) != tuple(lists[-1]):
            raise InputError(f"{cls.__name__}.parameters must begin with {', '.join(lists[-1])}")

    @abstractmethod
    def event_rates(self, params: Params) -> Floats:
        """The long-run rate of each event type."""

    @abstractmethod
    def _branching_ratio(self, point: Floats) -> float: ...

    @abstractmethod
    def _branching_gradient(self, point: Floats) -> Floats: ...

    @abstractmethod
    def _can_fit(self, source: HawkesModel) -> bool: ...

    @property
    @abstractmethod
    def _simulation_settings(self) -> Sequence[str]:
        """The settings that leave the likelihood alone."""

    @abstractmethod
    def _rough_rates(self, point: Floats) -> Floats:
        """About the long-run rates, even where they have no closed form."""

    @abstractmethod
    def _design(self, path: EventPath) -> kernels.design.Design: ...

    @abstractmethod
    def _bases(self, path: EventPath) -> Floats:
        """[event + 1, type]: what multiplies each base rate before each event, and at the end."""

    @abstractmethod
    def _draw(self, point: Floats, size: int, end: float, rng: np.random.Generator) -> EventPath:
        """A path that stops after `size` events or at the time `end`."""

    def simulate(
        self,
        params: Params,
        size: int | None = None,
        seed: Seed = None,
        *,
        duration: float | None = None,
    ) -> Data:
        """A path of `size` events, or one that lasts `duration`. It opens with no excitation."""
        if not isinstance(seed, np.random.Generator | None):
            seed = whole("seed", seed, low=0)
        return self._simulator(params, size, duration)(np.random.default_rng(seed))

    def simulator_like(self, params: Params, path: EventPath) -> Simulator:
        """Paths with as many events if this one ends at its last, and otherwise as long."""
        model = self._set_up_like(path)
        has_duration = path.duration > path.elapsed[-1] and model._takes_duration
        size, duration = (None, path.duration) if has_duration else (len(path), None)
        if not overrides(self, "simulate"):
            return model._simulator(params, size, duration)
        model.check(params)
        options = {"duration": duration} if has_duration else {}
        return lambda rng: model.simulate(dict(params), size, rng, **options)

    def _set_up_like(self, path: EventPath) -> HawkesModel:
        """This model, with the simulation settings that the path shows."""
        return self

    @property
    def _takes_duration(self) -> bool:
        if not overrides(self, "simulate"):
            return True
        options = inspect.signature(self.simulate).parameters.values()
        return any(one.name == "duration" or one.kind is one.VAR_KEYWORD for one in options)

    def _simulator(
        self, params: Params, size: int | None, duration: float | None
    ) -> Callable[[np.random.Generator], EventPath]:
        """Check the arguments once, for any number of paths."""
        if overrides(self, "check") or not self._has_shipped_likelihood:
            self.check(params)
        point = self.point(params)
        events = self._checked_events(point, size, duration)
        if duration is None:
            return partial(self._draw, point, int(events), math.inf)
        return partial(self._draw_until, point, int(1.5 * events) + 100, float(duration))

    def _draw_until(
        self, point: Floats, capacity: int, end: float, rng: np.random.Generator
    ) -> EventPath:
        state = rng.bit_generator.state
        while capacity <= 4 * MAX_EVENTS:
            path = self._draw(point, capacity, end, rng)
            if not len(path):
                raise SimulationError(f"no event occurred in the duration {end:g}")
            if len(path) < capacity:
                return path
            # The same stream gives the same path, so more capacity only lets it run on.
            capacity, rng.bit_generator.state = 2 * capacity, state
        raise SimulationError(f"the path passed {MAX_EVENTS:,} events")

    def check(self, params: Params) -> None:
        super().check(params)
        self._check(self.point(params))

    def _check(self, point: Floats) -> None:
        lowest = int(point[: len(self._order)].argmin())
        number(self.parameters[lowest], point[lowest], low=0)
        positive("beta", point[self._order[-1]])
        if (ratio := self._branching_ratio(point)) >= 1:
            raise InputError(
                f"unstable parameters: {self._stability_rule(self.named(point), ratio)}"
            )

    def _stability_rule(self, params: Params, ratio: float) -> str:
        return f"the branching ratio is {ratio:.6g}, and must be below 1"

    def _checked_events(self, point: Floats, size: int | None, duration: float | None) -> float:
        """The expected number of events in a path, if it can be simulated."""
        self._check(point)
        if (size is None) == (duration is None):
            raise InputError("give either a number of events or a duration")
        rate = float(self._rough_rates(point).sum())
        if duration is None:
            events: float = whole("sample_size", size, high=MAX_EVENTS)
        elif (events := positive("duration", duration) * rate) > MAX_EVENTS:
            raise InputError(f"a duration of {duration:g} holds more than {MAX_EVENTS:,} events")
        # Near instability, a path of n events has clusters of about sqrt(n), and so lasts longer.
        long_run_cluster = 1 / (1 - self._branching_ratio(point))
        cluster = min(long_run_cluster, math.sqrt(events) + 1)
        lasts = duration or events / rate * long_run_cluster / cluster
        check_clock(float(point[self._order[-1]]), cluster, lasts, events)
        return events

    def branching_ratio(self, params: Params) -> float:
        """The process is stable where this is below 1."""
        return self._branching_ratio(self._decaying(params))

    def is_stable(self, params: Params) -> bool:
        return self.branching_ratio(params) < 1

    def derived(self, params: Params) -> dict[str, float]:
        if overrides(self, "branching_ratio"):
            return {"branching_ratio": self.branching_ratio(params)}
        # An estimator without bounds may end at a beta that `branching_ratio` refuses.
        return {"branching_ratio": self._branching_ratio(self.point(params))}

    def _derived_jacobian(self, fit: Fit) -> Floats:
        if overrides(self, "derived", "branching_ratio", "parameters"):
            return super()._derived_jacobian(fit)
        return self._branching_gradient(self.point(fit.params))[None]

    def likelihood(self, path: EventPath) -> Likelihood:
        compiled = self._compiled(path)
        if self._has_shipped_likelihood:
            return compiled

        def with_gradient(params: Params) -> tuple[float, Floats]:
            value, gradient = compiled.value_and_gradient(self.point(params))
            return value, np.append(gradient, np.zeros(len(params) - len(gradient)))

        return self.likelihood_from(lambda p: compiled.value(self.point(p)), with_gradient)

    def _compiled(self, path: EventPath) -> HawkesLikelihood:
        """The shipped model's likelihood, whatever a subclass makes of it."""
        if not isinstance(path, EventPath):
            raise InputError(f"a path must be an EventPath or QuotePath, not {type(path).__name__}")
        likelihood: HawkesLikelihood | None = path.likelihoods.get(self)
        if likelihood is None:
            names = self.parameters[: len(self._order)]
            likelihood = HawkesLikelihood(names, self._order, self._design(path))
            likelihood.positive = self._positive
            path.likelihoods[self] = likelihood
        return likelihood

    def log_likelihood(self, params: Params, path: EventPath) -> float:
        """It is -inf where an event has no positive intensity."""
        return self._compiled(path).value(self._decaying(params))

    def gradient(self, params: Params, path: EventPath) -> Floats:
        """Of the log-likelihood, in the order of `parameters`."""
        return self.likelihood(path).value_and_gradient(self._decaying(params))[1]

    def hessian(self, params: Params, path: EventPath) -> Floats:
        """Of the log-likelihood, in the order of `parameters`."""
        return self.likelihood(path).hessian(self._decaying(params))

    def guess(self, path: EventPath) -> dict[str, float]:
        """Short gaps set the time scale, and base rates explain half of the events."""
        design = self._compiled(path).design
        gaps = design.gaps[design.gaps > 0]
        beta = float(0.5 / np.quantile(gaps, 0.25)) if len(gaps) else 1 / design.duration
        result = self._example(beta / (2 * len(self.blocks[0])), beta)
        for block, count, integral in zip(
            self.blocks, design.counts, design.base_integral, strict=True
        ):
            result[block[0]] = float(max(count, 1) / (2 * (integral or design.duration)))
        return result

    def residuals(self, params: Params, path: EventPath) -> list[Floats]:
        """For each type, its intensity's integral up to each of its events from the one before.

        They are independent and unit exponential under the model. An event that is not scored has
        none, and does not end one.
        """
        residuals, types = (
            self._residuals_in_order(params, path),
            path.types % len(self.event_types),
        )
        types = types if path.scored is None else types[path.scored]
        return [residuals[types == kind] for kind in range(len(self.event_types))]

    def _pooled_residuals(self, params: Params, path: EventPath) -> Floats:
        if overrides(self, "residuals"):
            return np.concatenate(self.residuals(params, path))
        return self._residuals_in_order(params, path)

    def _residuals_in_order(self, params: Params, path: EventPath) -> Floats:
        """The residuals of all types."""
        design, point = self._compiled(path).design, self._decaying(params)[self._order]
        residuals = kernels.compensator.residuals(design, point, self._bases(path))
        return residuals if path.scored is None else residuals[path.scored]

    @property
    def _has_scores(self) -> bool:
        return super()._has_scores or not overrides(self, "log_likelihood", "parameters")

    def _scores(self, fit: Fit, path: EventPath) -> Floats:
        """Summed over each of about sqrt(n) stretches of the path, compensator included."""
        if super()._has_scores:
            return super()._scores(fit, path)
        likelihood, events = self._compiled(path), len(path)
        stretches = round(math.sqrt(events))
        scores = kernels.compensator.scores_by_stretch(
            likelihood.design,
            self.point(fit.params)[self._order],
            self._bases(path),
            np.arange(stretches + 1) * events // stretches,
        )
        return scores[:, likelihood.to_model]

    def _unidentified_at(self, fixed: Params) -> Sequence[str]:
        is_excited = any(fixed.get(name) != 0 for block in self.blocks for name in block[1:])
        return () if is_excited else ("beta",)

    def intensities(self, params: Params, path: EventPath, times: Floats) -> Floats:
        """[time, type]: the intensities just before each of these times in the path's window."""
        design, point = self._compiled(path).design, self._decaying(params)[self._order]
        types, events, times = len(self.event_types), path.times, np.asarray(times, float)
        rates = point[: -1 : len(self.blocks[0])][design.rules.block[:types]]
        after_events = kernels.regressors.excitations(design, point, types)
        past = events.searchsorted(times)
        decays = np.exp(-point[-1] * (times - np.append(path.start, events)[past]))
        excitations = np.pad(after_events, ((1, 0), (0, 0)))[past] * decays[:, None]
        return np.asarray(self._bases(path)[past] * rates + excitations)

    def _decaying(self, params: Params) -> Floats:
        positive("beta", params.get("beta", 1))
        return self.point(params)

    def _example(self, coefficient: float = 1.0, beta: float = 100.0) -> dict[str, float]:
        """By default a stable point. A subclass's further parameters lie inside their bounds."""
        shipped = dict.fromkeys(self.parameters[: len(self._order)], coefficient) | {"beta": beta}
        return shipped if self._has_shipped_likelihood else super()._example() | shipped

    def _compile_simulator(self) -> None:
        point = np.ones(len(self._order))
        point[self._order[-1]] = 100
        with suppress(SimulationError):
            self._draw(point, 1, math.inf, np.random.default_rng(0))

    def _compile_fit(self, estimator: Estimator | Own, restriction: Restriction | None) -> None:
        """Run the shipped estimator that this one stands on, or else the likelihood alone."""
        ask_rises = QuotePath.from_quotes([0.0, 1.0, 3.0], [1, 1, 1], [2, 3, 4], tick=1)
        likelihood, point = self._compiled(ask_rises), np.ones(len(self._order))
        if isinstance(estimator, Bfgs | Profile | Own) and self._has_shipped_likelihood:
            quick = Bfgs(max_iterations=1) if isinstance(estimator, Bfgs) else Profile()
            estimate(quick, likelihood, point, restriction)
        if restriction or not isinstance(estimator, Profile):
            likelihood.hessian(point)

    @property
    def _bytes_per_event(self) -> int:
        """At the peak of simulating, fitting and testing a path: measured, and rounded up."""
        return 80 + 35 * len(self.event_types)

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        return self._shipped_bounds

    @property
    def _shipped_bounds(self) -> Bounds:
        return dict.fromkeys(self.parameters[: len(self._order)], (0, None))

    @cached_property
    def _limits(self) -> Floats:
        """A subclass's `bounds` need list only those that it changes."""
        return contract.limits_of(self, self._shipped_bounds)

    @property
    def _has_class_bounds(self) -> bool:
        return self.bounds == self._shipped_bounds

    @cached_property
    def _order(self) -> Integers:
        names = [name for block in self.blocks for name in block] + ["beta"]
        return np.array([self.parameters.index(name) for name in names])
