"""A study as frozen, plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from hawkes_study.components import Spec
from hawkes_study.digests import digest
from hawkes_study.estimators.restrictions import Restriction, parse_restriction
from hawkes_study.models.model import Model, Params
from hawkes_study.study.identity import results_identity, without_defaults
from hawkes_study.study.modules import Modules
from hawkes_study.study.targets import build_cached
from hawkes_study.wording import counted

Label = str | float


@dataclass(frozen=True, eq=False)
class Scenario:
    """What defines paths."""

    seed: int
    model: Spec
    truth: Mapping[str, float]
    derived: Mapping[str, float]  # the true values of derived quantities
    sample_size: int | None  # exactly one of these two is set
    duration: float | None
    stream: str  # a digest of the fields above, which seeds the paths and starts

    @staticmethod
    def stream_of(
        seed: int, model: Spec, truth: Mapping[str, float], size: int | None, duration: float | None
    ) -> str:
        """The `stream` of a scenario with these fields."""
        return digest(seed, without_defaults(model), truth, size, duration)

    @cached_property
    def code(self) -> list[str]:
        """What identifies the code, and any data, behind the model."""
        return results_identity("model", self.model)

    @cached_property
    def id(self) -> str:
        """An id that is equal for scenarios with the same paths."""
        return digest(self.stream, self.code) if self.code else self.stream


@dataclass(frozen=True, eq=False)
class Method:
    """What is done with a path."""

    fit_model: Spec | None  # None where the simulated model is fitted
    start: Spec
    estimator: Spec
    restriction: Sequence[str] = ()  # equalities that the fit must keep
    resolution: float = 0.0  # of the clock that the path is rounded to, if any

    @property
    def components(self) -> list[tuple[str, Spec]]:
        """The role and spec of each of its components."""
        model = [("model", self.fit_model)] if self.fit_model else []
        return [*model, ("start", self.start), ("estimator", self.estimator)]

    @property
    def specs(self) -> list[Spec]:
        return [spec for _, spec in self.components]

    @cached_property
    def settings(self) -> str:
        """A digest of the method as it is defined, whatever the code behind it."""
        return digest(
            [without_defaults(spec) for spec in self.specs], self.restriction, self.resolution
        )

    @cached_property
    def code(self) -> list[str]:
        """What identifies the code, and any data, behind its components."""
        return [part for role, spec in self.components for part in results_identity(role, spec)]


@dataclass(frozen=True, eq=False)
class Statistic:
    """Numbers that are computed from a path and its fit, and stored beside the estimates."""

    name: str
    spec: Spec
    about: Mapping[str, object] = field(default_factory=dict)  # its kind, and so on, for reports

    @cached_property
    def stream(self) -> int:
        """A number that separates its random numbers from those of other statistics."""
        return int(digest(without_defaults(self.spec))[:8], 16)

    @cached_property
    def id(self) -> str:
        return digest(without_defaults(self.spec), results_identity("statistic", self.spec))


@dataclass(frozen=True, eq=False)
class Cell:
    """One scenario with one method."""

    scenario: Scenario
    method: Method
    axes: Mapping[str, Label]  # labels for people; they decide nothing
    facts: Mapping[str, object] = field(default_factory=dict)  # from `config.truth.facts_of`

    @property
    def fitted_model(self) -> Spec:
        return self.method.fit_model or self.scenario.model

    def fitting(self) -> tuple[Model, Params | None, Restriction | None]:
        """The fitted model, its true parameters if it is the simulated one, and the restriction."""
        model, equalities = build_cached("model", self.fitted_model), self.method.restriction
        truth = None if self.method.fit_model else self.scenario.truth
        return model, truth, parse_restriction(equalities, model, truth) if equalities else None

    @cached_property
    def settings(self) -> str:
        """A digest of the cell as it is defined, whatever the code behind it."""
        return digest(self.scenario.stream, self.method.settings)

    @cached_property
    def key(self) -> str:
        """A digest of its settings and code. In one environment, equal keys mean equal results."""
        return digest(self.settings, self.scenario.code + self.method.code)

    def to_record(self) -> dict[str, Any]:
        """The cell as the plain data that the store keeps."""
        parts = {
            f.name: vars(part)[f.name]
            for part in (self.scenario, self.method)
            for f in fields(part)
        }
        return {
            **parts,
            **self.facts,
            "axes": self.axes,
            "settings": self.settings,
            "key": self.key,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        def own(kind: type) -> dict[str, Any]:
            return {f.name: record[f.name] for f in fields(kind) if f.name in record}

        return cls(Scenario(**own(Scenario)), Method(**own(Method)), record["axes"])


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    cells: tuple[Cell, ...]
    statistics: tuple[Statistic, ...]
    replications: int
    success_threshold: float
    confidence: float
    parameters: tuple[str, ...]  # of every fitted model
    quantities: tuple[str, ...]  # derived from them
    modules: Modules  # the user's own

    def __str__(self) -> str:
        cells = counted(len(self.cells), "cell")
        return f"{self.name}: {cells} x {counted(self.replications, 'replication')}"
