"""Models, starts, estimators and clusters as plain data: a `_target_` and its options."""

import inspect
import json
import pkgutil
import traceback
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial, update_wrapper
from importlib.resources import files
from typing import Any

import yaml

from hawkes_study.checks import InputError, one_of

Spec = Mapping[str, Any]


def build(spec: Spec) -> Any:
    """Call the target with its options, or with Hydra's `_partial_: true` only bind them.

    An option that is a spec itself is built first.
    """
    factory, is_partial = target(spec), bool(spec.get("_partial_"))
    options = {key: value for key, value in spec.items() if key not in ("_target_", "_partial_")}
    _check_options(spec["_target_"], tuple(options), is_partial)
    options |= {key: build(inner) for key, inner in nested(spec).items()}
    return (
        update_wrapper(partial(factory, **options), factory) if is_partial else factory(**options)
    )


@cache
def _check_options(name: str, options: tuple[str, ...], is_partial: bool) -> None:
    signature = inspect.signature(_resolve(name))
    if all(option.kind is not option.VAR_KEYWORD for option in signature.parameters.values()):
        for key in options:
            one_of(f"option of {name}", key, signature.parameters)
    try:
        (signature.bind_partial if is_partial else signature.bind)(**dict.fromkeys(options))
    except TypeError as error:
        hint = ". If the function is itself the start or estimator, add _partial_: true"
        raise InputError(f"{name}: {error}{hint * inspect.isfunction(_resolve(name))}") from None


def nested(spec: Spec) -> dict[str, Spec]:
    """The options that are specs themselves, such as the start inside a multistart."""
    return {
        k: value for k, value in spec.items() if isinstance(value, dict) and "_target_" in value
    }


def built(spec: Spec) -> Any:
    """`build`, with one object shared by all equal specs."""
    return _built(json.dumps(spec))


@lru_cache(maxsize=1024)
def _built(text: str) -> Any:
    return build(json.loads(text))


def call_hook(component: object, name: str, *arguments: object) -> None:
    """Call a method that a start or estimator need not have."""
    if hook := getattr(component, name, None):
        hook(*arguments)


def forget() -> None:
    """Drop what was imported and built, after a user's module has changed."""
    for remembered in (_check_options, _built, _resolve, _defaults):
        remembered.cache_clear()


def target(spec: Spec) -> Callable[..., Any]:
    if not isinstance(spec, Mapping) or not isinstance(spec.get("_target_"), str):
        raise InputError(f"{spec!r} needs a _target_, such as my_module.MyClass")
    return _resolve(spec["_target_"])


@cache
def _resolve(name: str) -> Callable[..., Any]:
    try:
        factory: Callable[..., Any] = pkgutil.resolve_name(name)
    except Exception as error:  # importing a user's module can raise anything
        frames = traceback.extract_tb(error.__traceback__)
        places = [f" ({f.filename}, line {f.lineno})" for f in frames if f.name == "<module>"]
        raise InputError(
            f"cannot import _target_ {name!r}: {type(error).__name__}: {error}{''.join(places[:1])}"
        ) from error
    if not callable(factory):
        raise InputError(f"_target_ {name!r} must be a class or a function")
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
