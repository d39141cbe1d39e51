"""Poisson processes: events that arrive independently, at a constant or a U-shaped rate."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from hawkes_study import EventPath, Fit, InputError, Likelihood, Model
from hawkes_study.baselines.inputs import checked_draw, require_positive
from hawkes_study.checks import positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed
from hawkes_study.models.residuals import exponential_p_value, residuals_apply


class PoissonProcess(Model):
    """The data is an `EventPath`. Its types are ignored."""

    @abstractmethod
    def compensator(self, params: Params, times: Floats) -> Floats:
        """The expected number of events from time 0 to each of these times."""

    def check(self, params: Params) -> None:
        super().check(params)
        require_positive(params, self.parameters)

    def residuals(self, params: Params, path: EventPath) -> Floats:
        """The intensity's integral between events: independent and unit exponential."""
        return np.diff(self.compensator(params, np.append(checked(path).start, scored_times(path))))

    def residual_p_value(self, params: Params, path: EventPath) -> float:
        """Of a Kolmogorov-Smirnov test; too large at fitted parameters."""
        if not residuals_apply(self, "residuals", "compensator"):
            return math.nan
        return exponential_p_value(self.residuals(params, path))


class Poisson(PoissonProcess):
    parameters = ("rate",)
    bounds = dict.fromkeys(parameters, (0, None))
    _exact_estimator = "own"

    def simulate(self, params: Params, size: int, seed: Seed = None) -> EventPath:
        size, rng = checked_draw(self, params, size, seed)
        return untyped(rng.exponential(1 / params["rate"], size).cumsum())

    def log_likelihood(self, params: Params, path: EventPath) -> float:
        return float(scored_count(path) * np.log(params["rate"]) - params["rate"] * path.duration)

    def guess(self, path: EventPath) -> dict[str, float]:
        return {"rate": mean_rate(path)}

    def _direct_maximum(self, path: EventPath) -> Fit:
        return self.fit_at({"rate": mean_rate(path)}, path)

    def compensator(self, params: Params, times: Floats) -> Floats:
        return float(params["rate"]) * times


@dataclass(frozen=True)
class UShapedPoisson(PoissonProcess):
    """Each day's intensity runs along one parabola from `opening` to `midday`, and another to
    `closing`. Time 0 is an open, and each close is the next day's open.
    """

    day: float = 23_400

    parameters = ("opening", "midday", "closing")
    bounds = dict.fromkeys(parameters, (0, None))

    def __post_init__(self) -> None:
        positive("day", self.day)

    def simulate(self, params: Params, size: int, seed: Seed = None) -> EventPath:
        """By thinning, which keeps at least a sixth of the candidates over a day."""
        size, rng = checked_draw(self, params, size, seed)
        rates = self.point(params)
        batch, top = min(4 * size + 100, 2**15), rates.max()
        kept, missing, now = [], size, 0.0
        while missing:
            times = now + rng.exponential(1 / top, batch).cumsum()
            kept.append(times[rng.uniform(0, top, batch) < rates @ self._weights(times)][:missing])
            missing, now = missing - len(kept[-1]), times[-1]
        return untyped(np.concatenate(kept))

    def likelihood(self, path: EventPath) -> Likelihood:
        weights = self._weights(scored_times(checked(path)))
        exposure = np.diff(self._integrals(np.array([path.start, path.end])))[:, 0]

        def value(params: Params) -> float:
            rates = self.point(params)
            return float(np.log(rates @ weights).sum() - rates @ exposure)

        def with_gradient(params: Params) -> tuple[float, Floats]:
            rates = self.point(params)
            intensity = rates @ weights
            return np.log(intensity).sum() - rates @ exposure, weights @ (1 / intensity) - exposure

        return self.likelihood_from(value, with_gradient)

    def guess(self, path: EventPath) -> dict[str, float]:
        return dict.fromkeys(self.parameters, mean_rate(path))

    def compensator(self, params: Params, times: Floats) -> Floats:
        return self.point(params) @ self._integrals(times)

    def _weights(self, times: Floats) -> Floats:
        """[parameter, time]: each rate's share of the intensity."""
        _, morning, afternoon = self._clock(times)
        return np.array([morning**2, 1 - morning**2 - afternoon**2, afternoon**2])

    def _integrals(self, times: Floats) -> Floats:
        """[parameter, time]: the integral of each weight from time 0."""
        days, morning, afternoon = self._clock(times)
        opening = self.day / 6 * (days + 1 - morning**3)
        closing = self.day / 6 * (days + afternoon**3)
        return np.array([opening, times - opening - closing, closing])

    def _clock(self, times: Floats) -> tuple[Floats, Floats, Floats]:
        """Whole days gone, and the shares of the morning to come and of the afternoon gone."""
        days = np.floor(times / self.day)
        from_noon = 2 * (times / self.day - days) - 1
        return days, np.maximum(-from_noon, 0), np.maximum(from_noon, 0)


def untyped(times: Floats) -> EventPath:
    return EventPath(times, np.zeros(len(times), np.uint8), start=0)


def scored_times(path: EventPath) -> Floats:
    return path.times if path.scored is None else path.times[path.scored]


def scored_count(path: EventPath) -> int:
    scored = checked(path).scored
    return len(path) if scored is None else int(scored.sum())


def mean_rate(path: EventPath) -> float:
    return scored_count(path) / path.duration


def checked(path: EventPath) -> EventPath:
    if not isinstance(path, EventPath):
        raise InputError(f"the data must be an EventPath, not {type(path).__name__}")
    return path
