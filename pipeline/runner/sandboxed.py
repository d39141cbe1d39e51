"""A sandbox's side of a task: install the driver's code, prove that it is the same, and compute."""

import random
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.cluster.sandbox import BadWork
from hawkes_study.runner.data_files import noting_files
from hawkes_study.runner.records import Failure, ResultRow, block_of
from hawkes_study.runner.replicate import Replicator
from hawkes_study.runner.tasks import Outcome, Setup, Task
from hawkes_study.study import modules
from hawkes_study.study.fingerprints import fingerprint
from hawkes_study.study.identity import code_of, runs_user_code

COMPARED = 3  # paths, at the start of a task

# What has run here before. A first replication may import and compile, so it is not timed.
_warm: set[tuple[object, ...]] = set()


def compute(setup: Setup, task: Task, seconds: float) -> Outcome:
    """The replications that can be begun within `seconds`."""
    try:
        if not modules.installed_version():  # a sandbox serves only one run
            _install_drivers_code(setup)
        replicator = Replicator(setup, task)
        replicator.prepare()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{type(error).__name__}: {error}") from None

    if not replicator.has_user_code:
        return _replicate(replicator, seconds)
    if runs_user_code(task.scenario.model):
        replicator.on_path = RepeatCheck()
    with noting_files() as files:
        outcome = _replicate(replicator, seconds)
    return replace(outcome, files=files)


def _replicate(replicator: Replicator, seconds: float) -> Outcome:
    setup, task = replicator.setup, replicator.task
    results: dict[str, dict[int, list[ResultRow | Failure]]] = defaultdict(
        lambda: defaultdict(list)
    )
    kinds = {
        (fitting.model, id(fitting.estimator), *fitting.statistics)
        for fitting in replicator.fittings.of_cell.values()
    }
    untimed = int(not kinds <= _warm)
    _warm.update(kinds)
    began = time.perf_counter()
    for replication in task.replications:
        for (section, cell), result in replicator.replicate(replication).items():
            results[section][cell].append(result)
        if untimed and replication == task.replications.start:
            began = time.perf_counter()
        elif time.perf_counter() - began > seconds:
            break
    done = range(task.replications.start, replication + 1)
    sizes = {"parameter": len(setup.parameters), "quantity": len(setup.quantities)}
    blocks = [block_of(section, done, by_cell, sizes) for section, by_cell in results.items()]
    return Outcome(done, len(done) - untimed, time.perf_counter() - began, blocks)


class RepeatCheck:
    """Refuses a `simulate` that seeds a global generator with a constant, and draws from it."""

    def __init__(self) -> None:
        self.seen: list[tuple[str, float, float]] = []

    def __call__(self, path: object) -> None:
        if len(self.seen) == COMPARED:
            return
        # Each step seeds these anew, so drawing from them here changes nothing.
        self.seen.append((fingerprint(path).digest, np.random.random(), random.random()))  # noqa: NPY002
        paths, *draws = (len(set(column)) for column in zip(*self.seen, strict=True))
        if len(self.seen) == COMPARED and paths == min(draws) == 1:
            raise BadWork(
                "every replication would have the same data, because the model's simulate seeds a "
                "global generator with a fixed number: remove that, since a study seeds it"
            )


def _install_drivers_code(setup: Setup) -> None:
    setup.require_same_installation()
    modules.install(setup.modules)
    for spec, code in setup.code:
        if code_of(spec) != code:
            raise InputError(f"its copy of {spec['_target_']} differs from the driver's")
