"""Compute one stored replication again, in this process, and compare."""

import json
import pickle
import traceback
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.checks import whole
from hawkes_study.models.model import SimulationError
from hawkes_study.models.paths import EventPath
from hawkes_study.models.quotes import QuotePath
from hawkes_study.plan.cell import Cell
from hawkes_study.plan.modules import Source, install
from hawkes_study.runner.replicate import Replicator
from hawkes_study.store.chunks import causes, store_in
from hawkes_study.store.read import axes_of, open_store
from hawkes_study.store.variables import Status


def replay(folder: Path, number: int, replication: int, output: Path | None = None) -> bool:
    """Prints what it finds. False if the results differ, or the replication raises."""
    store = store_in(folder)
    results = open_store(store)
    whole("CELL", number, 0, results.sizes["cell"] - 1)
    whole("REPLICATION", replication, 0, results.sizes["replication"] - 1)
    stored = results.isel(cell=number, replication=replication).load()
    status = Status(stored["status"].item())
    axes = ", ".join(f"{name} = {stored[name].item()}" for name in axes_of(results))
    print(f"cell {number} ({axes}), replication {replication}: {status.name.lower()}")
    if status in (Status.SIMULATION_FAILED, Status.ERROR):
        cause = next(text for *at, text in causes(store) if at == [number, replication])
        print(f"stored cause: {cause}", flush=True)

    replicator = Replicator(restored_cell(stored, store.parent.resolve()))
    names = [tuple(stored[axis].values) for axis in ("parameter", "quantity")]
    stem = (output or store.parent / "replays") / f"cell{number}_replication{replication}"
    try:
        keep_path(replicator.path(replication), stem)
        record = replicator.record(replication, *names)
    except Exception as error:
        if isinstance(error, SimulationError) and status == Status.SIMULATION_FAILED:
            print(f"confirmed: the simulation fails again: {error}")
            return True
        traceback.print_exc()
        return False

    table = {"true": stored["true"], "stored": stored["estimate"], "replayed": record["estimate"]}
    print(pd.DataFrame(table, index=list(names[0])).to_string(float_format="{:.10g}".format))
    if status in (Status.PENDING, Status.ERROR):
        print("the store has no estimate to compare with: run the study again to add it")
        return True
    del record["seconds"]
    differing = [k for k, v in record.items() if not np.array_equal(v, stored[k], equal_nan=True)]
    if differing:
        print(f"NOT confirmed: the store has other values of {', '.join(differing)}")
    else:
        print("confirmed: every stored value is identical")
    return not differing


def restored_cell(stored: xr.Dataset, folder: Path) -> Cell:
    """The cell, with the user's modules as they were when it was computed."""
    spec, runs = json.loads(stored["spec"].item()), json.loads(stored.attrs["provenance"])
    run = next(run for run in runs if run["cells"] > stored["cell"].item())  # the one that added it
    modules = run["modules"].items()
    install({name: Source(str((folder / m["file"]).resolve()), m["text"]) for name, m in modules})
    cell = Cell(**spec)
    if cell.id != stored["cell_id"].item():
        print("note: the numerical code or its libraries have changed since this cell was computed")
    return cell


def keep_path(path: Any, stem: Path) -> None:
    try:
        print(f"the path is in {save_path(path, stem)}", flush=True)
    except (OSError, pickle.PicklingError, AttributeError, TypeError) as error:
        print(f"cannot save the path: {error}", flush=True)


def save_path(path: Any, stem: Path) -> Path:
    """As CSV where the path is a table, and else pickled."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(path, QuotePath):
        path = path.to_quotes()
    elif isinstance(path, EventPath):
        path = pd.DataFrame({"time": path.times, "type": path.types})
    if isinstance(path, pd.DataFrame | pd.Series | np.ndarray) and path.ndim in (1, 2):
        pd.DataFrame(path).to_csv(file := stem.with_suffix(".csv"), index=False)
    else:
        (file := stem.with_suffix(".pickle")).write_bytes(pickle.dumps(path))
    return file
