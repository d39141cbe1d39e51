"""Turn a model, start, estimator or statistic that is given as a Python object into a spec.

What a worker could not import is pickled by value into a small module. From there on it travels,
is saved and is replayed as the user's other modules are.
"""

import base64
import inspect
import io
import pickle
import sys
import textwrap
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property, lru_cache, partial
from types import ModuleType
from typing import Any

import cloudpickle

from hawkes_study.checks import InputError
from hawkes_study.components import Spec, defaults_of, is_factory
from hawkes_study.digests import digest
from hawkes_study.inheritance import is_shipped
from hawkes_study.study.fingerprints import fingerprint
from hawkes_study.study.modules import PICKLED, Source, is_users_module, read_from_path
from hawkes_study.study.source_digest import source_digest

TEMPLATE = '''\
"""{name} from a Python session, pickled by value."""

import base64
import pickle


def _uses():
    import {imports}


component = pickle.loads(base64.b64decode("""
{data}
"""))
'''
CachedFunction = type(lru_cache(abs))


def spec_of(value: object, modules: dict[str, Source]) -> Spec:
    """The spec of an object, class or function. Any module that it needs is added to `modules`."""
    factory, options = _factory_and_options(value)
    spec: dict[str, Any] = {}
    if is_factory(factory) and is_shipped(factory):
        spec["_target_"] = f"{factory.__module__}.{factory.__qualname__}"
    else:
        spec["_target_"] = f"{_add_pickled(factory, modules)}.component"
    if is_factory(factory) and not inspect.isclass(factory):
        spec["_partial_"] = True
    return spec | _with_lists_for_tuples(factory, options)


def _factory_and_options(value: Any) -> tuple[Any, dict[str, Any]]:
    """The class or function and the options that make this value, so that those can be grid axes.

    A value that plain options cannot rebuild exactly is returned whole, with no options.
    """
    if isinstance(value, partial):
        if is_factory(value.func) and not value.args and _are_plain(value.keywords):
            return value.func, dict(value.keywords)
    elif not is_factory(value):
        with suppress(Exception):  # the class need not keep its arguments
            options = {
                name: vars(value)[name] for name in inspect.signature(type(value)).parameters
            }
            if (
                _are_plain(options)
                and fingerprint(type(value)(**options)).digest == fingerprint(value).digest
            ):
                return type(value), options
    return value, {}


def _with_lists_for_tuples(factory: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The options as a config can hold them. A default tuple is left out, as it is in YAML."""
    tuples = {name: value for name, value in options.items() if type(value) is tuple}
    others = {name: value for name, value in options.items() if name not in tuples}
    lists = {
        name: _as_lists(value)
        for name, value in tuples.items()
        if repr(value) != repr(defaults_of(factory).get(name))
    }
    return {**others, **lists, "_tuples_": list(lists)} if lists else others


def _as_lists(value: object) -> object:
    return list(map(_as_lists, value)) if type(value) is tuple else value


def _are_plain(options: dict[str, Any]) -> bool:
    """Whether `build` can restore these options exactly from a config."""
    return all(_is_plain(value) or _is_plain_tuple(value) for value in options.values())


def _is_plain_tuple(value: object) -> bool:
    return type(value) is tuple and all(
        _is_plain_tuple(item) or (type(item) is not list and _is_plain(item)) for item in value
    )


def _is_plain(value: object) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_plain(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _add_pickled(value: Any, modules: dict[str, Source]) -> str:
    """Add a module that holds the pickled value, and return its name.

    The user's modules that the value imports only when it runs are added too, as text.
    """
    found = fingerprint(value)
    loaded = {name: sys.modules[name] for name in found.modules if name in sys.modules}
    own = {name: module for name, module in loaded.items() if is_users_module(module)}
    name = value.__name__ if is_factory(value) else type(value).__name__
    data = base64.b64encode(_by_value(name, value, list(own.values()))).decode()
    packages = {module.partition(".")[0] for module in loaded.keys() - own.keys()}
    late = read_from_path(found.late_imports)
    packages |= {name.partition(".")[0] for name in found.late_imports} - {""}
    text = TEMPLATE.format(
        name=name,
        imports=", ".join(sorted(packages | late.keys() | {"pickle"})),
        data=textwrap.fill(data, 100),
    )
    # The word "globals" makes every statement of those modules count.
    late_code = source_digest(frozenset(source.text for source in late.values()), "globals")
    module = PICKLED + digest(found.digest, late_code)[:24]
    modules |= {**late, module: Source(f"{module}.py", text, {"component": value})}
    return module


def _by_value(name: str, value: object, modules: list[ModuleType]) -> bytes:
    already = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack, io.BytesIO() as stream:
        for module in modules:
            if module.__name__ not in already:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Pickler(stream).dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(f"{name} cannot be sent to the workers: {error}") from error
        return stream.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle cannot send functools' caches by value."""

    def reducer_override(self, value: Any) -> object:
        if isinstance(value, cached_property):
            return cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, CachedFunction) and is_users_module(sys.modules[value.__module__]):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., object], settings: dict[str, Any]) -> object:
    return lru_cache(**settings)(function)
