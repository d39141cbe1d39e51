"""The interface between a model and the pipeline. docs/own-model.md is its guide."""

import inspect
import math
import reprlib
from abc import ABC
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from hawkes_study.checks import InputError, number, one_of
from hawkes_study.components import shipped
from hawkes_study.estimators import Estimator, needs_start
from hawkes_study.estimators.fit import Fit, by_name
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.numerical import Gradient, NumericalLikelihood, Value
from hawkes_study.estimators.own import Own
from hawkes_study.kernels.arrays import Floats

Params = Mapping[str, Any]
Seed = int | np.random.Generator | None

MAX_EVENTS = 50_000_000
GENERAL_ESTIMATOR = "lbfgsb"

# How the pipeline calls the methods that a subclass may define.
CALLS = {
    "simulate": ("params", "size", "seed"),
    "log_likelihood": ("params", "data"),
    "fit": ("data",),
    "guess": ("data",),
    "check": ("params",),
    "derived": ("params",),
}


class SimulationError(RuntimeError):
    """The path left the model's domain. A study records this, and does not draw another."""


class Model(ABC):
    """A subclass gives `parameters`, `simulate`, and either `log_likelihood` or `fit`.

    It may add `bounds`, `guess`, `check` and `derived`. Its data may be any object.
    """

    parameters: Sequence[str]
    bounds: Mapping[str, tuple[float | None, float | None]] = {}  # None or no entry is no bound
    default_estimator: ClassVar[str] = GENERAL_ESTIMATOR
    exact_estimator: ClassVar[str | None] = None  # one that always finds the maximum
    standing_axes: ClassVar[tuple[str, ...]] = ()  # reported even where a study does not vary them

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.defines("fit") and "default_estimator" not in vars(cls):
            cls.default_estimator = "own"
        # Models are keys of caches, and a plain @dataclass would take their hash away.
        cls.__hash__ = object.__hash__  # type: ignore[method-assign]

    # What a subclass defines

    def simulate(self, params: Params, size: int, seed: Seed = None) -> Any:
        """Data of `size` observations, drawn from `np.random.default_rng(seed)`."""
        raise self._lacks("simulate(params, size, seed)")

    def log_likelihood(self, params: Params, data: Any, /) -> float:
        """The sum over all observations."""
        if not self.defines("likelihood"):
            raise self._lacks("log_likelihood(params, data)")
        return self.likelihood(data).value(self.point(params))

    def likelihood(self, data: Any, /) -> Likelihood:
        """Define this in place of `log_likelihood` to summarise the data once for a whole fit."""
        return self.likelihood_from(lambda params: self.log_likelihood(params, data))

    def fit(
        self, data: Any, /, start: Params | None = None, estimator: str | Estimator | None = None
    ) -> Fit:
        """Estimate the parameters. A subclass's own `fit(data)` returns a `Fit` or a dict."""
        default = self.default_estimator
        return self.fit_with(
            estimator or (GENERAL_ESTIMATOR if default == "own" else default), data, start
        )

    def guess(self, data: Any, /) -> dict[str, float]:
        """A start from the data alone. By default it is 0, or else a point inside the bounds."""
        return self.named(np.array([_inside(*pair) for pair in self.limits.T]))

    def check(self, params: Params) -> None:
        """Raise `InputError` unless these parameters can be simulated."""
        for name, value, (low, high) in zip(
            self.parameters, self.point(params).tolist(), self.limits.T, strict=True
        ):
            number(name, value, low, high)

    def derived(self, params: Params) -> dict[str, float]:
        """Functions of the parameters that tables show beside them."""
        return {}

    @cached_property
    def quantities(self) -> Sequence[str]:
        """The names that `derived` returns, found by trying it inside the bounds."""
        trial = {name: np.float64(value) for name, value in Model.guess(self, None).items()}
        try:
            with np.errstate(all="ignore"):
                values = self.derived(trial)
        except Exception as error:
            raise InputError(
                f"{self._name}.derived raised {error!r} at a trial point: mend it, or list its "
                "names as `quantities`"
            ) from error
        return tuple(self._numbers("derived", values))

    def residual_p_value(self, params: Params, data: Any, /) -> float:
        """Of a test that the model fits the data; NaN if there is no such test."""
        return np.nan

    def check_duration(self, params: Params, duration: float) -> None:
        """Raise `InputError` unless `simulate` can take this `duration` in place of a size."""
        raise InputError(f"{self._name} takes a sample_size, not a duration")

    def is_same_as(self, fitted: "Model") -> bool:
        """Whether `fitted` has this model's likelihood, so that true values exist for it."""
        return fitted is self

    def can_fit(self, source: "Model") -> bool:
        """Whether this model can be fitted to the data that `source` simulates."""
        return True

    def prepare(self) -> None:  # noqa: B027
        """Do slow one-off work, such as compiling, before a study starts."""

    def flattened(self, params: Params) -> dict[str, Any]:
        """The parameters with one name for each number. A model may accept arrays here."""
        return dict(params)

    # What every model gets

    def fit_with(
        self, estimator: str | Estimator | Own, data: Any, start: Params | None = None
    ) -> Fit:
        """Fit by any estimator. One that needs a start is by default given `guess`."""
        if data is None:
            raise InputError("the data is None: simulate must return what it draws")
        chosen = shipped("estimator", estimator) if isinstance(estimator, str) else estimator
        if isinstance(chosen, Own):
            chosen.check(self)
            return self._own_fit(data)
        likelihood = self.likelihood(data)
        if start is None and needs_start(chosen):
            start = self.guess(data)
        point: Any = None if start is None else self.point(start)
        return chosen(likelihood, point)

    def fit_at(self, estimates: Params, data: Any, converged: bool = True) -> Fit:
        """The fit with these estimates. Its standard errors hold only at the maximum."""
        likelihood, point = self.likelihood(data), self.point(estimates)
        on_boundary = (point == likelihood.lower) | (point == likelihood.upper)
        return likelihood.fit_at(point, likelihood.value(point), converged, on_boundary=on_boundary)

    def likelihood_from(self, function: Value, with_gradient: Gradient | None = None) -> Likelihood:
        """From `function(params)`. `with_gradient(params)` returns the value and the gradient."""
        return NumericalLikelihood(self.parameters, self.limits, function, with_gradient)

    def point(self, params: Params) -> Floats:
        """The parameters as a vector, in the order of `parameters`."""
        if not isinstance(params, dict | Mapping):
            raise InputError(f"parameters must be a dict by name, not {reprlib.repr(params)}")
        params = self.flattened(params)
        if missing := [name for name in self.parameters if name not in params]:
            for name in params:
                one_of("parameter", name, self.parameters)
            raise InputError(f"no value for {', '.join(missing)}")
        if len(params) > len(self.parameters):
            one_of(
                "parameter", next(n for n in params if n not in self.parameters), self.parameters
            )
        return np.array([number(name, params[name]) for name in self.parameters])

    def named(self, point: Floats) -> dict[str, float]:
        return by_name(self.parameters, point)

    def derived_estimates(self, fit: Fit) -> tuple[dict[str, float], dict[str, float]]:
        """The derived quantities of a fit, and their standard errors by the delta method.

        Parameters on the boundary count as fixed. One that is unidentified voids what it affects.
        """
        values = self.derived(fit.params)
        if not values or fit.covariance is None:
            return values, dict.fromkeys(values, np.nan)
        jacobian = self.derived_jacobian(fit.params)
        involved = np.logical_and(
            jacobian.any(axis=0), [n not in fit.on_boundary for n in fit.params]
        )
        jacobian, covariance = jacobian[:, involved], fit.covariance[involved][:, involved]
        variances = np.einsum("qj,jk,qk->q", jacobian, np.nan_to_num(covariance), jacobian)
        variances[(jacobian != 0) @ np.isnan(covariance.diagonal()) | (variances <= 0)] = np.nan
        return values, by_name(list(values), np.sqrt(variances))

    def derived_jacobian(self, params: Params) -> Floats:
        """[quantity, parameter], by central differences."""
        columns = []
        for name, value in params.items():
            step = 1e-6 * abs(value) or 1e-9
            above = self.derived({**params, name: value + step}).values()
            below = self.derived({**params, name: value - step}).values()
            columns.append([(a - b) / (2 * step) for a, b in zip(above, below, strict=True)])
        return np.array(columns).T

    @classmethod
    def defines(cls, *methods: str) -> bool:
        """Whether the subclass has its own version of any of these methods."""
        return any(getattr(cls, name) is not getattr(Model, name) for name in methods)

    def validate(self, estimator: object = None) -> None:
        """Raise `InputError` unless the subclass keeps to the interface and suits the estimator."""
        names = getattr(self, "parameters", None)
        if not (
            isinstance(names, list | tuple)
            and all(isinstance(name, str) for name in names)
            and len(set(names)) == len(names) > 0
        ):
            raise InputError(
                f"{self._name}.parameters must list distinct names, such as ['mu', 'sigma'], "
                f"not {names!r}"
            )
        if not self.defines("simulate"):
            raise self._lacks("simulate(params, size, seed)")
        if not self.defines("log_likelihood", "likelihood"):
            if not self.defines("fit"):
                raise self._lacks("log_likelihood(params, data) or fit(data)")
            if not isinstance(estimator, Own | None):
                raise self._lacks("log_likelihood(params, data) for any estimator but own")
        both = {"likelihood", "log_likelihood"}
        latest = next(given for base in type(self).__mro__ if (given := both & set(vars(base))))
        if "likelihood" not in latest and self.defines("likelihood"):
            raise self._lacks("likelihood(data): the one it inherits ignores its log_likelihood")
        for method, arguments in CALLS.items():
            try:
                inspect.signature(getattr(self, method)).bind(*arguments)
            except TypeError:
                raise self._lacks(f"{method} as {method}(self, {', '.join(arguments)})") from None
        _ = self.limits  # which checks the bounds
        if shared := set(names) & set(self.quantities):
            raise InputError(f"{self._name}.derived returns {min(shared)}, which is a parameter")

    def _own_fit(self, data: Any) -> Fit:
        result: Any = self.fit(data)
        if not isinstance(result, Fit):
            # Bare estimates may not be a maximum, so the curvature gives no standard errors.
            estimates = self._numbers("fit", result)
            result = Fit(estimates, dict.fromkeys(estimates, math.nan), math.nan)
        for name in [*result.params, *result.std_errors]:
            one_of(f"parameter from {self._name}.fit", name, self.parameters)
        if missing := [name for name in self.parameters if name not in result.params]:
            raise InputError(f"{self._name}.fit gave no value for {', '.join(missing)}")
        fit: Fit = result
        return fit

    def _numbers(self, method: str, result: Any) -> dict[str, float]:
        try:
            return {name: float(value) for name, value in result.items()}
        except (AttributeError, TypeError, ValueError):
            raise InputError(
                f"{self._name}.{method} must return a dict of numbers by name, "
                f"not {reprlib.repr(result)}"
            ) from None

    @cached_property
    def limits(self) -> Floats:
        """[lower or upper, parameter]"""
        if not isinstance(self.bounds, Mapping):
            raise InputError(f"{self._name}.bounds must be a dict by name, not {self.bounds!r}")
        limits = dict.fromkeys(self.parameters, (-math.inf, math.inf))
        for name, pair in self.bounds.items():
            one_of(f"parameter in {self._name}.bounds", name, self.parameters)
            try:
                low, high = (
                    float(open_end if end is None else end)
                    for end, open_end in zip(pair, limits[name], strict=True)
                )
            except (TypeError, ValueError):
                low = high = math.nan
            if not low < high:
                raise InputError(
                    f"the bounds of {name} must be (lower, upper) with lower < upper, not {pair!r}"
                )
            limits[name] = low, high
        return np.array(list(limits.values())).T

    @property
    def _name(self) -> str:
        return type(self).__name__

    def _lacks(self, what: str) -> InputError:
        return InputError(f"{self._name} must define {what}")


def _inside(low: float, high: float) -> float:
    if low < 0 < high:
        return 0.0
    if math.isfinite(high - low):
        return (low + high) / 2
    return low + 1 if math.isfinite(low) else high - 1
