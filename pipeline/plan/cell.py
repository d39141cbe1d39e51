"""One point of a study's grid, as plain data, and what identifies its results."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from hawkes_study.components import Spec, option_defaults
from hawkes_study.plan.modules import targets_in, texts_behind

Label = str | float

# The code that decides a result. A change to any of it gives new cells.
NUMERICS = {
    **dict.fromkeys(["kernels", "models", "baselines", "estimators", "starts"], "*.py"),
    "runner": "replicate.py",
}
LIBRARIES = ("numba", "numpy", "scipy")  # a feature release may change a stream or an optimiser


@dataclass(frozen=True)
class Cell:
    seed: int
    model: Spec
    truth: Mapping[str, float]
    derived: Mapping[str, float]  # the true values of derived quantities
    sample_size: int | None  # exactly one of these two is set
    duration: float | None
    fit_model: Spec | None  # None where the simulated model is fitted
    tests_residuals: bool
    start: Spec
    estimator: Spec
    axes: Mapping[str, Label]  # labels for people; they decide nothing

    @cached_property
    def path_key(self) -> str:
        """Cells with the same key see the same paths."""
        return digest(self.seed, essence(self.model), self.truth, self.sample_size, self.duration)

    @cached_property
    def id(self) -> str:
        """Cells with the same id have the same results."""
        specs = [self.fit_model or self.model, self.start, self.estimator]
        return digest(
            self.path_key, *map(essence, specs), self.tests_residuals, self.code, numerics_digest()
        )

    @property
    def code(self) -> list[str]:
        """A digest of the user's code behind each component, as this process has it."""
        specs = [self.model, self.fit_model or self.model, self.start, self.estimator]
        texts = (texts_behind(target) for spec in specs for target in sorted(targets_in(spec)))
        return [text_digest(*sorted(text.items())) for text in texts]


def essence(spec: Spec) -> dict[str, Any]:
    """The spec without options at their defaults, so that how it was written does not matter."""
    defaults = option_defaults(spec)
    return {key: value for key, value in spec.items() if defaults.get(key, ...) != value}


def digest(*parts: Any) -> str:
    text = json.dumps(canonical(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def canonical(value: Any) -> Any:
    """400.0 becomes 400, and keys become text."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, Mapping):
        return {str(key): canonical(item) for key, item in value.items()}
    return [canonical(item) for item in value] if isinstance(value, list | tuple) else value


text_digest = lru_cache(maxsize=64)(digest)


@cache
def numerics_digest() -> str:
    sources = [
        source.read_text(encoding="utf-8")
        for name, pattern in NUMERICS.items()
        for source in sorted(Path(str(files(f"hawkes_study.{name}"))).glob(pattern))
    ]
    return digest(sources, library_releases())


def library_releases() -> str:
    return ", ".join(f"{name} {'.'.join(version(name).split('.')[:2])}" for name in LIBRARIES)
