"""Users' own modules: read once, then imported from that text on the driver and on workers.

So a worker needs no access to the files, and an edit during a run changes nothing in it. Pickling
them by value would not do: it loses imports inside functions, and can be stored for no replay.
"""

import ast
import importlib.abc
import importlib.util
import linecache
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from hawkes_study import components
from hawkes_study.checks import InputError

SAVED_MODULES = "user_modules"  # where a result folder keeps them, beside its config.yaml
PICKLED = "pickled_"  # begins the name of a module that holds an object given in Python
SUBFOLDERS = ("", "study", "model", "start", "estimator", SAVED_MODULES)
INSTALLED = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class Source:
    file: str
    text: str
    # What the text would unpickle. The driver uses these, since unpickling a class in the process
    # that defined it would cut the user's own class off from their global variables.
    objects: Mapping[str, object] = field(default_factory=dict, compare=False)

    @property
    def is_package(self) -> bool:
        return Path(self.file).name == "__init__.py"

    def short_file(self, name: str) -> str:
        """Its file as the module `name`, without the folders above: lab/toy.py for lab.toy."""
        return name.replace(".", "/") + ("/__init__.py" if self.is_package else ".py")

    def __reduce__(self) -> tuple[type["Source"], tuple[str, str]]:
        return Source, (self.file, self.text)


Modules = Mapping[str, Source]


def is_users_module(module: ModuleType) -> bool:
    """Whether it is Python source that is neither ours, nor installed, nor part of Python."""
    if module.__name__ == "__main__" or module.__name__ in _importer.modules:
        return True
    file = Path(vars(module).get("__file__") or "")
    return (
        file.suffix == ".py"
        and module.__name__.partition(".")[0] != "hawkes_study"
        and INSTALLED.isdisjoint(file.parts)
        and not file.is_relative_to(sysconfig.get_path("stdlib"))
    )


def read_modules(config: Mapping[str, Any], folders: Iterable[Path], known: Modules) -> Modules:
    """The modules in these folders that the config's targets name, and those that they import."""
    roots = [folder.resolve() / name for folder in folders for name in SUBFOLDERS]
    names = list(targets_in(config))
    for top in {name.partition(".")[0] for name in names} & sys.stdlib_module_names:
        if source := _find_source(top, roots):
            raise InputError(f"rename {source.file}: Python has a module named {top}")
    return _reachable(names, roots, known)


def read_from_path(names: Iterable[str]) -> Modules:
    """The user's modules of these names, from where Python would import them."""
    folders = (Path(entry).resolve() for entry in sys.path)
    return _reachable(names, [f for f in folders if INSTALLED.isdisjoint(f.parts)], {})


def install(modules: Modules) -> None:
    """Make these modules importable in this process, in place of any that were installed before.

    They hide imported modules of the same names. `install({})` puts those back.
    """
    for name in [name for name in sys.modules if _importer.provides(name.partition(".")[0])]:
        del sys.modules[name]
    sys.modules.update(_importer.hidden)
    _importer.modules = modules
    hidden = [name for name in sys.modules if _importer.provides(name.partition(".")[0])]
    _importer.hidden = {name: sys.modules.pop(name) for name in hidden}
    _importer.version += 1
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)
    components.resolve.cache_clear()
    sources_behind.cache_clear()


def installed_version() -> int:
    """A number that changes with each `install`, so that caches can tell when they are stale."""
    return _importer.version


@cache
def sources_behind(target: str) -> Modules:
    """A target's module and the neighbours that it imports. Empty for this package's targets."""
    top = target.replace(":", ".").partition(".")[0]
    roots = []
    if not _importer.provides(top):  # installed, or on the user's own path
        components.resolve(target)
        module = vars(sys.modules[top])
        homes = module.get("__path__") or [module.get("__file__")]
        roots = [Path(home).parent for home in homes if home]
    is_installed = any(root.name in INSTALLED for root in roots)
    return _reachable([target], roots, _importer.modules, within=top if is_installed else None)


def imported_by(spec: components.Spec) -> set[str]:
    """The top-level packages that the user's modules behind a spec import."""
    sources = (item for target in targets_in(spec) for item in sources_behind(target).items())
    return {name.partition(".")[0] for module in sources for name in _imports_in(*module)}


def targets_in(config: object) -> Iterator[str]:
    if isinstance(config, Mapping):
        if isinstance(config.get("_target_"), str):
            yield config["_target_"]
        config = list(config.values())
    if isinstance(config, list):
        for value in config:
            yield from targets_in(value)


def _reachable(
    names: Iterable[str], roots: Sequence[Path], known: Modules, within: str | None = None
) -> dict[str, Source]:
    """Follow import statements, without running them."""
    found: dict[str, Source] = {}
    waiting, seen = [name.replace(":", ".") for name in names], {""}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        foreign = top in sys.stdlib_module_names or top in ("hawkes_study", "__main__")
        if name in seen or foreign or within not in (None, top):
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        if source := known.get(name) or _find_source(name, roots):
            found[name] = source
            waiting += _imports_in(name, source)
    return found


def _find_source(name: str, roots: Sequence[Path]) -> Source | None:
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


def _imports_in(name: str, source: Source) -> Iterator[str]:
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


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self) -> None:
        self.modules: Modules = {}
        self.hidden: dict[str, ModuleType] = {}  # what the process had imported under their names
        self.version = 0

    def provides(self, name: str) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for module in self.modules)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if source := self.modules.get(name):
            inside: list[str] | None = [] if source.is_package else None
            return importlib.util.spec_from_file_location(
                name, source.file, loader=self, submodule_search_locations=inside
            )
        # What is left is a folder without an __init__.py.
        return ModuleSpec(name, None, is_package=True) if self.provides(name) else None

    def exec_module(self, module: ModuleType) -> None:
        source = self.modules[module.__name__]
        file, text = source.file, source.text
        linecache.cache[file] = (len(text), None, text.splitlines(True), file)  # for tracebacks
        if source.objects:
            vars(module).update(source.objects)
        else:
            exec(compile(text, file, "exec", dont_inherit=True), vars(module))


_importer = _Importer()
