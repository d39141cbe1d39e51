"""Users' own modules: read once, then imported from that text on the driver and on workers.

So a worker needs no access to the files, and an edit during a run changes nothing in it.
"""

import ast
import importlib.abc
import importlib.util
import linecache
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from hawkes_study import components
from hawkes_study.checks import InputError

SAVED = "user_modules"  # where a result folder keeps them, beside its config.yaml
SUBFOLDERS = ("", "study", "model", "start", "estimator", SAVED)


@dataclass(frozen=True)
class Source:
    file: str
    text: str

    @property
    def is_package(self) -> bool:
        return Path(self.file).name == "__init__.py"


Modules = Mapping[str, Source]


def read_modules(config: Mapping[str, Any], folders: Iterable[Path]) -> Modules:
    """The modules in these folders that the config's targets name, and those that they import."""
    roots = [folder.resolve() / name for folder in folders for name in SUBFOLDERS]
    names = list(targets_in(config))
    for top in {name.partition(".")[0] for name in names} & sys.stdlib_module_names:
        if source := find_source(top, roots):
            raise InputError(f"rename {source.file}: Python has a module named {top}")
    return reachable(names, roots, {})


def install(modules: Modules) -> None:
    """Make these the users' modules of this process, in place of any earlier ones."""
    if modules == _importer.modules:
        return
    replaced = {name.partition(".")[0] for name in [*_importer.modules, *modules]}
    for name in [name for name in sys.modules if name.partition(".")[0] in replaced]:
        del sys.modules[name]
    _importer.modules = modules
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)
    components.forget()
    texts_behind.cache_clear()


@cache
def texts_behind(target: str) -> dict[str, str]:
    """The text of a target's module and of the neighbours that it imports, by name.

    It is empty for this package's own targets.
    """
    top = target.replace(":", ".").partition(".")[0]
    roots = []
    if not _importer.provides(top):  # installed, or on the user's own path
        components.target({"_target_": target})
        module = sys.modules[top]
        homes = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
        roots = [Path(home).parent for home in homes if home]
    installed = any(root.name in ("site-packages", "dist-packages") for root in roots)
    found = reachable([target], roots, _importer.modules, within=top if installed else None)
    return {name: source.text for name, source in found.items()}


def reachable(
    names: Iterable[str], roots: Sequence[Path], known: Modules, within: str | None = None
) -> Modules:
    """Follow import statements, without running them."""
    found: dict[str, Source] = {}
    waiting, seen = [name.replace(":", ".") for name in names], {""}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        foreign = top in sys.stdlib_module_names or top == "hawkes_study"
        if name in seen or foreign or within not in (None, top):
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        if source := known.get(name) or find_source(name, roots):
            found[name] = source
            waiting += imports_in(name, source)
    return found


def find_source(name: str, roots: Sequence[Path]) -> Source | None:
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    for root in roots:
        stem = root.joinpath(*name.split("."))
        for file in (stem / "__init__.py", stem.with_suffix(".py")):
            if file.is_file():
                try:
                    return Source(str(file), importlib.util.decode_source(file.read_bytes()))
                except (SyntaxError, UnicodeError) as error:
                    raise InputError(f"cannot read {file}: {error}") from error
    return None


def imports_in(name: str, source: Source) -> Iterator[str]:
    try:
        tree = ast.parse(source.text)
    except SyntaxError:  # reported if the module is ever imported
        return
    package = name.split(".") if source.is_package else name.split(".")[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, a.name])) for a in node.names)


def targets_in(config: Any) -> Iterator[str]:
    if isinstance(config, Mapping):
        if isinstance(config.get("_target_"), str):
            yield config["_target_"]
        for value in config.values():
            yield from targets_in(value)


class _Importer(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self.modules: Modules = {}

    def provides(self, name: str) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for module in self.modules)

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if source := self.modules.get(name):
            return importlib.util.spec_from_loader(name, _Loader(source))
        # What is left is a folder without an __init__.py.
        return ModuleSpec(name, None, is_package=True) if self.provides(name) else None


class _Loader(importlib.abc.SourceLoader):
    def __init__(self, source: Source) -> None:
        self.source = source

    def get_filename(self, name: str) -> str:
        return self.source.file

    def get_data(self, path: str) -> bytes:
        return self.source.text.encode()

    def get_source(self, name: str) -> str:
        return self.source.text

    def get_code(self, name: str) -> Any:
        file, text = self.source.file, self.source.text
        linecache.cache[file] = (len(text), None, text.splitlines(True), file)  # for tracebacks
        return compile(text, file, "exec", dont_inherit=True)


_importer = _Importer()
