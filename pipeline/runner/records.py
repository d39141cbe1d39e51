"""One replication's results as plain values, and many of them as a block for the store."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.estimators.fit import Fit
from hawkes_study.models.model import Model
from hawkes_study.store.variables import (
    BOOKKEEPING,
    FIT,
    FIT_VARIABLES,
    STATUS,
    Block,
    Status,
    Variable,
)

Record = dict[str, float | list[float]]  # by variable, the status among them
MAX_NUMBERS = 100  # of one statistic
USERS_NUMBER = Variable("returned by the statistic")


@dataclass(frozen=True)
class Failure:
    status: Status
    cause: str = ""


def fit_record(
    fit: Fit,
    model: Model,
    parameters: Sequence[str],
    quantities: Sequence[str],
    needs_likelihood: bool,
) -> Record:
    """The estimates, over the names of all the study's models."""
    estimates = fit.params
    if fit.unidentified:
        estimates = {k: value for k, value in estimates.items() if k not in fit.unidentified}
    is_finite = all(map(math.isfinite, estimates.values())) and (
        math.isfinite(fit.log_likelihood)
        or (math.isnan(fit.log_likelihood) and not needs_likelihood)
    )
    derived, derived_errors = model.derived_estimates(fit) if is_finite else ({}, {})
    return {
        "estimate": [estimates.get(name, math.nan) for name in parameters],
        "std_error": [fit.std_errors.get(name, math.nan) for name in parameters],
        "on_boundary": [name in fit.on_boundary for name in parameters],
        "derived_estimate": [derived.get(name, math.nan) for name in quantities],
        "derived_std_error": [derived_errors.get(name, math.nan) for name in quantities],
        "log_likelihood": fit.log_likelihood,
        "evaluations": fit.evaluations,
        "gradient_evaluations": fit.gradient_evaluations,
        STATUS: Status.CONVERGED if fit.converged and is_finite else Status.NOT_CONVERGED,
    }


def statistic_record(name: str, result: object) -> Record:
    """From a number, or from a dict of numbers by name."""
    numbers: Mapping[str, Any] = result if isinstance(result, Mapping) else {"": result}
    if len(numbers) > MAX_NUMBERS or not all(
        isinstance(label, str) and label not in BOOKKEEPING and isinstance(number, Real | np.bool_)
        for label, number in numbers.items()
    ):
        raise InputError(
            f"the statistic {name} must return a number, or a dict of up to {MAX_NUMBERS} numbers "
            f"with names other than {' and '.join(BOOKKEEPING)}, not {reprlib.repr(result)}"
        )
    return {**{label: float(number) for label, number in numbers.items()}, STATUS: Status.CONVERGED}


def block_of(
    section: str,
    replications: range,
    results: Mapping[int, Sequence[Record | Failure]],
    sizes: Mapping[str, int],
) -> Block:
    """From each cell's results, in the order of the replications."""
    causes = {
        (cell, replication): result.cause
        for cell, row in results.items()
        for replication, result in zip(replications, row, strict=True)
        if isinstance(result, Failure) and result.cause
    }
    records: list[Record] = [
        {STATUS: result.status} if isinstance(result, Failure) else result
        for row in results.values()
        for result in row
    ]
    variables = FIT_VARIABLES
    if section != FIT:
        labels = (label for record in records for label in record if label != STATUS)
        variables = dict.fromkeys(labels, USERS_NUMBER)
    values = {}
    for label, variable in (variables | {STATUS: BOOKKEEPING[STATUS]}).items():
        shape = [sizes[dimension] for dimension in variable.dimensions[2:]]
        blank = np.full(shape, variable.blank).tolist()
        array = np.array([record.get(label, blank) for record in records], variable.dtype)
        values[label] = array.reshape(len(results), len(replications), *shape)
    return Block(section, tuple(results), replications, variables, values, causes)
