"""SciPy's optimisers, for any likelihood, within its bounds."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Protocol

import numpy as np

from hawkes_study.checks import one_of, positive, whole
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.objective import Objective
from hawkes_study.estimators.peak import StoppingPoint
from hawkes_study.kernels.arrays import Floats


class Result(Protocol):
    """The part of SciPy's `OptimizeResult` that is read here."""

    x: Floats
    fun: float
    success: bool
    nit: int


@dataclass(frozen=True)
class ScipyMethod(ABC):
    """The base of SciPy's optimisers, which fit any model with a likelihood, within its bounds.

    Whatever SciPy reports, a fit counts as converged only at a local maximum: the log-likelihood
    curves down, a Newton step would gain less than 0.001, and no bound is worth leaving.
    """

    coordinates: str = "log"
    tolerance: float = 1e-6
    max_iterations: int = 1000

    def __post_init__(self) -> None:
        one_of("coordinates", self.coordinates, ["raw", "log"])
        positive("tolerance", self.tolerance)
        whole("max_iterations", self.max_iterations, high=10**9)

    def prepare(self) -> None:
        """Import SciPy, so that this does not count as fitting time."""
        import_module("scipy.optimize")

    @np.errstate(all="ignore")  # trial points may lie anywhere
    def __call__(self, likelihood: Likelihood, start: Floats) -> Fit:
        objective = Objective(likelihood, start, self.coordinates == "log")
        if objective.value(objective.start) == math.inf:
            unknown = np.full((len(start), len(start)), np.nan)
            return likelihood.fit_at(start, -math.inf, False, 1, hessian=unknown)
        result = self._minimise(objective)
        stop = StoppingPoint(likelihood, objective.point(result.x))
        # A method may claim success on a slope, or be stalled by rounding at the maximum.
        has_stopped = result.success or result.nit < self.max_iterations
        converged = has_stopped and stop.is_maximum(start)
        return stop.fit(converged, objective.evaluations, objective.gradient_evaluations)

    @abstractmethod
    def _minimise(self, objective: Objective) -> Result: ...


@dataclass(frozen=True)
class Lbfgsb(ScipyMethod):
    """The estimator `lbfgsb`: SciPy's L-BFGS-B, run again from its end until that gains nothing.

    Args:
        coordinates: "log" works on the log of each parameter whose lower bound is 0. "raw"
            transforms nothing.
        tolerance: The relative gain in log-likelihood under which an iteration ends a run.
        max_iterations: The most iterations, over all the runs.
    """

    tolerance: float = 1e-12

    def _minimise(self, objective: Objective) -> Result:
        """Bad scaling can stall the method far from a peak, so a fresh run must confirm its end."""
        result = self._run(objective, 0)
        while result.nit < self.max_iterations:
            objective.restart(result.x, rescale=self.coordinates == "log")
            last, result = result, self._run(objective, result.nit)
            if not last.fun - result.fun > self.tolerance * max(abs(last.fun), 1):
                result.success |= last.success
                break
        return result

    def _run(self, objective: Objective, iterations_done: int) -> Result:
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
    """The estimator `nelder_mead`: SciPy's Nelder-Mead simplex, which searches without derivatives.

    Args:
        coordinates: "log" works on the log of each parameter whose lower bound is 0. "raw"
            transforms nothing.
        tolerance: The search stops once the log-likelihood varies less than this over the simplex.
        max_iterations: The most iterations.
    """

    max_iterations: int = 5000

    def _minimise(self, objective: Objective) -> Result:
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
    """The estimator `trust_region`: SciPy's Newton steps within a trust region.

    This is trust-exact, or trust-constr where the coordinates have bounds.

    Args:
        coordinates: "log" works on the log of each parameter whose lower bound is 0. "raw"
            transforms nothing.
        tolerance: The search stops once the gradient is smaller than this.
        max_iterations: The most iterations.
    """

    max_iterations: int = 500

    def _minimise(self, objective: Objective) -> Result:
        @lru_cache(maxsize=1)
        def first_order(x: tuple[float, ...]) -> tuple[float, Floats]:
            return objective.value_and_gradient(np.array(x))

        stalled: Result = import_module("scipy.optimize").OptimizeResult(
            x=objective.start, success=False, nit=0
        )

        def remember(intermediate_result: Result) -> None:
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


def minimize(
    function: Callable[[Floats], object],
    objective: Objective,
    method: str,
    options: Mapping[str, object],
    **more: object,
) -> Result:
    optimize = import_module("scipy.optimize")
    if objective.is_bounded:
        more["bounds"] = optimize.Bounds(objective.lower, objective.upper, keep_feasible=True)
    result: Result = optimize.minimize(
        function, objective.start, method=method, options=options, **more
    )
    return result
