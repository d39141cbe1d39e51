"""What a study asks of any model. Of `size` and `duration`, one is always None."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from hawkes_study.checks import InputError, whole
from hawkes_study.estimators import Estimator, Own, prepare_estimator
from hawkes_study.estimators.restrictions import Restriction
from hawkes_study.inheritance import is_shipped, overrides
from hawkes_study.models import contract
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.model import MAX_EVENTS, Model, Params


def flattened(model: Model, params: Params) -> dict[str, object]:
    """The parameters with one name for each entry of an array. Values are not checked."""
    return model._flattened(params)


def checked_truth(model: Model, params: Params) -> dict[str, float]:
    """True parameters as floats in the model's order. Raises `InputError` if it refuses them."""
    truth = model.named(model.point(params))
    model.check(dict(truth))
    contract.check_derived(model, truth)
    return truth


def check_length(model: Model, truth: Params, size: int | None, duration: float | None) -> None:
    """Raise `InputError` unless the model can simulate a path of this length."""
    if duration is None:
        whole("sample_size", size, high=MAX_EVENTS)
    elif not (isinstance(model, HawkesModel) and model._takes_duration):
        raise InputError(f"{type(model).__name__} takes a sample_size, not a duration")
    if _has_hawkes_limits(model):
        assert isinstance(model, HawkesModel)
        model._checked_events(model.point(truth), size, duration)


def simulator(
    model: Model, truth: Params, size: int | None, duration: float | None
) -> Callable[[np.random.Generator], object]:
    """A function that draws one data set from a generator. What can be is checked once, here."""
    if isinstance(model, HawkesModel) and not overrides(model, "simulate"):
        return model._simulator(truth, size, duration)
    check_length(model, truth, size, duration)
    simulate: Callable[..., object] = model.simulate
    options = {} if duration is None else {"duration": duration}
    return lambda rng: simulate(dict(truth), size, rng, **options)


def memory_needed(model: Model, truth: Params, size: int | None, duration: float | None) -> int:
    """Bytes at the peak of simulating, fitting and testing one path; 0 if that is unknown."""
    if not _has_hawkes_limits(model):
        return 0
    assert isinstance(model, HawkesModel)
    return int(model._checked_events(model.point(truth), size, duration) * model._bytes_per_event)


def has_same_likelihood(source: Model, fitted: Model) -> bool:
    """Whether `fitted` is the model that `source` simulates, so that true values exist for it.

    That takes the same class, since a subclass may differ in any way, and the same settings.
    """
    if type(source) is not type(fitted):
        return False
    ours, theirs = _settings(source), _settings(fitted)
    return source is fitted or (
        ours.keys() == theirs.keys() and all(_equal(ours[name], theirs[name]) for name in ours)
    )


def can_fit(fitted: Model, source: Model) -> bool:
    """False if `fitted` is known not to take the data that `source` simulates."""
    if overrides(source, "simulate") or overrides(fitted, "likelihood", "fit"):
        return True
    if isinstance(fitted, HawkesModel) and isinstance(source, HawkesModel):
        return fitted._can_fit(source)
    return True


def event_type_count(model: Model) -> int:
    """How many types of event the model tells apart; 0 if it has none."""
    return len(model.event_types) if isinstance(model, HawkesModel) else 0


def exact_estimator(model: Model, restriction: Restriction | None) -> str | None:
    """The name of an estimator that always finds the maximum under the restriction, if any."""
    exact = model.exact_estimator
    return None if restriction and exact == "own" else exact


def prepare(
    model: Model, estimator: Estimator | Own | None, restrict: Restriction | None = None
) -> None:
    """Import and compile what fitting by this estimator needs, or with None what simulating does.

    No method that a subclass of the model overrides is called.
    """
    if estimator is not None:
        prepare_estimator(model._under_restriction(estimator) if restrict else estimator)
    if isinstance(model, HawkesModel):
        if estimator is None:
            model._compile_simulator()
        else:
            model._compile_fit(estimator, restrict)


def _has_hawkes_limits(model: Model) -> bool:
    """A subclass with both its own simulator and its own check sets its own limits."""
    return isinstance(model, HawkesModel) and not (
        overrides(model, "simulate") and overrides(model, "check")
    )


def _settings(model: Model) -> dict[str, object]:
    """The attributes that may affect the likelihood."""
    cls = type(model)
    ignored = {
        name
        for ancestor in cls.__mro__
        for name, member in vars(ancestor).items()
        if isinstance(member, cached_property)
    }
    if isinstance(model, HawkesModel) and is_shipped(cls):
        ignored.update(model._simulation_settings)
    settings = {name: value for name, value in vars(model).items() if name not in ignored}
    return settings | {"bounds": model._limits}


def _equal(first: object, second: object) -> bool:
    try:
        return bool(first == second)
    except ValueError:  # arrays have no single truth value
        return np.array_equal(first, second)  # type: ignore[arg-type]
