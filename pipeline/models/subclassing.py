"""What `Model` adds to each subclass as it is defined."""

from __future__ import annotations

import inspect
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING

from hawkes_study.estimators.fit import Fit, Origin
from hawkes_study.estimators.own import Own, OwnWithOptions
from hawkes_study.inheritance import is_newer
from hawkes_study.models import contract

if TYPE_CHECKING:
    from hawkes_study.estimators import Estimator
    from hawkes_study.estimators.likelihood import Likelihood
    from hawkes_study.estimators.restrictions import Hypotheses
    from hawkes_study.models.model import Data, Model, Params

LIKELIHOODS = ("log_likelihood", "likelihood")


def pair_likelihoods(cls: type[Model]) -> None:
    """Give a class that defines one of `log_likelihood` and `likelihood` the other to match.

    One that defines only `log_likelihood_terms` gets both, from their sum.
    Each reads its partner from `cls` and not from the instance, so that a further subclass can
    call either through `super()`.
    """

    def log_likelihood(self: Model, params: Params, data: Data, /) -> float:
        likelihood: Likelihood = vars(cls)["likelihood"].__get__(self)(data)
        return likelihood.value(self.point(params))

    def likelihood(self: Model, data: Data, /) -> Likelihood:
        function = vars(cls)["log_likelihood"].__get__(self)
        return self.likelihood_from(lambda params: function(params, data))

    def sum_of_terms(self: Model, params: Params, data: Data, /) -> float:
        terms = vars(cls)["log_likelihood_terms"].__get__(self)(params, data)
        return float(contract.checked_terms(self, terms).sum())

    if all(is_newer(cls, "log_likelihood_terms", than) for than in LIKELIHOODS):
        for name, member in [
            ("log_likelihood_terms", inspect.getattr_static(cls, "log_likelihood_terms")),
            ("log_likelihood", sum_of_terms),
        ]:
            setattr(cls, name, member)
    for given, partner in [("likelihood", log_likelihood), ("log_likelihood", likelihood)]:
        if is_newer(cls, given, than=partner.__name__):
            setattr(cls, given, inspect.getattr_static(cls, given))  # it may be a mixin's
            setattr(cls, partner.__name__, partner)


def has_likelihood_terms(cls: type[Model]) -> bool:
    """Whether the class that gives `cls` its likelihood also gives that likelihood's terms."""
    givers = [base for base in cls.__mro__ if "log_likelihood_terms" in vars(base)]
    return len(givers) > 1 and not any(
        is_newer(cls, name, than="log_likelihood_terms") for name in LIKELIHOODS
    )


def let_fit_take_an_estimator(cls: type[Model]) -> None:
    """Extend a class's own `fit(data)` to `fit(data, start, estimator, restrict)`.

    Any call that the class's function accepts still goes straight to it.
    """
    own_fit = inspect.getattr_static(cls, "fit")
    if not inspect.isfunction(own_fit) or "takes_an_estimator" in vars(own_fit):
        return

    def general_fit(
        self: Model,
        data: Data,
        start: Params | None = None,
        estimator: str | Estimator | None = None,
        restrict: Hypotheses | None = None,
    ) -> object:
        if restrict is not None:
            return self.fit_with(estimator or self._general_estimator, data, start, restrict)
        return fit(self, data) if estimator is None else self.fit_with(estimator, data, start)

    signature = inspect.signature(own_fit)

    @wraps(own_fit)
    def fit(*arguments: Data, **options: Data) -> object:
        try:
            call = signature.bind(*arguments, **options)
        except TypeError:
            if len(arguments) == 2 and not options:  # the class's function cannot take the data
                raise
        else:
            return _with_origin(own_fit(*arguments, **options), call)
        return general_fit(*arguments, **options)

    vars(fit)["takes_an_estimator"] = True
    cls.fit = fit  # type: ignore[method-assign, assignment]


def _with_origin(result: object, call: inspect.BoundArguments) -> object:
    """What a class's own `fit` returned, with the model and data attached if it is a `Fit`."""
    if not isinstance(result, Fit) or len(call.args) < 2:
        return result
    model, data, *more = call.args
    if not (more or call.kwargs):
        return replace(result, origin=Origin(model, data, Own(), None, None))
    if result.origin and result.origin.model is model:  # the options went on to Model.fit
        return result
    estimator = OwnWithOptions(tuple(more), call.kwargs)
    return replace(result, origin=Origin(model, data, estimator, None, None))
