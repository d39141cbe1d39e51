"""Models, starts, estimators, statistics and clusters as plain data.

A *spec* is a dict that names a class or function under `_target_`, and gives its options under
the other keys.
"""

import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import cache, partial, update_wrapper
from importlib.resources import files
from typing import Any

from hawkes_study.checks import InputError, one_of

Spec = Mapping[str, Any]

# The keys of a spec that are not options. A config has only lists, so `_tuples_` names the options
# that were tuples in an object given in Python.
MARKERS = ("_target_", "_partial_", "_tuples_")


def build(spec: Spec) -> Any:
    """Make the component that a spec describes, by calling its target with its options.

    With Hydra's `_partial_: true`, the options are only bound. An option that is a spec itself is
    built first. A target that is an object is used as it is.
    """
    factory, options = target(spec), options_of(spec)
    if not is_factory(factory):
        if options:
            raise InputError(
                f"{spec['_target_']} is an object, not a class or function, so it takes no "
                f"options, such as {min(options)}"
            )
        return factory
    is_partial = bool(spec.get("_partial_"))
    _check_options(spec["_target_"], factory, tuple(options), is_partial)
    options |= {key: build(inner) for key, inner in nested(spec).items()}
    options |= {key: as_tuples(options[key]) for key in options if key in spec.get("_tuples_", ())}
    if is_partial:
        return update_wrapper(partial(factory, **options), factory)
    try:
        return factory(**options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"cannot make {spec['_target_']}: {_described(error, '__init__')}"
        ) from error


def as_tuples(value: object) -> object:
    """The value with a tuple in place of a list, and of each list within that."""
    return tuple(map(as_tuples, value)) if isinstance(value, list) else value


def is_factory(found: object) -> bool:
    """Whether this is a class or a function, which includes a decorated one."""
    return inspect.isclass(found) or (inspect.isroutine(found) and not isinstance(found, partial))


@cache
def _check_options(
    name: str, factory: Callable[..., object], options: tuple[str, ...], is_partial: bool
) -> None:
    signature = inspect.signature(factory)
    if all(option.kind is not option.VAR_KEYWORD for option in signature.parameters.values()):
        for key in options:
            one_of(f"option of {name}", key, signature.parameters)
    try:
        (signature.bind_partial if is_partial else signature.bind)(**dict.fromkeys(options))
    except TypeError as error:
        raise InputError(f"{name}: {error}") from None


def options_of(spec: Spec) -> dict[str, Any]:
    return {key: value for key, value in spec.items() if key not in MARKERS}


def nested(spec: Spec) -> dict[str, Spec]:
    """The options that are specs themselves, such as the start inside a multistart."""
    return {key: value for key, value in spec.items() if is_spec(value)}


def is_spec(value: object) -> bool:
    return isinstance(value, dict) and "_target_" in value


def target(spec: Spec) -> Any:
    """Import what the spec names, without calling it."""
    if not isinstance(spec, Mapping) or not isinstance(spec.get("_target_"), str):
        raise InputError(f"{spec!r} needs a _target_, such as my_module.MyClass")
    return resolve(spec["_target_"])


@cache
def resolve(name: str) -> Any:
    """Import the class, function or object with this dotted name."""
    parts = name.replace(":", ".").split(".")
    # Merely importing one of these can run a program.
    if parts[0] in sys.stdlib_module_names or "__main__" in parts:
        raise InputError(f"a _target_ must be ours or in a module of yours, and {name!r} is not")
    try:
        return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # importing a user's module can raise anything
        raise InputError(
            f"cannot import _target_ {name!r}: {_described(error, '<module>')}"
        ) from error


def _described(error: BaseException, function: str) -> str:
    """The error as text, with the file and line in `function` that it came from, if any."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f" ({f.filename}, line {f.lineno})" for f in frames if f.name == function]
    return f"{type(error).__name__}: {error}{''.join(places[:1])}"


def option_defaults(spec: Spec) -> dict[str, Any]:
    """Each option that the target takes, with its default."""
    factory = target(spec)
    return defaults_of(factory) if is_factory(factory) else {}


@cache
def defaults_of(factory: Callable[..., object]) -> dict[str, Any]:
    """Each argument of a class or function, with its default."""
    try:
        options = inspect.signature(factory).parameters
    except ValueError:  # compiled code may have no signature
        return {}
    return {name: option.default for name, option in options.items()}


def shipped_names(group: str) -> list[str]:
    """The names of the files in one of the package's config groups, such as "start"."""
    folder = files("hawkes_study.conf") / group
    return sorted(entry.name.removesuffix(".yaml") for entry in folder.iterdir())


@cache
def shipped_spec(group: str, name: str) -> Spec:
    """The spec in one file of one of the package's config groups."""
    import yaml  # only now, so that `--help` need not wait for it

    file = files("hawkes_study.conf") / group / f"{one_of(group, name, shipped_names(group))}.yaml"
    return dict(yaml.safe_load(file.read_text(encoding="utf-8")))


@cache
def shipped(group: str, name: str) -> Any:
    """The component that the package's config group holds under this name."""
    return build(shipped_spec(group, name))
