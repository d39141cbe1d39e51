"""Poisson processes: events that arrive independently, at a constant or a U-shaped rate."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from hawkes_study import EventPath, Fit, InputError, Likelihood
from hawkes_study.baselines.inputs import checked_draw, require_positive
from hawkes_study.checks import positive
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Params, Seed, Simulator
from hawkes_study.models.residuals import PointProcess


class PoissonProcess(PointProcess):
    """The base of the Poisson models. The data are an `EventPath`, whose types are ignored."""

    _residual_sources = ("residuals", "compensator")

    @abstractmethod
    def compensator(self, params: Params, times: Floats) -> Floats:
        """The expected number of events from time 0 to each of these times."""

    def check(self, params: Params) -> None:
        super().check(params)
        require_positive(params, self.parameters)

    def residuals(self, params: Params, path: EventPath) -> Floats:
        """The intensity's integral between events, which is unit exponential under the model."""
        return np.diff(self.compensator(params, np.append(checked(path).start, scored_times(path))))

    def _pooled_residuals(self, params: Params, path: EventPath) -> Floats:
        return self.residuals(params, path)

    def simulator_like(self, params: Params, path: EventPath) -> Simulator:
        self.check(params)
        return partial(self.simulate, params, self.count_observations(path))

    def _mean_rate(self, path: EventPath) -> float:
        return self.count_observations(checked(path)) / path.duration

    def _terms(self, params: Params, path: EventPath, intensities: Floats | float) -> Floats:
        """Each event's log intensity less the compensator since the event before.

        The last term also takes the compensator up to the window's end.
        """
        times = np.append(checked(path).start, scored_times(path))
        times[-1] = path.end
        return np.asarray(np.log(intensities) - np.diff(self.compensator(params, times)))


class Poisson(PoissonProcess):
    """A Poisson process, whose events arrive independently at one constant `rate`.

    The data are an `EventPath`, whose types are ignored. For n events in a window of length T::

        log-likelihood = n * log(rate) - rate * T
    """

    parameters = ("rate",)
    bounds = dict.fromkeys(parameters, (0, None))
    _exact_estimator = "own"

    def simulate(self, params: Params, size: int, seed: Seed = None) -> EventPath:
        """Draw a path of `size` events."""
        size, rng = checked_draw(self, params, size, seed)
        return untyped(rng.exponential(1 / params["rate"], size).cumsum())

    def log_likelihood(self, params: Params, path: EventPath) -> float:
        events = self.count_observations(checked(path))
        return float(events * np.log(params["rate"]) - params["rate"] * path.duration)

    def log_likelihood_terms(self, params: Params, path: EventPath) -> Floats:
        return self._terms(params, path, params["rate"])

    def guess(self, path: EventPath) -> dict[str, float]:
        """The maximum of the likelihood, n / T."""
        return {"rate": self._mean_rate(path)}

    def _direct_maximum(self, path: EventPath) -> Fit:
        return self.fit_at({"rate": self._mean_rate(path)}, path)

    def compensator(self, params: Params, times: Floats) -> Floats:
        return float(params["rate"]) * times


@dataclass(frozen=True)
class UShapedPoisson(PoissonProcess):
    """A Poisson process whose rate is U-shaped over the trading day.

    The intensity follows one parabola from `opening` to `midday`, and another from there to
    `closing`. With u running from -1 at the open to 1 at the close::

        intensity = midday + (opening - midday) * u^2    before noon
        intensity = midday + (closing - midday) * u^2    after noon

    Time 0 is an open, and each close is the next day's open. The data are an `EventPath`, whose
    types are ignored.

    Args:
        day: The length of a trading day. The default is six and a half hours, in seconds.
    """

    day: float = 23_400

    parameters = ("opening", "midday", "closing")
    bounds = dict.fromkeys(parameters, (0, None))

    def __post_init__(self) -> None:
        positive("day", self.day)

    def simulate(self, params: Params, size: int, seed: Seed = None) -> EventPath:
        """Draw a path of `size` events, which begins at an open."""
        return self._thinned(self.point(params), 0.0, *checked_draw(self, params, size, seed))

    def simulator_like(self, params: Params, path: EventPath) -> Simulator:
        """A bootstrap's simulator of paths with as many events, from the same time of day."""
        if overrides(self, "simulate"):
            return super().simulator_like(params, path)
        self.check(params)
        return partial(self._thinned, self.point(params), path.start, self.count_observations(path))

    def _thinned(
        self, rates: Floats, start: float, size: int, rng: np.random.Generator
    ) -> EventPath:
        """Draw a path by thinning, which over a day keeps at least a sixth of the candidates."""
        batch, top = min(4 * size + 100, 2**15), rates.max()
        kept, missing, now = [], size, start
        while missing:
            times = now + rng.exponential(1 / top, batch).cumsum()
            kept.append(times[rng.uniform(0, top, batch) < rates @ self._weights(times)][:missing])
            missing, now = missing - len(kept[-1]), times[-1]
        return untyped(np.concatenate(kept), start)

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

    def log_likelihood_terms(self, params: Params, path: EventPath) -> Floats:
        intensities = self.point(params) @ self._weights(scored_times(checked(path)))
        return self._terms(params, path, intensities)

    def guess(self, path: EventPath) -> dict[str, float]:
        """The path's mean rate, for all three parameters."""
        return dict.fromkeys(self.parameters, self._mean_rate(path))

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
        """For each time: the whole days gone, and the morning's share left and afternoon's gone."""
        days = np.floor(times / self.day)
        from_noon = 2 * (times / self.day - days) - 1
        return days, np.maximum(-from_noon, 0), np.maximum(from_noon, 0)


def untyped(times: Floats, start: float = 0) -> EventPath:
    return EventPath(times, np.zeros(len(times), np.uint8), start=start)


def scored_times(path: EventPath) -> Floats:
    return path.times if path.scored is None else path.times[path.scored]


def checked(path: EventPath) -> EventPath:
    if not isinstance(path, EventPath):
        raise InputError(f"the data must be an EventPath, not {type(path).__name__}")
    return path
