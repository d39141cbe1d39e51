"""A study or overrides given in Python, with objects as values, as the plain data of a config."""

import itertools
import os
import pkgutil
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.components import is_factory
from hawkes_study.config.axes import DEFINED_UNDER
from hawkes_study.study.modules import Source
from hawkes_study.study.objects import spec_of

AXIS = re.compile(rf"(?:grid|parts\.[^.]+)\.({'|'.join(DEFINED_UNDER)})")
COMPONENT = re.compile(r"model(\..*)?|(models|starts|estimators|statistics)\..*")


class PythonValues:
    """Turns Python values into plain data, and collects what their objects need.

    Attributes:
        modules: The modules that hold the pickled objects.
        definitions: The spec of each object in a grid, by the config's key that it belongs under.
    """

    def __init__(self) -> None:
        self.modules: dict[str, Source] = {}
        self.definitions: dict[str, Any] = {}

    def plain(self, key: str, value: Any) -> Any:
        """The value at this dotted key of the config, as plain data."""
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, os.PathLike):
            return escaped(os.fspath(value))
        if isinstance(value, Mapping):
            if str(value.get("_target_")).startswith("__main__."):
                return self._in_main(key, value)
            return {k: self.plain(f"{key}.{k}".lstrip("."), item) for k, item in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.plain(key, item) for item in value]
        if axis := AXIS.fullmatch(key):
            return self._defined(DEFINED_UNDER[axis[1]], value)
        if COMPONENT.fullmatch(key):
            return escaped(dict(spec_of(value, self.modules)))
        raise InputError(f"{key} must be a number, text, list or dict, not {type(value).__name__}")

    def _in_main(self, key: str, spec: Mapping[str, Any]) -> dict[str, Any]:
        """A worker has no such module, so a target in a script or notebook is sent by value."""
        options = {k: self.plain(f"{key}.{k}", item) for k, item in spec.items() if k != "_target_"}
        try:
            found = pkgutil.resolve_name(spec["_target_"])
        except (AttributeError, ImportError, ValueError) as error:
            raise InputError(f"cannot find _target_ {spec['_target_']!r}: {error}") from error
        if not str(found.__module__) == "__main__":
            raise InputError(f"{spec['_target_']} is not defined in the script or notebook itself")
        return dict(spec_of(found, self.modules)) | options

    def _defined(self, section: str, value: Any) -> str:
        """Add a grid's object to `definitions`, and return its name: its class's or function's."""
        spec = escaped(dict(spec_of(value, self.modules)))
        source = value.func if isinstance(value, partial) else value
        stem = source.__name__ if is_factory(source) else type(source).__name__
        stem = stem.strip("<>")  # of a lambda
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        name = next(n for n in names if self.definitions.get(f"{section}.{n}", spec) == spec)
        self.definitions[f"{section}.{name}"] = spec
        return name


def escaped(value: Any) -> Any:
    """Plain data, written so that a ${ in its text is not taken for a reference."""
    if isinstance(value, Mapping):
        return {key: escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(escaped, value))
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
