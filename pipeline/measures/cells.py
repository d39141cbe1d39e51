"""What a study's cells are: their axes, their fitted models, and which of them share paths."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.digests import digest
from hawkes_study.kernels.arrays import Integers
from hawkes_study.store.read import axes_of, study_of
from hawkes_study.store.variables import TRUTH_MARK, axis_name

SIZE_AXES = ("sample_size", "duration")
AXIS_PREFIX = "grid."


class Cells:
    """Here a scenario is a set of paths with the model to fit, and a strategy a way to fit it."""

    def __init__(self, results: xr.Dataset) -> None:
        self.numbers: Integers = results["cell"].values
        self.names = axes_of(results)
        self.axes = pd.DataFrame({a: results[a].values for a in self.names}, index=self.numbers)
        self.specs = specs = [json.loads(spec) for spec in results["spec"].values]

        def axes_in(*parts: str) -> list[str]:
            keys = {axis_name(key) for spec in specs for part in parts for key in spec[part] or ()}
            return [axis for axis in self.names if axis in keys]

        self.true_axes, options = axes_in("truth"), axes_in("model", "fit_model")
        # A true parameter or an option may have one of these names too.
        ours = [axis for axis in ("restriction", "resolution") if any(s.get(axis) for s in specs)]
        self.has_clock = "resolution" in ours
        of_scenario = {"parameter_set", "fit_model", *SIZE_AXES, *self.true_axes, *options, *ours}
        self.scenario_axes = [axis for axis in self.names if axis in of_scenario]
        self.strategy_axes = [axis for axis in self.names if axis not in of_scenario]
        of_start = {"start", TRUTH_MARK, *axes_in("start")}
        self.start_axes = [axis for axis in self.strategy_axes if axis in of_start]
        self.size_axis = next((axis for axis in SIZE_AXES if axis in self.axes), None)

        keys = [digest(spec["fit_model"] or spec["model"]) for spec in specs]
        described = study_of(results).get("models", {})  # those of the latest run
        self.models: list[dict[str, Any] | None] = [described.get(key) for key in keys]
        self.paths = codes(results["path_id"].values)
        self.data = codes(
            zip(self.paths, (spec.get("resolution", 0) for spec in specs), strict=True)
        )
        restrictions = (tuple(spec.get("restriction", ())) for spec in specs)
        self.scenarios = codes(zip(self.data, keys, restrictions, strict=True))
        # Equal where cells have the very same fits, since their estimator ignores the start.
        self.fits = codes(
            (scenario, digest(spec["estimator"], _uses_start(spec) and spec["start"]))
            for scenario, spec in zip(self.scenarios, specs, strict=True)
        )
        self.uses_truth = np.asarray(self.axes.get(TRUTH_MARK, [""] * len(specs))) == "yes"

    def varying(self, axes: Iterable[str], among: Any = None) -> list[str]:
        """The axes that tell cells apart, or the cells with the numbers `among`."""
        table = self.axes if among is None else self.axes.loc[among]
        return [axis for axis in axes if table[axis].nunique(dropna=False) > 1]

    def besides(self, axis: str | None) -> list[str]:
        return [name for name in self.names if name != axis]

    def groups(self, axes: Iterable[str]) -> Integers:
        """A code for each cell, equal where these axes are."""
        columns = [pd.factorize(self.axes[axis])[0] for axis in axes]
        return codes(zip(np.zeros(len(self.numbers)), *columns, strict=True))

    def labelled(self, table: pd.DataFrame, axes: Iterable[str] | None = None) -> pd.DataFrame:
        """The table with axes after its `cell`. One named like a column gets a prefix."""
        shown = self.axes.loc[table["cell"], list(self.names if axes is None else axes)]
        shown.columns = pd.Index([AXIS_PREFIX * (axis in table) + axis for axis in shown.columns])
        parts = [table[["cell"]], shown.set_axis(table.index), table.drop(columns="cell")]
        return pd.concat(parts, axis=1).reset_index(drop=True)


def _uses_start(spec: dict[str, Any]) -> bool:
    """A store of format version 1 does not say."""
    is_startless = spec["estimator"]["_target_"].endswith((".Profile", ".Own"))
    return bool(spec.get("uses_start", not is_startless))


def codes(keys: Iterable[Any]) -> Integers:
    """0, 1, 2, ... in the order in which distinct keys appear."""
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], int)


def members(groups: Integers) -> list[Integers]:
    """The positions that hold each code."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
