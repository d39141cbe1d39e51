"""The interface between a model and the pipeline. docs/own-model.md is its guide."""

import math
import reprlib
from abc import ABC
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np

from hawkes_study.checks import InputError, number, one_of
from hawkes_study.components import shipped
from hawkes_study.estimators import Estimator, estimate, needs_start
from hawkes_study.estimators.fit import Fit, Origin, by_name
from hawkes_study.estimators.likelihood import Likelihood
from hawkes_study.estimators.numerical import Gradient, NumericalLikelihood, Value
from hawkes_study.estimators.own import Own
from hawkes_study.estimators.restrictions import Hypotheses, Restriction, as_restriction
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models import contract, delta_method, sizes, subclassing

Params = Mapping[str, Any]  # numbers by name; a model may also take arrays of them
Data: TypeAlias = Any  # whatever the model's `simulate` returns
Bounds = Mapping[str, tuple[float | None, float | None]]
Seed = int | np.random.Generator | None
Simulator = Callable[[np.random.Generator], Data]

MAX_EVENTS = 50_000_000


class SimulationError(RuntimeError):
    """A simulated path left the model's domain, as when the bid reaches zero.

    A study records the replication as failed, and does not draw another path.
    """


class Model(ABC):
    """The base class of every model, shipped or your own.

    A subclass gives `parameters`, `simulate`, and either `log_likelihood` or `fit`. It may add
    `bounds`, `guess`, `check` and `derived`. Its data may be any object. In every method,
    `params` is a dict of parameter values by name.

    Attributes:
        parameters: The names of the parameters. Every vector and matrix follows their order.
        bounds: The (lower, upper) bounds by parameter name. None, or no entry, means no bound.
        always_reported_axes: Axes that a study's tables show even if it does not vary them.

    Example:
        The mean of normal data::

            class Normal(hs.Model):
                parameters = ["mean"]

                def simulate(self, params, size, seed=None):
                    return np.random.default_rng(seed).normal(params["mean"], 1, size)

                def log_likelihood(self, params, data):
                    return -0.5 * np.sum((data - params["mean"]) ** 2)

            model = Normal()
            fit = model.fit(model.simulate({"mean": 1}, 100, seed=1))
    """

    parameters: Sequence[str]
    bounds: Bounds = {}  # None or no entry is no bound  # noqa: RUF012
    always_reported_axes: ClassVar[tuple[str, ...]] = ()  # even where a study does not vary them

    # What a shipped model declares. It holds only while `_has_shipped_likelihood`.
    _exact_estimator: ClassVar[str | None] = None
    _positive: ClassVar[tuple[str, ...]] = ()  # parameters that must stay above their bound, 0

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        subclassing.pair_likelihoods(cls)
        if cls.fit is not Model.fit:
            subclassing.let_fit_take_an_estimator(cls)
        # Models are keys of caches, and a plain @dataclass would take their hash away.
        cls.__hash__ = object.__hash__  # type: ignore[method-assign]

    # What a subclass defines

    def simulate(self, params: Params, size: int, seed: Seed = None) -> Data:
        """Draw one data set. A subclass defines this.

        Args:
            params: The true parameters.
            size: The number of observations.
            seed: The source of all randomness. Pass it to `np.random.default_rng`.

        Returns:
            The data, in any form that the model's other methods take.
        """
        raise contract.lacks(self, "simulate(params, size, seed)")

    def log_likelihood(self, params: Params, data: Data, /) -> float:
        """The log-likelihood of the data at `params`, summed over all observations.

        A subclass defines this, or `log_likelihood_terms`, or `likelihood`.
        """
        raise contract.lacks(self, "log_likelihood(params, data)")

    def log_likelihood_terms(self, params: Params, data: Data, /) -> Floats:
        """A vector with each observation's term of the log-likelihood at `params`.

        Define this in place of `log_likelihood` to get robust standard errors. If the terms may
        be correlated, return their sums over blocks.
        """
        raise contract.lacks(self, "log_likelihood_terms(params, data)")

    def likelihood(self, data: Data, /) -> Likelihood:
        """The log-likelihood of the data as a `Likelihood`, which is what an estimator works on.

        Define this in place of `log_likelihood` to summarise the data once for a whole fit, and
        build the result with `likelihood_from`.
        """
        raise contract.lacks(self, "log_likelihood(params, data)")

    def fit(
        self,
        data: Data,
        /,
        start: Params | None = None,
        estimator: str | Estimator | None = None,
        restrict: Hypotheses | None = None,
    ) -> Fit:
        """Estimate the parameters from the data.

        A subclass may define `fit(data)`, which returns a `Fit` or a dict of estimates. That
        becomes the estimator `own`, and `fit` still takes the other estimators.

        Args:
            data: What `simulate` returns, or real data of that form.
            start: Parameters by name, for an estimator that needs a start. By default they are
                `guess(data)`.
            estimator: An estimator, or the name of a shipped one: profile, bfgs, lbfgsb,
                trust_region, nelder_mead or own. By default it is `default_estimator`.
            restrict: A linear equality such as "beta = 50", or a list of them, to impose.

        Returns:
            A `Fit`. It keeps the model and the data, for tests and intervals.

        Raises:
            InputError: If the data, start, estimator or restriction does not suit the model.
        """
        if estimator is None and self.default_estimator == "own":
            # A subclass's own fit comes here only through super(), or with a restriction.
            if self._has_direct_maximum and restrict is None:
                return Origin(self, data, Own(), None, None).claim(self._direct_maximum(data))
            estimator = self._general_estimator
        options = {} if restrict is None else {"restrict": restrict}  # an override need not take it
        return self.fit_with(estimator or self.default_estimator, data, start, **options)

    def guess(self, data: Data, /) -> dict[str, float]:
        """Starting values by name, from the data alone. The start `data` uses them.

        By default each is 0 if that is inside its bounds, else the middle of the bounds, else
        one unit from its only bound.
        """
        return self._example()

    def check(self, params: Params) -> None:
        """Raise `InputError` unless `params` can be simulated. By default it checks the bounds."""
        for name, value, (low, high) in zip(
            self.parameters, self.point(params).tolist(), self._limits.T.tolist(), strict=True
        ):
            number(name, value, low, high)

    def derived(self, params: Params) -> dict[str, float]:
        """Functions of `params`, by name, that tables show beside the parameters.

        They get standard errors by the delta method. By default there are none.
        """
        return {}

    def residual_p_value(self, params: Params, data: Data, /) -> float:
        """The p-value of a test that the data come from the model at the known `params`.

        By default it is NaN, for no test. Define it to make `Fit.residual_test` work.
        """
        return math.nan

    def count_observations(self, data: Data, /) -> int:
        """The number of observations in the data, for BIC and for the size of bootstrap draws.

        By default it is the data's length, or the common length of a tuple's or a dict's columns.
        """
        return sizes.count_rows(self, data)

    def simulator_like(self, params: Params, data: Data, /) -> Simulator:
        """The simulator that a bootstrap uses to draw data sets like the observed one.

        By default it calls `simulate` with the same number of observations. Define it to keep
        more than that, such as regressors.

        Args:
            params: The parameters to simulate at.
            data: The observed data.

        Returns:
            A function that takes a NumPy `Generator` and returns one data set.
        """
        self.check(params)
        size = self.count_observations(data)
        if overrides(self, "count_observations"):
            return lambda rng: self.simulate(dict(params), size, rng)
        return lambda rng: sizes.checked_alike(self, self.simulate(dict(params), size, rng), data)

    # What follows from those

    @cached_property
    def quantities(self) -> Sequence[str]:
        """The names of the derived quantities, which `derived` returns."""
        return contract.quantities_of(self, self._example())

    @property
    def has_likelihood(self) -> bool:
        """Whether the model has a likelihood. Without one, only its own `fit` can estimate it."""
        return type(self).likelihood is not Model.likelihood

    @property
    def default_estimator(self) -> str:
        """The name of the estimator that `fit` and a study use unless they are given another."""
        return "own" if self._has_own_fit else self._general_estimator

    @property
    def exact_estimator(self) -> str | None:
        """The name of an estimator that always finds the global maximum, if there is one."""
        is_replaced = self._exact_estimator == "own" and overrides(self, "fit")
        return self._exact_estimator if self._has_shipped_likelihood and not is_replaced else None

    def validate(self, estimator: Estimator | Own | None = None, *, to_fit: bool = True) -> None:
        """Raise `InputError` unless the subclass keeps to the interface and suits the estimator.

        Args:
            estimator: The estimator that is to fit the model, if it is known.
            to_fit: False for a model that only simulates data for other models. It then needs
                neither a likelihood nor a `fit`.
        """
        can_simulate = type(self).simulate is not Model.simulate
        contract.check_class(
            self, can_simulate, can_fit=self.has_likelihood or self._has_own_fit or not to_fit
        )
        _ = self._limits  # which checks the bounds
        contract.check_quantities(self)
        if isinstance(estimator, Own):
            self._require_own_fit()
        elif estimator is not None and not self.has_likelihood:
            raise contract.lacks(self, "log_likelihood(params, data) for any estimator but own")

    def fit_with(
        self,
        estimator: str | Estimator | Own,
        data: Data,
        start: Params | None = None,
        restrict: Hypotheses | None = None,
    ) -> Fit:
        """Fit the data by the given estimator. Studies and bootstraps call this.

        The arguments and the result are those of `fit`.
        """
        if data is None:
            raise InputError("the data is None: simulate must return what it draws")
        chosen = shipped("estimator", estimator) if isinstance(estimator, str) else estimator
        if restriction := as_restriction(restrict, self):
            chosen = self._under_restriction(chosen)
        origin = Origin(self, data, chosen, start, restriction)
        if isinstance(chosen, Own):
            self._require_own_fit()
            return origin.claim(contract.checked_fit(self, chosen.run(self.fit, data)))
        likelihood = self.likelihood(data)
        if start is None and needs_start(chosen):
            start = self.guess(data)
        point = None if start is None else self.point(start)
        return origin.claim(estimate(chosen, likelihood, point, restriction))

    def fit_at(self, estimates: Params, data: Data, converged: bool = True) -> Fit:
        """Turn estimates that you have computed into a `Fit`, for use in your own `fit`.

        Args:
            estimates: The parameters by name.
            data: The data that they were estimated from.
            converged: Whether the estimation succeeded.

        Returns:
            A `Fit` with the log-likelihood at the estimates, and standard errors from the
            observed information. Those hold only if the estimates are the maximum.
        """
        likelihood, point = self.likelihood(data), self.point(estimates)
        on_boundary = (point == likelihood.lower) | (point == likelihood.upper)
        return likelihood.fit_at(point, likelihood.value(point), converged, on_boundary=on_boundary)

    def likelihood_from(self, function: Value, with_gradient: Gradient | None = None) -> Likelihood:
        """Build a `Likelihood` from a plain function, for use in your own `likelihood`.

        Args:
            function: Takes parameters by name, and returns the log-likelihood.
            with_gradient: Takes the same, and returns the log-likelihood and its gradient in the
                order of `parameters`. Without it, the gradient is found numerically.

        Returns:
            A `Likelihood` with the model's parameters and bounds.
        """
        likelihood = NumericalLikelihood(self.parameters, self._limits, function, with_gradient)
        likelihood.positive = self._positive
        return likelihood

    def derived_estimates(self, fit: Fit) -> tuple[dict[str, float], dict[str, float]]:
        """The derived quantities at a fit's estimates, with standard errors by the delta method.

        Parameters on the boundary count as fixed. A quantity that depends on an unidentified
        parameter is NaN.

        Returns:
            Two dicts by name, of the values and of their standard errors.
        """
        values = self.derived(fit.params)
        if not values or fit.covariance is None:
            return values, dict.fromkeys(values, math.nan)
        return delta_method.estimates(values, self._derived_jacobian(fit), fit)

    def point(self, params: Params) -> Floats:
        """Turn parameters by name into a vector in the order of `parameters`.

        Raises:
            InputError: If a name is unknown or missing, or a value is not a finite number.
        """
        if type(params) is dict and len(params) == len(self.parameters):  # the usual case, quickly
            values = [params.get(name, math.nan) for name in self.parameters]
            if {*map(type, values)} <= {float, int} and math.isfinite(sum(values)):
                return np.array(values, float)
        if not isinstance(params, Mapping):
            raise InputError(f"parameters must be a dict by name, not {reprlib.repr(params)}")
        params = self._flattened(params)
        for name in params:
            one_of("parameter", name, self.parameters)
        if missing := [name for name in self.parameters if name not in params]:
            raise InputError(f"no value for {', '.join(missing)}")
        return np.array([number(name, params[name]) for name in self.parameters])

    def named(self, point: Floats) -> dict[str, float]:
        """Turn a vector in the order of `parameters` into a dict by name."""
        return by_name(self.parameters, point)

    # What shipped models refine

    def _flattened(self, params: Params) -> dict[str, object]:
        """The parameters with one name for each number."""
        return dict(params)

    def _example(self) -> dict[str, float]:
        """Parameters inside the bounds."""
        inside = [_inside(low, high) for low, high in self._limits.T.tolist()]
        return dict(zip(self.parameters, inside, strict=True))

    def _direct_maximum(self, data: Data, /) -> Fit:
        """The maximum of the likelihood, by a method that is particular to the model."""
        raise NotImplementedError

    @property
    def _has_scores(self) -> bool:
        """Whether `_scores` works: the model has likelihood terms that match its likelihood."""
        return subclassing.has_likelihood_terms(type(self))

    def _scores(self, fit: Fit, data: Data) -> Floats:
        """[term, parameter]: the gradient of each term of the log-likelihood, at the estimates."""
        return delta_method.numerical_jacobian(
            lambda params: contract.checked_terms(self, self.log_likelihood_terms(params, data)),
            fit,
            self._limits,
        )

    @property
    def _has_residual_test(self) -> bool:
        return overrides(self, "residual_p_value")

    def _residual_statistic(self, params: Params, data: Data) -> float:
        """The statistic of the residual test. The larger it is, the worse the model fits."""
        return -math.log(max(self.residual_p_value(params, data), math.ulp(0)))

    def _unidentified_under(self, restriction: Restriction) -> Sequence[str]:
        """The parameters that no data could determine while the restriction holds."""
        return ()

    def _derived_jacobian(self, fit: Fit) -> Floats:
        """[quantity, parameter]: the derivatives of the derived quantities, at the estimates."""
        return delta_method.numerical_jacobian(
            lambda params: list(self.derived(params).values()), fit, self._limits
        )

    @cached_property
    def _limits(self) -> Floats:
        """The bounds as [lower or upper, parameter]."""
        return contract.limits_of(self, defaults={})

    @cached_property
    def _has_shipped_likelihood(self) -> bool:
        """Whether the likelihood and its domain are those of the shipped class."""
        changes_it = overrides(self, "likelihood", "log_likelihood", "parameters", "bounds")
        return not changes_it and self._has_class_bounds

    @property
    def _has_class_bounds(self) -> bool:
        return "bounds" not in vars(self)

    @property
    def _has_direct_maximum(self) -> bool:
        is_given = type(self)._direct_maximum is not Model._direct_maximum
        return is_given and self._has_shipped_likelihood

    @property
    def _has_own_fit(self) -> bool:
        return type(self).fit is not Model.fit or self._has_direct_maximum

    @property
    def _general_estimator(self) -> str:
        """The best estimator that works from the likelihood alone."""
        return "profile" if self.exact_estimator == "profile" else "lbfgsb"

    def _under_restriction(self, estimator: Estimator | Own) -> Estimator:
        """The estimator of a restricted fit. A direct maximum gives way to a general method."""
        if not self.has_likelihood:
            raise contract.lacks(self, "log_likelihood(params, data) for a restricted fit")
        if not isinstance(estimator, Own):
            return estimator
        if overrides(self, "fit"):
            raise InputError(
                f"{contract.member(self, 'fit')} takes no restriction: use the estimator "
                f"{self._general_estimator}"
            )
        general: Estimator = shipped("estimator", self._general_estimator)
        return general

    def _require_own_fit(self) -> None:
        if not self._has_own_fit:
            raise InputError(f"the estimator own needs {type(self).__name__} to define fit(data)")


def _inside(low: float, high: float) -> float:
    if low < 0 < high:
        return 0.0
    if math.isfinite(high - low):
        return (low + high) / 2
    return low + 1 if math.isfinite(low) else high - 1
