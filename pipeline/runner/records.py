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
from hawkes_study.estimators.own import Own
from hawkes_study.inference.for_study import interval_errors
from hawkes_study.runner.methods import Fitting
from hawkes_study.runner.tasks import Setup
from hawkes_study.store.variables import (
    BOOKKEEPING,
    DERIVED,
    FIT,
    FIT_VARIABLES,
    STATUS,
    Block,
    Status,
    Variable,
)
from hawkes_study.study.definition import Statistic

ResultRow = dict[str, float | list[float]]  # by variable, the status among them
MAX_NUMBERS = 100  # of one statistic


@dataclass(frozen=True)
class Failure:
    status: Status
    cause: str = ""


def fit_record(fit: Fit, fitting: Fitting, setup: Setup) -> ResultRow:
    """The estimates, over the names of all the study's models."""
    parameters, quantities = setup.parameters, setup.quantities
    estimates = fit.params
    if fit.unidentified:
        estimates = {k: value for k, value in estimates.items() if k not in fit.unidentified}
    # A model's own fit, by moments say, may have no likelihood.
    claims_none = isinstance(fitting.estimator, Own) and math.isnan(fit.log_likelihood)
    is_finite = all(map(math.isfinite, estimates.values()))
    is_finite &= claims_none or math.isfinite(fit.log_likelihood)
    errors = fit.std_errors
    derived, derived_errors = fitting.model.derived_estimates(fit) if is_finite else ({}, {})
    has_errors = is_finite and fit.converged and fit.covariance is not None
    if (
        has_errors
        and fitting.model.has_likelihood
        and (fit.on_boundary or fitting.needs_robust_errors)
    ):
        errors, derived_errors = interval_errors(fit, fitting.needs_robust_errors)
    return {
        "estimate": [estimates.get(name, math.nan) for name in parameters],
        "std_error": [errors.get(name, math.nan) for name in parameters],
        "on_boundary": [name in fit.on_boundary for name in parameters],
        "derived_estimate": [derived.get(name, math.nan) for name in quantities],
        "derived_std_error": [derived_errors.get(name, math.nan) for name in quantities],
        "log_likelihood": fit.log_likelihood,
        "evaluations": fit.evaluations,
        "gradient_evaluations": fit.gradient_evaluations,
        STATUS: Status.CONVERGED if fit.converged and is_finite else Status.NOT_CONVERGED,
    }


def statistic_record(statistic: Statistic, result: Any, setup: Setup) -> ResultRow:
    """From a number, or from a dict of numbers by name."""
    if statistic.about.get("kind") == "interval":
        return {STATUS: Status.CONVERGED} | {
            prefix + end: [by_name.get(name, math.nan) for name in names]
            for end, by_name in result.items()
            for prefix, names in [("", setup.parameters), (DERIVED, setup.quantities)]
        }
    numbers: Mapping[str, Any] = result if isinstance(result, Mapping) else {"": result}
    if len(numbers) > MAX_NUMBERS or not all(
        isinstance(label, str) and label not in BOOKKEEPING and isinstance(number, Real | np.bool_)
        for label, number in numbers.items()
    ):
        raise InputError(
            f"the statistic {statistic.name} must return a number, or a dict of up to "
            f"{MAX_NUMBERS} numbers with names other than {' and '.join(BOOKKEEPING)}, "
            f"not {reprlib.repr(result)}"
        )
    return {**{label: float(number) for label, number in numbers.items()}, STATUS: Status.CONVERGED}


def block_of(
    section: str,
    replications: range,
    results: Mapping[int, Sequence[ResultRow | Failure]],
    sizes: Mapping[str, int],
) -> Block:
    """From each cell's results, in the order of the replications."""
    causes = {
        (cell, replication): result.cause
        for cell, row in results.items()
        for replication, result in zip(replications, row, strict=True)
        if isinstance(result, Failure) and result.cause
    }
    records: list[ResultRow] = [
        {STATUS: result.status} if isinstance(result, Failure) else result
        for row in results.values()
        for result in row
    ]
    variables = FIT_VARIABLES
    if section != FIT:
        examples = {label: value for record in records for label, value in record.items()}
        variables = {k: _variable(k, value) for k, value in examples.items() if k != STATUS}
    values = {}
    for label, variable in (variables | {STATUS: BOOKKEEPING[STATUS]}).items():
        shape = [sizes[dimension] for dimension in variable.dimensions[2:]]
        blank = np.full(shape, variable.blank).tolist()
        array = np.array([record.get(label, blank) for record in records], variable.dtype)
        values[label] = array.reshape(len(results), len(replications), *shape)
    return Block(section, tuple(results), replications, variables, values, causes)


def _variable(label: str, value: float | list[float]) -> Variable:
    names = "quantity" if label.startswith(DERIVED) else "parameter"
    return Variable("of a statistic", last_dimension=names if isinstance(value, list) else None)
