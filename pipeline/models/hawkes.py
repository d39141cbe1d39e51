"""What every exponential Hawkes model shares: its likelihood, residuals and estimators."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError, number, positive, whole
from hawkes_study.estimators.compiled import HawkesLikelihood
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.model import MAX_EVENTS, Model, Params, Seed, SimulationError
from hawkes_study.models.paths import EventPath
from hawkes_study.models.residuals import exponential_p_value


class HawkesModel(Model):
    """A model whose intensities are linear in all its parameters but the decay rate `beta`."""

    default_estimator = exact_estimator = "profile"
    standing_axes = ("beta", "beta0")
    quantities = ("branching_ratio",)
    event_types: Sequence[str]
    blocks: Sequence[Sequence[str]]  # each block's coefficients, its base rate first

    @abstractmethod
    def event_rates(self, params: Params) -> Floats:
        """The long-run rate of each event type."""

    @abstractmethod
    def _branching_ratio(self, point: Floats) -> float: ...

    @abstractmethod
    def _rough_rates(self, point: Floats) -> Floats:
        """About the long-run rates, even where they have no closed form."""

    @abstractmethod
    def _design(self, path: Any) -> kernels.design.Design: ...

    @abstractmethod
    def _bases(self, path: Any) -> Floats:
        """[event + 1, type]: what multiplies each base rate before each event, and at the end."""

    @abstractmethod
    def _draw(self, point: Floats, size: int, end: float, rng: np.random.Generator) -> Any:
        """A path that stops after `size` events or at the time `end`."""

    def simulate(
        self,
        params: Params,
        size: int | None = None,
        seed: Seed = None,
        *,
        duration: float | None = None,
    ) -> Any:
        """A path of `size` events, or one that lasts `duration`. It opens with no excitation."""
        point = self.point(params)
        self._check(point)
        if not isinstance(seed, np.random.Generator | None):
            seed = whole("seed", seed, low=0)
        rng = np.random.default_rng(seed)
        if (size is None) == (duration is None):
            raise InputError("give either a number of events or a duration")
        if duration is None:
            return self._draw(point, whole("sample_size", size, high=MAX_EVENTS), math.inf, rng)
        room, state = (
            int(1.5 * self._expected_events(point, duration)) + 100,
            rng.bit_generator.state,
        )
        while room <= 4 * MAX_EVENTS:
            path = self._draw(point, room, float(duration), rng)
            if not len(path):
                raise SimulationError(f"no event occurred in the duration {duration}")
            if len(path) < room:
                return path
            # The same stream gives the same path, so more room only lets it run on.
            room, rng.bit_generator.state = 2 * room, state
        raise SimulationError(f"the path passed {MAX_EVENTS:,} events")

    def check(self, params: Params) -> None:
        self._check(self.point(params))

    def check_duration(self, params: Params, duration: float) -> None:
        self._expected_events(self.point(params), duration)

    def _check(self, point: Floats) -> None:
        lowest = int(point.argmin())
        number(self.parameters[lowest], point[lowest], low=0)
        positive("beta", point[self._order[-1]])
        if (ratio := self._branching_ratio(point)) >= 1:
            raise InputError(
                f"unstable parameters: {self._stability_rule(self.named(point), ratio)}"
            )

    def _stability_rule(self, params: Params, ratio: float) -> str:
        return f"the branching ratio is {ratio:.6g}, and must be below 1"

    def _expected_events(self, point: Floats, duration: float) -> float:
        events = positive("duration", duration) * float(self._rough_rates(point).sum())
        if events > MAX_EVENTS:
            raise InputError(f"a duration of {duration:g} holds more than {MAX_EVENTS:,} events")
        return events

    def branching_ratio(self, params: Params) -> float:
        """The process is stable where this is below 1."""
        return self._branching_ratio(self._decaying(params))

    def is_stable(self, params: Params) -> bool:
        return self.branching_ratio(params) < 1

    def derived(self, params: Params) -> dict[str, float]:
        return {"branching_ratio": self._branching_ratio(self.point(params))}

    def prepare(self) -> None:
        params = dict.fromkeys(self.parameters, 1.0) | {"beta": 100.0}
        path = self.simulate(params, 1, seed=0)
        self.fit(path)
        self.fit(path, params, "bfgs")

    def likelihood(self, path: EventPath) -> HawkesLikelihood:
        if not isinstance(path, EventPath):
            raise InputError(f"a path must be an EventPath or QuotePath, not {type(path).__name__}")
        if self not in path.likelihoods:
            design = self._design(path)
            path.likelihoods[self] = HawkesLikelihood(self.parameters, self._order, design)
        likelihood: HawkesLikelihood = path.likelihoods[self]
        return likelihood

    def log_likelihood(self, params: Params, path: EventPath) -> float:
        """It is -inf where an event has no positive intensity."""
        return self.likelihood(path).value(self._decaying(params))

    def gradient(self, params: Params, path: EventPath) -> Floats:
        """Of the log-likelihood, in the order of `parameters`."""
        return self.likelihood(path).value_and_gradient(self._decaying(params))[1]

    def hessian(self, params: Params, path: EventPath) -> Floats:
        """Of the log-likelihood, in the order of `parameters`."""
        return self.likelihood(path).hessian(self._decaying(params))

    def guess(self, path: EventPath) -> dict[str, float]:
        """Short gaps set the time scale, and base rates explain half of the events."""
        design = self.likelihood(path).design
        gaps = design.gaps[design.gaps > 0]
        beta = float(0.5 / np.quantile(gaps, 0.25)) if len(gaps) else 1 / design.duration
        result = dict.fromkeys(self.parameters, beta / (2 * len(self.blocks[0]))) | {"beta": beta}
        for block, count, integral in zip(
            self.blocks, design.counts, design.base_integral, strict=True
        ):
            result[block[0]] = float(max(count, 1) / (2 * (integral or design.duration)))
        return result

    def residuals(self, params: Params, path: EventPath) -> list[Floats]:
        """For each type, its intensity's integral up to each of its events from the one before.

        They are independent and unit exponential under the model.
        """
        bases, excitations, beta = self._intensity_parts(params, path)
        gaps = np.diff(path.elapsed, prepend=0.0)[:, None]
        areas = bases[:-1] * gaps - excitations[:-1] * np.expm1(-beta * gaps) / beta
        types = self.likelihood(path).design.kinds % len(self.event_types)
        return [
            np.diff(area.cumsum()[types == kind], prepend=0.0) for kind, area in enumerate(areas.T)
        ]

    def residual_p_value(self, params: Params, path: EventPath) -> float:
        """Of a Kolmogorov-Smirnov test of all types' residuals; too large at fitted parameters."""
        return exponential_p_value(np.concatenate(self.residuals(params, path)))

    def intensities(self, params: Params, path: EventPath, times: Floats) -> Floats:
        """[time, type]: the intensities just before each of these times in the path's window."""
        bases, excitations, beta = self._intensity_parts(params, path)
        events, times = path.times, np.asarray(times, float)
        past = events.searchsorted(times)
        ages = times - np.append(path.start, events)[past]
        return np.asarray(bases[past] + excitations[past] * np.exp(-beta * ages)[:, None])

    def _intensity_parts(self, params: Params, path: EventPath) -> tuple[Floats, Floats, float]:
        """Base and excitation as [event + 1, type], at the start and after each event; and beta."""
        design, point = self.likelihood(path).design, self._decaying(params)[self._order]
        types = len(self.event_types)
        rates = point[: -1 : len(self.blocks[0])][design.rules.block[:types]]
        excitations = kernels.regressors.excitations(design, point, types)
        return self._bases(path) * rates, np.pad(excitations, ((1, 0), (0, 0))), point[-1]

    def _decaying(self, params: Params) -> Floats:
        positive("beta", params.get("beta", 1))
        return self.point(params)

    @cached_property
    def bounds(self) -> dict[str, tuple[float, None]]:  # type: ignore[override]
        return dict.fromkeys(self.parameters, (0, None))

    @cached_property
    def _order(self) -> Integers:
        names = [name for block in self.blocks for name in block] + ["beta"]
        return np.array([self.parameters.index(name) for name in names])
