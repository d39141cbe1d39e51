"""Models, starts, estimators and clusters as plain data: a `_target_` and its options."""

import inspect
import json
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from hawkes_study.checks import InputError, one_of

Spec = Mapping[str, Any]


def build(spec: Spec) -> Any:
    """Call the target with its options."""
    options = {key: value for key, value in spec.items() if key != "_target_"}
    factory = target(spec)
    signature = inspect.signature(factory)
    if all(option.kind is not option.VAR_KEYWORD for option in signature.parameters.values()):
        for key in options:
            one_of(f"option of {spec['_target_']}", key, signature.parameters)
    try:
        signature.bind(**options)
    except TypeError as error:
        raise InputError(f"{spec['_target_']}: {error}") from None
    return factory(**options)


def built(spec: Spec) -> Any:
    """`build`, with one object shared by all equal specs."""
    return _built(json.dumps(spec))


@lru_cache(maxsize=1024)
def _built(text: str) -> Any:
    return build(json.loads(text))


def target(spec: Spec) -> Callable[..., Any]:
    if not isinstance(spec, Mapping) or not isinstance(spec.get("_target_"), str):
        raise InputError(f"{spec!r} needs a _target_, such as my_module.MyClass")
    return _resolve(spec["_target_"])


@cache
def _resolve(name: str) -> Callable[..., Any]:
    try:
        factory: Callable[..., Any] = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import _target_ {name!r}: {error}") from error
    return factory


def option_defaults(spec: Spec) -> dict[str, Any]:
    """Each option that the target takes, with its default."""
    return _defaults(target(spec))


@cache
def _defaults(factory: Callable[..., Any]) -> dict[str, Any]:
    return {name: option.default for name, option in inspect.signature(factory).parameters.items()}


@cache
def shipped(group: str, name: str) -> Any:
    """The component that the package's config group holds under this name."""
    folder = files("hawkes_study.conf") / group
    names = sorted(entry.name.removesuffix(".yaml") for entry in folder.iterdir())
    text = (folder / f"{one_of(group, name, names)}.yaml").read_text(encoding="utf-8")
    return build(yaml.safe_load(text))
