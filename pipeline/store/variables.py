"""What is recorded about each replication, declared once."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 1
STORE_NAME = "estimates.zarr"


class Status(IntEnum):
    PENDING = 0
    CONVERGED = 1
    NOT_CONVERGED = 2  # the estimator stopped short, or its result is not finite
    SIMULATION_FAILED = 3  # the path left the model's domain: the bid reached zero, say
    ERROR = 4  # the model, start or estimator raised an exception


@dataclass(frozen=True)
class Variable:
    meaning: str
    dtype: str = "float64"
    fill: float = np.nan
    last_dimension: str | None = None

    @property
    def dimensions(self) -> tuple[str, ...]:
        return ("cell", "replication", *filter(None, [self.last_dimension]))


# In the order of writing: a status is stored only after what it vouches for.
VARIABLES = {
    "estimate": Variable(
        "NaN where there is no fit, or it is unidentified", last_dimension="parameter"
    ),
    "std_error": Variable("from the observed information", last_dimension="parameter"),
    "on_boundary": Variable("whether the estimate is at a bound", "bool", False, "parameter"),
    "derived_estimate": Variable("a function of the estimates", last_dimension="quantity"),
    "derived_std_error": Variable("by the delta method", last_dimension="quantity"),
    "log_likelihood": Variable("at the estimate"),
    "max_log_likelihood": Variable("the path's maximum, where the model can find it exactly"),
    "residual_p_value": Variable("Kolmogorov-Smirnov test, in studies that give fit_model"),
    "observations": Variable("events or observations in the path", "int32", 0),
    "evaluations": Variable("of the log-likelihood", "int32", 0),
    "gradient_evaluations": Variable("of its gradient", "int32", 0),
    "seconds": Variable("time to choose the start and fit"),
    "status": Variable("how the replication ended", "int8", Status.PENDING.value),
}


@dataclass(frozen=True)
class Block:
    """The results of consecutive replications of one cell."""

    cell: int  # its position in the store
    first: int
    values: dict[str, NDArray[Any]]
    messages: dict[int, str] = field(default_factory=dict)  # why a replication failed

    @classmethod
    def blank(cls, cell: int, replications: range, sizes: dict[str, int]) -> "Block":
        """`sizes` gives the lengths of the parameter and quantity dimensions."""
        values = {
            name: np.full(
                [len(replications), *(sizes[d] for d in variable.dimensions[2:])],
                variable.fill,
                variable.dtype,
            )
            for name, variable in VARIABLES.items()
        }
        return cls(cell, replications.start, values)

    def __len__(self) -> int:
        return len(self.values["status"])
