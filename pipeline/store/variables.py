"""What a store holds, declared once.

Variables come in sections: one for the fit, and one for each statistic that a study adds. A
section has a status of its own, so it can be computed later than the others.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 2
STORE_NAME = "estimates.zarr"
FIT = ""  # the name of the fit's section


class Status(IntEnum):
    PENDING = 0
    CONVERGED = 1  # or for a statistic, computed
    NOT_CONVERGED = 2  # the estimator stopped short, or its result is not finite
    SIMULATION_FAILED = 3  # the path left the model's domain: the bid reached zero, say
    ERROR = 4  # an exception, a crash or the time limit. The next run tries again


def is_final(status: NDArray[np.int8]) -> NDArray[np.bool_]:
    # With an enum's member in place of its value, NumPy would first widen the array.
    return np.asarray((status != Status.PENDING.value) & (status != Status.ERROR.value))


def is_failure(status: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Where a cause is recorded."""
    return np.asarray(status >= Status.SIMULATION_FAILED.value)


@dataclass(frozen=True)
class Variable:
    """An array over cell and replication."""

    meaning: str
    dtype: str = "float64"
    last_dimension: str | None = None
    is_timing: bool = False  # which differs from run to run

    @property
    def dimensions(self) -> tuple[str, ...]:
        return ("cell", "replication", *filter(None, [self.last_dimension]))

    @property
    def blank(self) -> float:
        """What stands where there is no value."""
        return np.nan if self.dtype == "float64" else np.dtype(self.dtype).type(0).item()


FIT_VARIABLES = {
    "estimate": Variable(
        "NaN where there is no fit, or it is unidentified", last_dimension="parameter"
    ),
    "std_error": Variable(
        "from the information; robust for a wrong model", last_dimension="parameter"
    ),
    "on_boundary": Variable("whether the estimate is at a bound", "bool", "parameter"),
    "derived_estimate": Variable("a function of the estimates", last_dimension="quantity"),
    "derived_std_error": Variable("by the delta method", last_dimension="quantity"),
    "log_likelihood": Variable("at the estimate"),
    "max_log_likelihood": Variable("the path's maximum, where the model can find it exactly"),
    "observations": Variable("events or observations in the path", "int32"),
    "evaluations": Variable("of the log-likelihood", "int32"),
    "gradient_evaluations": Variable("of its gradient", "int32"),
    "seconds": Variable("time to choose the start and fit", is_timing=True),
}
VERSION1_VARIABLES = {
    "residual_p_value": Variable("Kolmogorov-Smirnov test, from format version 1")
}
DERIVED = "derived_"  # begins the name of a variable over quantities, beside one over parameters
RESIDUAL_TEST = "residual_test"  # the statistic from which `residual_p_value` follows
# Every section has these two beside its own variables.
STATUS, CHECKSUM = "status", "checksum"
BOOKKEEPING = {
    CHECKSUM: Variable("ties a replication's values to its cell", "uint64"),
    STATUS: Variable("how the replication ended", "int8"),
}
DIMENSIONS = ("cell", "replication", "parameter", "quantity")
IDENTIFIERS = ("cell_id", "path_id", "spec")  # on `cell`, but not axes
TRUTH_MARK = "uses_truth"  # the axis that says whether a cell's start does
RESERVED = frozenset(
    [
        *FIT_VARIABLES,
        *VERSION1_VARIABLES,
        *BOOKKEEPING,
        *DIMENSIONS,
        *IDENTIFIERS,
        "true",
        "derived_true",
        TRUTH_MARK,
    ]
)


def array_name(section: str, variable: str) -> str:
    """Such as `estimate`; or for the statistic `mine`: `mine`, `mine.p_value` and `status.mine`."""
    parts = (variable, section) if variable in BOOKKEEPING else (section, quote(variable, safe=""))
    return ".".join(filter(None, parts))


def axis_name(axis: str) -> str:
    """The axis's name in results. A user's parameter or option may be called anything."""
    is_plain = axis.isidentifier() and not axis.startswith("__")
    return axis if is_plain and axis not in RESERVED else "grid." + quote(axis, safe="[](),")


@dataclass(frozen=True)
class Block:
    """One section's results for consecutive replications of some cells."""

    section: str
    cells: tuple[int, ...]  # their positions in the store
    replications: range
    variables: Mapping[str, Variable]  # those of `values` but the status
    values: Mapping[str, NDArray[Any]]  # [cell, replication, ...]
    causes: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by cell and replication
