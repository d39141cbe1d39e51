"""Build a component, once its `_target_` is known to be the kind of thing that its place calls for.

A config may come from a stranger, and calling just any function that it names would run commands.
"""

import inspect
import json
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from hawkes_study.checks import InputError
from hawkes_study.components import Spec, build, is_factory, nested, target
from hawkes_study.estimators.own import Own
from hawkes_study.inference.statistics import ShippedStatistic
from hawkes_study.models.model import Model
from hawkes_study.study.modules import PICKLED, installed_version, is_users_module

CALLS = {
    "start": ("model", "path", "truth", "rng"),
    "estimator": ("likelihood", "start"),
    "statistic": ("path", "fit", "rng"),
}
ROLES = ("model", *CALLS)


def build_cached(role: str, spec: Spec) -> Any:
    """The model, start, estimator or statistic. Equal specs share one object."""
    return _build(role, json.dumps(spec), installed_version())


@lru_cache(maxsize=4096)
def _build(role: str, text: str, modules_version: int) -> Any:
    """`modules_version` is only part of the cache's key."""
    spec = json.loads(text)
    _check(role, spec)
    return build(spec)


def defining_type(spec: Spec) -> Any:
    """The target if it is a class or a function, and else its class."""
    found = target(spec)
    return found if is_factory(found) else type(found)


def _check(role: str, spec: Spec) -> None:
    if not _suits(role, spec):
        arguments = ", ".join(CALLS.get(role, ()))
        rule = (
            f"a class with __call__(self, {arguments}), or a function of ({arguments}) with "
            "_partial_: true"
            if arguments
            else "a subclass of hawkes_study.Model"
        )
        raise InputError(f"the {role}'s _target_ must be {rule}, and {spec['_target_']} is not")
    _check_options(spec)


def _check_options(spec: Spec) -> None:
    for option, inner in nested(spec).items():
        if not (_is_users(inner) or any(_suits(role, inner) for role in ROLES)):
            raise InputError(
                f"the _target_ of {option} must be a model, start, estimator or statistic, or be "
                f"in a module of yours, and {inner['_target_']} is not"
            )
        _check_options(inner)


def _suits(role: str, spec: Spec) -> bool:
    """Whether the spec's target can play this role, judged without calling it."""
    definition = defining_type(spec)
    is_class = isinstance(definition, type)
    if is_class == bool(spec.get("_partial_")):  # a function needs it, and a class must not have it
        return False
    if role == "model":
        return is_class and issubclass(definition, Model)
    if role == "estimator" and definition is Own:
        return True
    if role == "statistic" and is_class and issubclass(definition, ShippedStatistic):
        return True
    # Installed code must name its first argument as documented, to show what it is for.
    call = definition.__call__ if is_class else definition
    return _is_users(spec) or _argument_names(call)[:1] == [CALLS[role][0]]


def _argument_names(function: Callable[..., object]) -> list[str]:
    try:
        return [name for name in inspect.signature(function).parameters if name != "self"]
    except (TypeError, ValueError):  # compiled code may have no signature
        return []


def _is_users(spec: Spec) -> bool:
    """Whether the spec's target is in a module of the user's own, or was given as an object."""
    if re.fullmatch(rf"{PICKLED}\w+\.component", spec["_target_"]):
        return True
    module = sys.modules.get(defining_type(spec).__module__)
    return module is not None and is_users_module(module)
