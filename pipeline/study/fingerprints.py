"""A digest of a live object's code and data, which is the same in a new process.

Pickles and Dask's tokens hold line numbers, file names and random ids, so they will not do.
"""

import dis
import hashlib
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from hawkes_study.study.modules import is_users_module

LAYOUT_ONLY = ("NOP", "EXTENDED_ARG", "NOT_TAKEN")  # instructions that depend on line breaks


Generator = np.random.Generator | np.random.RandomState | random.Random


@dataclass
class Fingerprint:
    digest: str = ""
    modules: set[str] = field(default_factory=set)  # the modules that the object refers to
    late_imports: set[str] = field(default_factory=set)  # modules imported inside its functions
    generators: list[Generator] = field(default_factory=list)  # their state is not in the digest


def fingerprint(value: object, only_data: bool = False) -> Fingerprint:
    """A digest of the value and all that it refers to, with what was met on the way.

    The user's own code counts by its bytecode, and installed code by its name. With `only_data`,
    bytecode is left out, and only the values that the user's code can reach count.
    """
    walk = _Walk(only_data)
    walk.found.digest = walk.digest(value)
    return walk.found


class _Walk:
    def __init__(self, only_data: bool) -> None:
        self.only_data, self.found = only_data, Fingerprint()
        self.seen: dict[int, tuple[str, object]] = {}  # holds each object, so that its id stays

    def digest(self, value: object) -> str:
        if type(value) in (type(None), bool, int, float, complex, str):
            return repr(value)
        if id(value) not in self.seen:
            self.seen[id(value)] = "a cycle", value
            content = value if isinstance(value, bytes) else self.content(value)
            self.seen[id(value)] = hashlib.sha256(content).hexdigest()[:24], value
        return self.seen[id(value)][0]

    def content(self, value: object) -> bytes:
        parts = [self.digest(part) for part in self.parts(value)]
        in_order = sorted(parts) if isinstance(value, set | frozenset) else parts
        return " ".join([type(value).__name__, *in_order]).encode()

    def parts(self, value: Any) -> Iterator[object]:
        if type(value) in (list, tuple, set, frozenset):
            yield from value
        elif type(value) in (dict, MappingProxyType):
            yield from value.items()
        elif isinstance(value, Generator):
            self.found.generators.append(value)
        elif isinstance(value, PurePath) and self.only_data:
            yield value.name  # since a module may be run from its copy in a result folder
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield from (value.dtype.str, value.shape, value.tobytes())
        elif isinstance(value, ModuleType):
            is_whole = self.is_users(value.__name__) and not self.only_data
            yield from _members(value) if is_whole else [value.__name__]
        elif isinstance(value, type):
            yield value.__qualname__
            if self.is_users(value.__module__):
                yield from (*value.__bases__, *_members(value))
        elif isinstance(value, FunctionType):
            yield from self.function_parts(value)
        elif isinstance(value, CodeType):
            yield from [] if self.only_data else _instructions(value)
        elif isinstance(value, property):
            yield from (value.fget, value.fset)
        elif isinstance(value, cached_property):
            yield value.func
        elif "__wrapped__" in dir(value):  # static and class methods, caches and numba's functions
            yield value.__wrapped__
            if self.is_users(type(value).__module__):
                yield from (type(value), *_members(value))
        else:
            yield from _pickled_parts(value)

    def function_parts(self, function: FunctionType) -> Iterator[object]:
        for variable in function.__closure__ or ():
            with suppress(ValueError):  # it has no value yet
                yield variable.cell_contents
        if not self.is_users(function.__globals__.get("__name__", "")):
            yield function.__qualname__
            return
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield from _members(function)
        steps = list(_all_instructions(function.__code__))
        attributes = [step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")]
        for step in steps:
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                yield (value := function.__globals__.get(step.argval))
                if isinstance(value, ModuleType) and self.is_users(value.__name__):
                    yield from map(vars(value).get, attributes)
            elif step.opname == "IMPORT_NAME":
                self.found.late_imports.add(step.argval)

    def is_users(self, module: str) -> bool:
        """Note the module, and say if it is the user's. One that is not loaded came by value."""
        self.found.modules.add(module)
        return module not in sys.modules or is_users_module(sys.modules[module])


def _members(owner: object) -> list[tuple[str, object]]:
    """Its attributes, without Python's own bookkeeping such as docstrings and line numbers."""
    return [
        (name, member)
        for name, member in sorted(vars(owner).items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    ]


def _pickled_parts(value: object) -> Iterator[object]:
    """What pickle would save, less the values that the object has merely cached."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # a lock or an open file, say
        return
    kind = type(value)
    for part in [recipe] if isinstance(recipe, str) else recipe:
        if isinstance(part, dict):
            is_cached = (isinstance(getattr(kind, str(key), None), cached_property) for key in part)
            part = [item for item, skip in zip(part.items(), is_cached, strict=True) if not skip]
        if part is not None and not (isinstance(part, list) and not part):
            yield list(part) if isinstance(part, Iterator) else part


def _instructions(code: CodeType) -> Iterator[object]:
    """The bytecode, in a form that layout does not change. Jumps count in instructions."""
    steps: list[tuple[dis.Instruction, str, object]] = []
    counts = {}
    for step in dis.get_instructions(code):
        counts[step.offset] = len(steps)
        if step.opcode in dis.haslocal and isinstance(step.argval, tuple):
            # Python 3.13 joins two of these where they are on one line.
            names = step.opname.replace("_BORROW", "").split("_FAST")[:2]
            steps += [(step, n.strip("_"), v) for n, v in zip(names, step.argval, strict=True)]
        elif step.opcode in dis.haslocal:
            steps.append((step, step.opname.partition("_FAST")[0], step.argval))
        elif step.opname == "KW_NAMES":  # which `dis` leaves unresolved in Python 3.11
            steps.append((step, step.opname, code.co_consts[step.arg or 0]))
        elif step.opname not in LAYOUT_ONLY:
            steps.append((step, step.opname, step.argval))
    yield code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    for step, name, argument in steps:
        yield name
        yield counts.get(step.argval) if step.opcode in dis.hasjrel else argument


def _all_instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """The instructions of the code, and of the functions and comprehensions inside it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _all_instructions(constant)
