"""The interface between a model and the pipeline. docs/own-model.md is its guide."""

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
from hawkes_study.models import contract

Params = Mapping[str, Any]
Seed = int | np.random.Generator | None

MAX_EVENTS = 50_000_000
GENERAL_ESTIMATOR = "lbfgsb"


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
        raise contract.lacks(self, "simulate(params, size, seed)")

    def log_likelihood(self, params: Params, data: Any, /) -> float:
        """The sum over all observations."""
        if not self.defines("likelihood"):
            raise contract.lacks(self, "log_likelihood(params, data)")
        return self.likelihood(data).value(self.point(params))

    def likelihood(self, data: Any, /) -> Likelihood:
        """Define this in place of `log_likelihood` to summarise the data once for a whole fit."""
        if not self.defines("log_likelihood"):
            raise contract.lacks(self, "log_likelihood(params, data)")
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
        return contract.quantities_of(self, Model.guess(self, None))

    def residual_p_value(self, params: Params, data: Any, /) -> float:
        """Of a test that the model fits the data; NaN if there is no such test."""
        return np.nan

    def check_duration(self, params: Params, duration: float) -> None:
        """Raise `InputError` unless `simulate` can take this `duration` in place of a size."""
        raise InputError(f"{type(self).__name__} takes a sample_size, not a duration")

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
            return contract.checked_fit(self, self.fit(data))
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
        if self.defines("derived_jacobian"):
            jacobian = self.derived_jacobian(fit.params)
        else:
            jacobian = self._derived_slopes(fit.params, fit.std_errors)
        if fit.unidentified:
            void = jacobian[:, [n in fit.unidentified for n in fit.params]].any(axis=1)
            values = by_name(list(values), np.where(void, np.nan, list(values.values())))
        involved = np.logical_and(
            jacobian.any(axis=0), [n not in fit.on_boundary for n in fit.params]
        )
        jacobian, covariance = jacobian[:, involved], fit.covariance[involved][:, involved]
        variances = np.einsum(
            "qj,jk,qk->q", jacobian, np.where(np.isnan(covariance), 0, covariance), jacobian
        )
        variances[(jacobian != 0) @ np.isnan(covariance.diagonal()) | (variances <= 0)] = np.nan
        return values, by_name(list(values), np.sqrt(variances))

    def derived_jacobian(self, params: Params) -> Floats:
        """[quantity, parameter]. A subclass may give this in closed form."""
        return self._derived_slopes(params, {})

    def _derived_slopes(self, params: Params, errors: Mapping[str, float]) -> Floats:
        """By central differences within the bounds, over a small part of each standard error."""
        columns = []
        for (name, value), (low, high) in zip(params.items(), self.limits.T.tolist(), strict=True):
            error = errors.get(name, math.nan)
            step = max(1e-4 * error, 1e-12 * abs(value)) if error > 0 else 1e-6 * abs(value) or 1e-9
            if low <= value <= high:
                ends = max(value - step, (low + value) / 2), min(value + step, (high + value) / 2)
            else:
                ends = value - step, value + step
            below, above = (self.derived({**params, name: end}).values() for end in ends)
            columns.append(
                [(a - b) / (ends[1] - ends[0]) for a, b in zip(above, below, strict=True)]
            )
        return np.array(columns).T

    @classmethod
    def defines(cls, *methods: str) -> bool:
        """Whether the subclass has its own version of any of these methods."""
        return any(getattr(cls, name) is not getattr(Model, name) for name in methods)

    def validate(self, estimator: object = None) -> None:
        """Raise `InputError` unless the subclass keeps to the interface and suits the estimator."""
        contract.check_class(self)
        if not isinstance(estimator, Own | None) and not self.defines(
            "log_likelihood", "likelihood"
        ):
            raise contract.lacks(self, "log_likelihood(params, data) for any estimator but own")

    @cached_property
    def limits(self) -> Floats:
        """The bounds as [lower or upper, parameter]."""
        return contract.limits_of(self)


def _inside(low: float, high: float) -> float:
    if low < 0 < high:
        return 0.0
    if math.isfinite(high - low):
        return (low + high) / 2
    return low + 1 if math.isfinite(low) else high - 1
