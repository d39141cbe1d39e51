"""Checks that a subclass of `Model` keeps to the interface. Each error says what to change."""

from __future__ import annotations

import inspect
import math
import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study.checks import InputError, one_of
from hawkes_study.estimators.fit import Fit
from hawkes_study.kernels.arrays import Floats

if TYPE_CHECKING:
    from hawkes_study.models.model import Bounds, Model, Params

# How the pipeline calls the methods that a subclass may define.
CALLS = {
    "simulate": ("params", "size", "seed"),
    "log_likelihood": ("params", "data"),
    "log_likelihood_terms": ("params", "data"),
    "fit": ("data",),
    "guess": ("data",),
    "check": ("params",),
    "derived": ("params",),
}


def check_class(model: Model, can_simulate: bool, can_fit: bool) -> None:
    names = getattr(model, "parameters", None)
    if not (
        isinstance(names, list | tuple)
        and all(isinstance(name, str) for name in names)
        and len(set(names)) == len(names) > 0
    ):
        raise InputError(
            f"{member(model, 'parameters')} must list distinct names, such as ['mu', 'sigma'], "
            f"not {names!r}"
        )
    if not can_simulate:
        raise lacks(model, "simulate(params, size, seed)")
    if not can_fit:
        raise lacks(model, "log_likelihood(params, data) or fit(data)")
    for method, arguments in CALLS.items():
        try:
            inspect.signature(getattr(model, method)).bind(*arguments)
        except TypeError:
            raise lacks(model, f"{method} as {method}(self, {', '.join(arguments)})") from None


def check_quantities(model: Model) -> None:
    if shared := set(model.parameters) & set(model.quantities):
        raise InputError(f"{member(model, 'derived')} returns {min(shared)}, which is a parameter")


def check_derived(model: Model, params: Params) -> None:
    """Raise `InputError` if `derived` returns a name that is not in `quantities` at `params`.

    Such a quantity would vanish from the tables.
    """
    names = numbers(member(model, "derived"), model.derived(dict(params)))
    if unlisted := [name for name in names if name not in model.quantities]:
        raise InputError(
            f"{member(model, 'derived')} returns {unlisted[0]}: list all its names as `quantities`"
        )


def limits_of(model: Model, defaults: Bounds) -> Floats:
    """The bounds as [lower or upper, parameter], from `defaults` where it lists none."""
    if not isinstance(model.bounds, Mapping):
        raise InputError(f"{member(model, 'bounds')} must be a dict by name, not {model.bounds!r}")
    limits = dict.fromkeys(model.parameters, (-math.inf, math.inf))
    for name, pair in {**defaults, **model.bounds}.items():
        one_of(f"parameter in {member(model, 'bounds')}", name, model.parameters)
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


def quantities_of(model: Model, trial: Mapping[str, float]) -> tuple[str, ...]:
    """The names that the model's `derived` returns at the trial point."""
    try:
        with np.errstate(all="ignore"):  # NumPy's floats can be divided by 0
            values = model.derived({name: np.float64(value) for name, value in trial.items()})
    except Exception as error:
        raise InputError(
            f"{member(model, 'derived')} raised {error!r} at the trial point {trial}: mend it, or "
            "list its names as `quantities`"
        ) from error
    return tuple(numbers(member(model, "derived"), values))


def checked_fit(model: Model, result: Fit | dict[str, float]) -> Fit:
    """What the model's own `fit` returned, as a `Fit` in the order of its parameters."""
    source = member(model, "fit")
    # Bare estimates may not be a maximum, so the curvature gives them no standard errors.
    fit = result if isinstance(result, Fit) else Fit(result, {}, math.nan)
    params, errors = numbers(source, fit.params), numbers(source, fit.std_errors)
    for name in params | errors:
        one_of(f"parameter from {source}", name, model.parameters)
    if missing := [name for name in model.parameters if name not in params]:
        raise InputError(f"{source} gave no value for {', '.join(missing)}")
    if fit.covariance is not None and np.shape(fit.covariance) != (len(params),) * 2:
        raise InputError(f"the covariance from {source} needs a row and column for each parameter")
    return replace(
        fit,
        params={name: params[name] for name in model.parameters},
        std_errors={name: errors.get(name, math.nan) for name in model.parameters},
    )


def checked_terms(model: Model, result: ArrayLike) -> Floats:
    terms = np.asarray(result, float)
    if terms.ndim != 1:
        raise InputError(
            f"{member(model, 'log_likelihood_terms')} must return one number for each "
            f"observation, not the shape {terms.shape}"
        )
    return terms


def numbers(source: str, result: Mapping[str, float]) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in result.items()}
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"{source} must return a dict of numbers by name, not {reprlib.repr(result)}"
        ) from None


def lacks(model: object, what: str) -> InputError:
    """The error for a model that does not define `what`."""
    return InputError(f"{type(model).__name__} must define {what}")


def member(model: object, name: str) -> str:
    """A member's name for a message, such as "MyModel.fit"."""
    return f"{type(model).__name__}.{name}"
