"""SciPy's optimisers, for any likelihood, within its bounds."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

from hawkes_study.checks import one_of, positive, whole
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.objective import Objective
from hawkes_study.kernels.arrays import Floats

NEGLIGIBLE = 1e-3  # in log-likelihood
ROUNDING = 1e-13  # of a log-likelihood, relative


@dataclass(frozen=True)
class ScipyMethod(ABC):
    coordinates: str = "log"
    tolerance: float = 1e-6
    max_iterations: int = 1000

    def __post_init__(self) -> None:
        one_of("coordinates", self.coordinates, ["raw", "log"])
        positive("tolerance", self.tolerance)
        whole("max_iterations", self.max_iterations, high=10**9)

    def prepare(self) -> None:
        import_module("scipy.optimize")

    @np.errstate(all="ignore")  # trial points may lie anywhere
    def __call__(self, likelihood: Likelihood, start: Floats) -> Fit:
        objective = Objective(likelihood, start, self.coordinates == "log")
        if objective.value(objective.start) == math.inf:
            unknown = np.full((len(start), len(start)), np.nan)
            return likelihood.fit_at(start, -math.inf, False, 1, hessian=unknown)
        result = self._minimise(objective)
        point = objective.point(result.x)
        value, gradient = likelihood.value_and_gradient(point)
        point, value = onto_bounds(likelihood, point, value, gradient)
        fit = likelihood.fit_at(
            point,
            value,
            result.success and math.isfinite(value),
            objective.evaluations,
            objective.gradient_evaluations,
            on_boundary=(point == likelihood.lower) | (point == likelihood.upper),
        )
        # At the maximum, rounding can stall a method before it meets its tolerance.
        stalled = not result.success and result.nit < self.max_iterations
        return replace(fit, converged=is_at_peak(fit, likelihood, gradient)) if stalled else fit

    @abstractmethod
    def _minimise(self, objective: Objective) -> Any:
        """SciPy's result."""


@dataclass(frozen=True)
class Lbfgsb(ScipyMethod):
    """L-BFGS-B. `tolerance` is on the relative change of the log-likelihood in an iteration."""

    tolerance: float = 1e-12

    def _minimise(self, objective: Objective) -> Any:
        """Bad scaling can stall the method far from a peak, so a fresh run must confirm its end."""
        result = self._run(objective, 0)
        while result.nit < self.max_iterations:
            objective.restart(result.x, rescale=self.coordinates == "log")
            last, result = result, self._run(objective, result.nit)
            if not last.fun - result.fun > self.tolerance * max(abs(last.fun), 1):
                result.success |= last.success
                break
        return result

    def _run(self, objective: Objective, iterations_done: int) -> Any:
        iterate = latest = (objective.start, math.inf, np.zeros(len(objective.start)))

        def finite(x: Floats) -> tuple[float, Floats]:
            """At an infinite value the line search would stop, and claim convergence.

            It is shown a parabola that rises from the iterate instead, and steps back.
            """
            nonlocal latest
            _, value, gradient = latest = (x.copy(), *objective.value_and_gradient(x))
            if iterate[1] == math.inf:  # this is the start
                advance(x)
            if value < math.inf:
                return value, gradient
            place, value, gradient = iterate
            return value + abs(float(gradient @ (x - place))), -3 * gradient

        def advance(x: Floats) -> None:
            nonlocal iterate
            iterate = latest

        options = {"ftol": self.tolerance, "gtol": 0, "maxfun": math.inf, "maxls": 50, "maxcor": 20}
        options["maxiter"] = int(self.max_iterations) - iterations_done
        result = minimize(finite, objective, "L-BFGS-B", options, jac=True, callback=advance)
        result.x, result.fun, _ = iterate
        result.success &= result.fun < math.inf
        result.nit = iterations_done + max(result.nit, 1)
        return result


@dataclass(frozen=True)
class NelderMead(ScipyMethod):
    """Nelder-Mead. `tolerance` is on the spread of the log-likelihood over the simplex."""

    max_iterations: int = 5000

    def _minimise(self, objective: Objective) -> Any:
        # SciPy's own simplex is 5% of each coordinate, which for a log depends on the unit.
        start = objective.start
        steps = np.where(objective.logged | (start == 0), 0.5, 0.5 * abs(start))
        steps = np.minimum(steps, (objective.upper - objective.lower) / 2)
        steps = np.where(start + steps > objective.upper, -steps, steps)
        options = {
            "initial_simplex": np.vstack([start, start + np.diag(steps)]),
            "adaptive": len(start) > 2,
            "fatol": self.tolerance,
            "xatol": math.inf,
            "maxiter": int(self.max_iterations),
        }
        return minimize(objective.value, objective, "Nelder-Mead", options)


@dataclass(frozen=True)
class TrustRegion(ScipyMethod):
    """Newton steps in a trust region. `tolerance` is on the size of the gradient.

    This is trust-exact, or trust-constr where the coordinates have bounds.
    """

    max_iterations: int = 500

    def _minimise(self, objective: Objective) -> Any:
        @lru_cache(maxsize=1)
        def first_order(x: tuple[float, ...]) -> tuple[float, Floats]:
            return objective.value_and_gradient(np.array(x))

        stalled = SimpleNamespace(x=objective.start, success=False, nit=0)

        def remember(intermediate_result: Any) -> None:
            stalled.x, stalled.nit = intermediate_result.x, stalled.nit + 1

        try:
            return minimize(
                lambda x: first_order(tuple(x)),
                objective,
                "trust-constr" if objective.is_bounded else "trust-exact",
                {"gtol": self.tolerance, "maxiter": int(self.max_iterations)},
                jac=True,
                hess=lambda x: objective.hessian(x, first_order(tuple(x))[1]),
                callback=remember,
            )
        except UnboundLocalError:  # how trust-exact gives up on a subproblem in SciPy 1.17
            return stalled


def minimize(function: Any, objective: Objective, method: str, options: Any, **more: Any) -> Any:
    optimize = import_module("scipy.optimize")
    if objective.is_bounded:
        more["bounds"] = optimize.Bounds(objective.lower, objective.upper, keep_feasible=True)
    return optimize.minimize(function, objective.start, method=method, options=options, **more)


def onto_bounds(
    likelihood: Likelihood, point: Floats, value: float, gradient: Floats
) -> tuple[Floats, float]:
    """Put each parameter that has all but reached a bound on it. In logs it never gets there."""
    ahead = np.where(gradient < 0, likelihood.lower, likelihood.upper)
    for j in np.flatnonzero((gradient != 0) & (gradient * (ahead - point) < NEGLIGIBLE)):
        trial = point.copy()
        trial[j] = ahead[j]
        reached = likelihood.value(trial)
        if -ROUNDING * abs(value) <= reached - value < NEGLIGIBLE:
            point, value = trial, reached
    return point, value


def is_at_peak(fit: Fit, likelihood: Likelihood, gradient: Floats) -> bool:
    """Whether a Newton step would gain next to nothing, and no bound is worth leaving."""
    assert fit.covariance is not None
    point = np.array(list(fit.params.values()))
    held = np.where(gradient <= 0, likelihood.lower, likelihood.upper) == point
    slope = gradient[~held]
    return bool(slope @ fit.covariance[~held][:, ~held] @ slope < NEGLIGIBLE**2)
