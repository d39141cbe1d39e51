"""What a worker does: simulate and fit one cell's replications."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from hawkes_study.checks import InputError, NoMaximumError
from hawkes_study.components import built, shipped
from hawkes_study.estimators import needs_start, prepare_estimator
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.own import Own
from hawkes_study.models.model import Model, SimulationError
from hawkes_study.plan.cell import Cell
from hawkes_study.starts import prepare_start
from hawkes_study.starts.multistart import best_fit
from hawkes_study.store.variables import Block, Status

PATH_STREAM, START_STREAM = range(2)
MAX_REMEMBERED = 200_000

# Cells that share paths share their maxima, so a worker finds each one once.
_maxima: dict[tuple[str, Model, int], float] = {}


@dataclass(frozen=True)
class Task:
    cell: Cell
    position: int  # of the cell in the store
    replications: range
    parameters: tuple[str, ...]
    quantities: tuple[str, ...]


def run_task(task: Task) -> Block:
    """A replication that fails is recorded with its cause, and the others go on."""
    names = {"parameter": task.parameters, "quantity": task.quantities}
    block = Block.blank(task.position, task.replications, {k: len(v) for k, v in names.items()})
    replicator = Replicator(task.cell)
    for row, replication in enumerate(task.replications):
        try:
            record = replicator.record(replication, task.parameters, task.quantities)
        except NoMaximumError:
            record = {"status": Status.NOT_CONVERGED}
        except Exception as error:
            expected = isinstance(error, SimulationError)
            record = {"status": Status.SIMULATION_FAILED if expected else Status.ERROR}
            block.messages[replication] = f"{type(error).__name__}: {error}"
        for name, value in record.items():
            block.values[name][row] = value
    return block


class Replicator:
    """Any replication of one cell, from its number alone."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.model: Model = built(cell.model)
        self.fitted: Model = built(cell.fit_model or cell.model)
        self.start, self.estimator = built(cell.start), built(cell.estimator)
        prepare_start(self.start)
        prepare_estimator(self.estimator)

    def path(self, replication: int) -> Any:
        model: Any = self.model
        rng = self._stream(PATH_STREAM, replication)
        if self.cell.duration is None:
            return model.simulate(self.cell.truth, self.cell.sample_size, rng)
        return model.simulate(self.cell.truth, seed=rng, duration=self.cell.duration)

    def fit(self, path: Any, replication: int) -> Fit:
        if not needs_start(self.estimator):
            return self.fitted.fit_with(self.estimator, path)
        truth = None if self.cell.fit_model else dict(self.cell.truth)
        start = self.start(self.fitted, path, truth, self._stream(START_STREAM, replication))
        if start is None:  # which would pass for the model's guess
            raise InputError(f"a start must return parameters by name, not {start!r}")
        if isinstance(start, list):
            return best_fit([self.fitted.fit_with(self.estimator, path, one) for one in start])
        return self.fitted.fit_with(self.estimator, path, start)

    def record(
        self, replication: int, parameters: tuple[str, ...], quantities: tuple[str, ...]
    ) -> dict[str, Any]:
        """The replication's value of each stored variable."""
        path = self.path(replication)
        began = time.perf_counter()
        fit = self.fit(path, replication)
        seconds = time.perf_counter() - began
        estimates = {k: value for k, value in fit.params.items() if k not in fit.unidentified}
        # A model's own fit, by moments say, may have no likelihood.
        has_none = isinstance(self.estimator, Own) and math.isnan(fit.log_likelihood)
        finite = all(map(math.isfinite, estimates.values()))
        finite &= has_none or math.isfinite(fit.log_likelihood)
        derived, derived_errors = self.fitted.derived_estimates(fit) if finite else ({}, {})
        tested = self.cell.tests_residuals and fit.converged and finite
        return {
            "estimate": [estimates.get(name, math.nan) for name in parameters],
            "std_error": [fit.std_errors.get(name, math.nan) for name in parameters],
            "on_boundary": [name in fit.on_boundary for name in parameters],
            "derived_estimate": [derived.get(name, math.nan) for name in quantities],
            "derived_std_error": [derived_errors.get(name, math.nan) for name in quantities],
            "log_likelihood": fit.log_likelihood,
            "max_log_likelihood": self._maximum(path, replication, fit),
            "residual_p_value": self.fitted.residual_p_value(fit.params, path)
            if tested
            else math.nan,
            "observations": self.cell.sample_size or len(path),
            "evaluations": fit.evaluations,
            "gradient_evaluations": fit.gradient_evaluations,
            "seconds": seconds,
            "status": Status.CONVERGED if fit.converged and finite else Status.NOT_CONVERGED,
        }

    def _maximum(self, path: Any, replication: int, fit: Fit) -> float:
        exact = self.fitted.exact_estimator
        if exact is None:
            return math.nan
        if self.estimator == shipped("estimator", exact):
            return fit.log_likelihood
        key = (self.cell.path_key, self.fitted, replication)
        if (maximum := _maxima.get(key)) is None:
            if len(_maxima) >= MAX_REMEMBERED:
                _maxima.clear()
            maximum = _maxima[key] = self.fitted.fit_with(exact, path).log_likelihood
        return maximum

    def _stream(self, purpose: int, replication: int) -> np.random.Generator:
        seed = np.random.SeedSequence(int(self.cell.path_key, 16), spawn_key=(purpose, replication))
        return np.random.Generator(np.random.SFC64(seed))
