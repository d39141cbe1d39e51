"""What the driver sends to a worker, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hawkes_study.checks import InputError
from hawkes_study.components import Spec
from hawkes_study.runner.data_files import FilesUsed
from hawkes_study.store.variables import Block
from hawkes_study.study.definition import Method, Scenario, Statistic
from hawkes_study.study.identity import installation
from hawkes_study.study.modules import Modules


@dataclass(frozen=True)
class Setup:
    """What all the tasks of a run share."""

    parameters: tuple[str, ...]
    quantities: tuple[str, ...]
    statistics: Mapping[str, Statistic]  # by section
    modules: Modules
    code: tuple[tuple[Spec, list[str]], ...] = ()  # what the driver finds behind each user's spec
    installation: str = field(default_factory=installation)
    memory_needed: int = 0
    time_limit: float | None = None

    def require_same_installation(self) -> None:
        if installation() != self.installation:
            raise InputError(f"it has {installation()}, and the driver has {self.installation}")


@dataclass(frozen=True)
class Assignment:
    """What is still to do for one cell."""

    cell: int  # its position in the store
    method: Method
    sections: tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """A block of one scenario's replications, with every method that is still to do."""

    scenario: Scenario
    assignments: tuple[Assignment, ...]
    replications: range
    seconds_each: float | None = None  # of a replication, if the driver has measured it
    # Steps that ended their process or ran out of time, with the cause, by replication and step.
    fatal_steps: Mapping[tuple[int, int], str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    replications: range  # those that were computed
    timed: int  # how many of them `seconds` is of
    seconds: float
    blocks: list[Block]
    task: int = 0  # its place in the call
    files: FilesUsed = field(default_factory=FilesUsed)  # by a user's code


@dataclass(frozen=True)
class Call:
    """Tasks that travel together. What is not begun within `seconds` is handed back undone."""

    tasks: list[Task]
    seconds: float
