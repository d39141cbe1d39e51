"""What `Model` adds to each subclass as it is defined."""

from __future__ import annotations

import inspect
from functools import wraps
from typing import TYPE_CHECKING

from hawkes_study.inheritance import is_newer

if TYPE_CHECKING:
    from hawkes_study.estimators import Estimator
    from hawkes_study.estimators.likelihood import Likelihood
    from hawkes_study.models.model import Data, Model, Params


def pair_likelihoods(cls: type[Model]) -> None:
    """Give a class that defines one of `log_likelihood` and `likelihood` the other to match.

    Each reads its partner from `cls` and not from the instance, so that a further subclass can
    call either through `super()`.
    """

    def log_likelihood(self: Model, params: Params, data: Data, /) -> float:
        likelihood: Likelihood = vars(cls)["likelihood"].__get__(self)(data)
        return likelihood.value(self.point(params))

    def likelihood(self: Model, data: Data, /) -> Likelihood:
        function = vars(cls)["log_likelihood"].__get__(self)
        return self.likelihood_from(lambda params: function(params, data))

    for given, partner in [("likelihood", log_likelihood), ("log_likelihood", likelihood)]:
        if is_newer(cls, given, than=partner.__name__):
            setattr(cls, given, inspect.getattr_static(cls, given))  # it may be a mixin's
            setattr(cls, partner.__name__, partner)


def let_fit_take_an_estimator(cls: type[Model]) -> None:
    """Extend a class's own `fit(data)` to `fit(data, start, estimator)`.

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
    ) -> object:
        return own_fit(self, data) if estimator is None else self.fit_with(estimator, data, start)

    signature = inspect.signature(own_fit)

    @wraps(own_fit)
    def fit(*arguments: Data, **options: Data) -> object:
        try:
            signature.bind(*arguments, **options)
        except TypeError:
            pass
        else:
            return own_fit(*arguments, **options)
        return general_fit(*arguments, **options)

    vars(fit)["takes_an_estimator"] = True
    cls.fit = fit  # type: ignore[method-assign, assignment]
