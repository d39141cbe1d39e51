"""Compute one stored replication again, in this process, and compare."""

import faulthandler
import pickle
import signal
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from hawkes_study.checks import whole
from hawkes_study.models.paths import EventPath
from hawkes_study.models.quotes import QuotePath
from hawkes_study.outputs import OutputFolder
from hawkes_study.runner.agreement import ReplicationValues, differences
from hawkes_study.runner.records import Failure, block_of
from hawkes_study.runner.replicate import Replicator
from hawkes_study.runner.tasks import Assignment, Setup, Task
from hawkes_study.store.catalogue import Catalogue
from hawkes_study.store.snapshot import Published, store_in
from hawkes_study.store.tiles import Section
from hawkes_study.store.variables import FIT, STATUS, Status, array_name, is_final
from hawkes_study.study.definition import Cell, Statistic
from hawkes_study.study.modules import Source, install
from hawkes_study.trust import Code, require_trust


def replay(
    folder: Path, cell: int, replication: int, output: Path | None = None, trust: bool = False
) -> bool:
    """Print a stored replication beside its recomputed result, and save its path in `output`.

    Returns False if the two differ, or if the replication raises an error.
    """
    store = store_in(folder)
    published = Published(store)
    catalogue, sections = published.catalogue, published.sections
    whole("CELL", cell, 0, len(catalogue.cells) - 1)
    whole("REPLICATION", replication, 0, catalogue.replications - 1)
    replicator = _restored(store, catalogue, cell, range(replication, replication + 1), trust)
    (assignment,) = replicator.task.assignments
    stored = {name: _stored(sections[name], cell, replication) for name in assignment.sections}
    axes = list(catalogue.cells.values())[cell]["axes"]
    described = ", ".join(f"{name} = {value}" for name, value in axes.items() if value == value)
    status = Status(int(stored[FIT][STATUS])).name.lower().replace("_", " ")
    print(f"cell {cell} ({described}), replication {replication}: {status}")
    for cause in dict.fromkeys(_cause(sections[name], cell, replication) for name in stored):
        print(f"stored cause: {cause}\n" if cause else "", end="", flush=True)

    faulthandler.enable(2)  # so that a crash shows its traceback too
    if sys.platform != "win32":  # and so does a hang, on Ctrl-C
        faulthandler.register(signal.SIGINT, 2, all_threads=False, chain=True)
    stem = f"cell{cell}_replication{replication}"
    replicator.on_path = lambda path: _save(path, output or store.parent / "replays", stem)
    results = {name: result for (name, _), result in replicator.replicate(replication).items()}
    failures = [result for result in results.values() if isinstance(result, Failure)]
    if any(failure.status == Status.ERROR for failure in failures):
        return False
    if failures and failures[0].cause:
        print(f"it fails: {failures[0].cause}")
    replayed = {}
    for name, result in results.items():
        block = block_of(name, replicator.task.replications, {cell: [result]}, catalogue.sizes)
        replayed[name] = {label: array[0, 0] for label, array in block.values.items() if array.size}
    truth = {} if assignment.method.fit_model else replicator.task.scenario.truth
    table = {
        "true": truth,
        "stored": stored[FIT]["estimate"],
        "replayed": replayed[FIT]["estimate"],
    }
    print(pd.DataFrame(table, catalogue.parameters).to_string(float_format="{:.10g}".format))
    return _confirm(stored, replayed)


def _restored(
    store: Path, catalogue: Catalogue, position: int, replications: range, trust: bool
) -> Replicator:
    """What computes this cell, with the user's modules as they were when it was stored."""
    cell_id, is_current = list(catalogue.cells)[position], position in catalogue.study["cells"]
    added_by = next(run for run in catalogue.runs if run["cells"] > position)
    run = catalogue.runs[-1] if is_current else added_by
    modules = {name: Source(**module) for name, module in run["modules"].items()}
    if not trust:
        code = (Code(f"{name}.py, from {store}", m.text, store) for name, m in modules.items())
        require_trust(store.parent, code)
    install(modules)
    cell = Cell.from_record({"stream": catalogue.paths[cell_id]} | catalogue.cells[cell_id])
    names = catalogue.study.get("statistics", {}) if is_current else {}
    statistics = {
        section: Statistic(
            name, catalogue.statistics[section]["spec"], catalogue.study["about"][name]
        )
        for name, section in names.items()
    }
    setup = Setup(tuple(catalogue.parameters), tuple(catalogue.quantities), statistics, modules)
    assignment = Assignment(position, cell.method, (FIT, *statistics))
    replicator = Replicator(setup, Task(cell.scenario, (assignment,), replications))
    replicator.on_error = traceback.print_exc
    return replicator


def _stored(section: Section, cell: int, replication: int) -> ReplicationValues:
    values = section.read([cell], range(replication, replication + 1))
    return {label: array[0, 0] for label, array in values.items()}


def _cause(section: Section, cell: int, replication: int) -> str | None:
    (tile,) = section.tiles_of([cell], range(replication, replication + 1))
    return next((cause for *place, cause in tile.failures() if place == [cell, replication]), None)


def _confirm(
    stored: Mapping[str, ReplicationValues], replayed: Mapping[str, ReplicationValues]
) -> bool:
    """Print whether the replayed values agree with the stored ones. False if they do not."""
    if not is_final(stored[FIT][STATUS]):
        print("the store has no estimate to compare with: run the study again to add it")
        return True

    def differing(exactly: bool) -> list[str]:
        return [
            array_name(section, label)
            for section, values in stored.items()
            if is_final(values[STATUS])
            for label in differences(values, replayed[section], exactly)
        ]

    if wrong := differing(exactly=False):
        print(f"NOT confirmed: the store has other values of {', '.join(wrong)}")
    elif inexact := differing(exactly=True):
        print(
            f"confirmed within rounding, but not exactly, as on another CPU: {', '.join(inexact)} "
            "differ slightly"
        )
    else:
        print("confirmed exactly: every stored value is identical")
    return not wrong


def _save(path: object, folder: Path, stem: str) -> None:
    """Save the simulated data as CSV if they are a table, and otherwise as a pickle."""
    if isinstance(path, QuotePath):
        path = path.to_quotes()
    elif isinstance(path, EventPath):
        path = pd.DataFrame({"time": path.times, "type": path.types})
    try:
        if isinstance(path, pd.DataFrame | pd.Series | np.ndarray) and path.ndim in (1, 2):
            name, content = f"{stem}.csv", pd.DataFrame(path).to_csv(index=False).encode()
        else:
            name, content = f"{stem}.pickle", pickle.dumps(path)
        print(f"the path is in {OutputFolder(folder).write(name, content)}", flush=True)
    except (OSError, pickle.PicklingError, AttributeError, TypeError) as error:
        print(f"cannot save the path: {error}", flush=True)
