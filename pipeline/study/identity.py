"""What decides a component's results: its settings, the code behind it, and its environment.

A change to the settings or the code makes new cells. A change to the environment may leave every
number as it was, so a run then checks the stored cells before it adds to them.
"""

import platform
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

from hawkes_study import kernels
from hawkes_study.components import Spec, is_spec, nested, option_defaults, options_of, target
from hawkes_study.digests import digest
from hawkes_study.inheritance import is_shipped
from hawkes_study.study.fingerprints import fingerprint
from hawkes_study.study.modules import PICKLED, imported_by, sources_behind
from hawkes_study.study.revisions import REVISIONS, SEED_NAMES
from hawkes_study.study.source_digest import source_digest
from hawkes_study.study.targets import build_cached, defining_type

LIBRARIES = ("numba", "numpy", "scipy")  # a release may change a random stream or an optimiser
NUMERICAL_PACKAGES = (
    "baselines",
    "estimators",
    "inference",
    "models",
    "runner",
    "starts",
    "structure",
)


def without_defaults(spec: Spec) -> dict[str, Any]:
    """The spec in a form that does not depend on how it was written, or on where its class is."""
    defaults, definition = option_defaults(spec), defining_type(spec)
    name = definition.__name__
    options = {
        key: without_defaults(value) if is_spec(value) else value
        for key, value in options_of(spec).items()
        if defaults.get(key, ...) != value
    }
    return {"_target_": SEED_NAMES.get(name, name) if is_shipped(definition) else name, **options}


def code_of(spec: Spec) -> list[str]:
    """The revisions of our classes, and digests of the user's code, behind the spec.

    It is empty where the spec names only classes of ours at their first revision.
    """
    definition, name = defining_type(spec), spec["_target_"]
    lineage = definition.__mro__ if isinstance(definition, type) else [definition]
    ours = (ancestor.__name__ for ancestor in lineage if is_shipped(ancestor))
    code = [f"{ancestor} {REVISIONS[ancestor]}" for ancestor in ours if ancestor in REVISIONS]
    if name.startswith(PICKLED):
        code.append(name)  # which holds the object's fingerprint
    elif not is_shipped(target(spec)):
        texts = frozenset(source.text for source in sources_behind(name).values())
        code.append(source_digest(texts, f"{name.rpartition('.')[2]} {options_of(spec)}"))
    return code + [part for inner in nested(spec).values() for part in code_of(inner)]


def results_identity(role: str, spec: Spec) -> list[str]:
    """`code_of`, and a digest of the data that a user's module loads on import or construction."""
    if not runs_user_code(spec):
        return code_of(spec)
    return [*code_of(spec), fingerprint(build_cached(role, spec), only_data=True).digest]


def runs_user_code(spec: Spec) -> bool:
    """Whether the spec, or one inside it, names anything but a shipped class or function."""
    is_users = not is_shipped(target(spec)) or spec["_target_"].startswith(PICKLED)
    return is_users or any(map(runs_user_code, nested(spec).values()))


def environment_of(spec: Spec) -> str:
    """A digest of all else that could change the component's results.

    For a user's code that includes the packages it imports.
    """
    shared = [our_source(), platform.python_version(), [version(name) for name in LIBRARIES]]
    if not runs_user_code(spec):
        return digest(shared)
    providers = packages_providing()
    imported = sorted({name for top in imported_by(spec) for name in providers.get(top, ())})
    return digest(shared, [(name, version(name)) for name in imported])


packages_providing = cache(packages_distributions)


@cache
def our_source() -> str:
    """A digest of the code of this package that computes a replication."""
    return source_of(NUMERICAL_PACKAGES)


def source_of(packages: tuple[str, ...]) -> str:
    """A digest of the code of the kernels and of these packages of ours."""
    root = Path(__file__).parents[1]
    folders = [Path(kernels.__file__).parent, *(root / name for name in packages)]
    files = (file for folder in folders for file in sorted(folder.rglob("*.py")))
    return digest([file.read_text(encoding="utf-8") for file in files])


@cache
def installation() -> str:
    """What a worker must have in common with the driver."""
    releases = (f"{name} {'.'.join(version(name).split('.')[:2])}" for name in LIBRARIES)
    python = ".".join(platform.python_version_tuple()[:2])
    return f"hawkes-study source {our_source()[:8]}, Python {python}, {', '.join(releases)}"
