"""What the pipeline asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from hawkes_study.checks import InputError, number, one_of
from hawkes_study.components import shipped
from hawkes_study.estimators import Estimator, needs_start
from hawkes_study.estimators.fit import Fit, by_name
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.kernels.arrays import Floats

Params = Mapping[str, Any]
Seed = int | np.random.Generator | None

MAX_EVENTS = 50_000_000


class SimulationError(RuntimeError):
    """The path left the model's domain. A study records this, and does not draw another."""


class Model(ABC):
    """A subclass names its `parameters`, simulates, and gives a likelihood."""

    parameters: Sequence[str]
    quantities: Sequence[str] = ()  # the names that `derived` returns
    default_estimator: ClassVar[str]
    exact_estimator: ClassVar[str | None] = None  # one that always finds the maximum
    standing_axes: ClassVar[tuple[str, ...]] = ()  # reported even where a study does not vary them

    @abstractmethod
    def simulate(self, params: Params, size: int, seed: Seed = None) -> Any:
        """One path of `size` observations. A study passes a generator as the seed."""

    @abstractmethod
    def likelihood(self, path: Any) -> Likelihood:
        """The path's log-likelihood, as estimators use it."""

    @abstractmethod
    def guess(self, path: Any) -> dict[str, float]:
        """A start from the path alone."""

    def check(self, params: Params) -> None:  # noqa: B027
        """Raise `InputError` unless these parameters can be simulated."""

    def check_duration(self, params: Params, duration: float) -> None:
        """Raise `InputError` unless `simulate` can take this `duration` in place of a size."""
        raise InputError(f"{type(self).__name__} takes a sample_size, not a duration")

    def is_same_as(self, fitted: "Model") -> bool:
        """Whether `fitted` has this model's likelihood, so that true values exist for it."""
        return fitted is self

    def can_fit(self, source: "Model") -> bool:
        """Whether this model can be fitted to the paths that `source` simulates."""
        return True

    def residual_p_value(self, params: Params, path: Any) -> float:
        """Of a test that the model fits the path; NaN if there is no such test."""
        return np.nan

    def prepare(self) -> None:  # noqa: B027
        """Do slow one-off work, such as compiling, before a study starts."""

    def derived(self, params: Params) -> dict[str, float]:
        """Functions of the parameters that tables show beside them."""
        return {}

    def log_likelihood(self, params: Params, path: Any) -> float:
        return self.likelihood(path).value(self.point(params))

    def fit(
        self, path: Any, start: Params | None = None, estimator: str | Estimator | None = None
    ) -> Fit:
        """Estimate the parameters. An estimator that needs a start is by default given `guess`."""
        method = estimator or self.default_estimator
        chosen: Estimator = shipped("estimator", method) if isinstance(method, str) else method
        if start is None and needs_start(chosen):
            start = self.guess(path)
        point: Any = None if start is None else self.point(start)
        return chosen(self.likelihood(path), point)

    def flattened(self, params: Params) -> dict[str, Any]:
        """The parameters with one name for each number. A model may accept arrays here."""
        return dict(params)

    def point(self, params: Params) -> Floats:
        """The parameters as a vector, in the order of `parameters`."""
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
