"""What a study's cells are: their axes, their fitted models, and which of them share paths."""

import json
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hawkes_study.components import Spec, nested
from hawkes_study.digests import digest
from hawkes_study.kernels.arrays import Flags, Integers
from hawkes_study.store.read import axes_of, study_of
from hawkes_study.store.variables import TRUTH_MARK, axis_name

SIZE_AXES = ("sample_size", "duration")
AXIS_PREFIX = "grid."


class Cells:
    """The cells of some results: their axes, and which of them belong together.

    Here a *scenario* is a set of paths together with the clock, model and restriction that they
    are fitted with. A *strategy* is a start and an estimator. A cell is known by its *number* in
    the store, or by its *position* in these results, which arrays follow.

    Attributes:
        numbers: Each cell's number.
        names: The names of all axes.
        axes: Each cell's value on each axis, indexed by its number.
        specs: Each cell's stored definition.
        true_axes: The axes that are true parameters.
        scenario_axes: The axes that tell scenarios apart. All others are `strategy_axes`.
        start_axes: The strategy axes that belong to the start.
        start_value_axes: Those of them that say where a start lies, such as beta0.
        models: What the store says of each cell's fitted model, if the latest run had that model.
        paths: A code for each cell, equal where cells have the same paths.
        data: The same, for the same paths on the same clock.
        scenarios: The same, for the same scenario.
        fits: The same, for the very same fits, as when an estimator ignores the start.
    """

    def __init__(self, results: xr.Dataset) -> None:
        self.numbers: Integers = results["cell"].values
        self.names = axes_of(results)
        self.axes = pd.DataFrame({a: results[a].values for a in self.names}, index=self.numbers)
        self.specs = specs = [json.loads(spec) for spec in results["spec"].values]

        def axes_in(parts: Iterable[Spec | None]) -> list[str]:
            keys = set(map(axis_name, {key for part in parts for key in part or ()}))
            return [axis for axis in self.names if axis in keys]

        self.true_axes = axes_in(spec["truth"] for spec in specs)
        options = axes_in(spec[part] for spec in specs for part in ("model", "fit_model"))
        starts = [list(with_inner_starts(spec["start"])) for spec in specs]
        # An axis with one of these names may be a user's parameter or option instead.
        ours = [axis for axis in ("restriction", "resolution") if any(s.get(axis) for s in specs)]
        self.has_clock = "resolution" in ours
        of_scenario = {"parameter_set", "fit_model", *SIZE_AXES, *self.true_axes, *options, *ours}
        self.scenario_axes = [axis for axis in self.names if axis in of_scenario]
        self.strategy_axes = [axis for axis in self.names if axis not in of_scenario]
        of_start = {"start", TRUTH_MARK, *axes_in(start for each in starts for start in each)}
        self.start_axes = [axis for axis in self.strategy_axes if axis in of_start]
        # Only the innermost start's options: a multistart's own say how long it searches.
        self.start_value_axes = [
            axis
            for axis in axes_in(each[-1] for each in starts)
            if axis in self.start_axes and pd.api.types.is_numeric_dtype(self.axes[axis])
        ]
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
        self.uses_start: Flags = np.array(list(map(_uses_start, specs)), bool)
        self.fits = codes(
            (scenario, digest(spec["estimator"], _uses_start(spec) and spec["start"]))
            for scenario, spec in zip(self.scenarios, specs, strict=True)
        )
        marks = np.asarray(self.axes.get(TRUTH_MARK, [""] * len(specs)))
        self.uses_truth: Flags = (marks == "yes") & self.uses_start

    @cached_property
    def truths(self) -> pd.DataFrame:
        """The parameters of the simulated model, by cell."""
        return pd.DataFrame([spec["truth"] for spec in self.specs], self.numbers)

    @cached_property
    def effective_axes(self) -> pd.DataFrame:
        """The axes, with those of the start left blank where the estimator ignores it."""
        table = self.axes.copy()
        for axis in self.start_axes:
            blank = np.nan if pd.api.types.is_numeric_dtype(table[axis]) else ""
            table[axis] = table[axis].where(self.uses_start, blank)
        return table

    def owns(self, names: list[str]) -> Flags:
        """[cell, name]: whether the cell's fitted model has this parameter or derived quantity."""
        owned: list[list[str]] = [
            m["parameters"] + m["quantities"] if m else [] for m in self.models
        ]
        return np.array([[name in own for name in names] for own in map(set, owned)], bool)

    def varying(self, axes: Iterable[str], among: Any = None) -> list[str]:
        """Those of these axes that vary over all cells, or over the cell numbers `among`."""
        table = self.axes if among is None else self.axes.loc[among]
        return [axis for axis in axes if table[axis].nunique(dropna=False) > 1]

    def positions(self, numbers: Iterable[Hashable]) -> Integers:
        """The positions of the cells with these numbers."""
        return self.axes.index.get_indexer(pd.Index(list(numbers)))

    def axes_except(self, axis: str | None) -> list[str]:
        return [name for name in self.names if name != axis]

    def groups(self, axes: Iterable[str], effective: bool = False) -> Integers:
        """A code for each cell, equal where cells agree on these axes, or `effective_axes`."""
        table = self.effective_axes if effective else self.axes
        columns = [pd.factorize(table[axis])[0] for axis in axes]
        return codes(zip(np.zeros(len(self.numbers)), *columns, strict=True))

    def labelled(
        self, table: pd.DataFrame, axes: Iterable[str] | None = None, effective: bool = False
    ) -> pd.DataFrame:
        """The table, with a column for each axis inserted after its `cell`.

        An axis that is named like one of the table's columns gets the prefix "grid.".
        """
        every = self.effective_axes if effective else self.axes
        shown = every.loc[table["cell"], list(self.names if axes is None else axes)]
        shown.columns = pd.Index([AXIS_PREFIX * (axis in table) + axis for axis in shown.columns])
        parts = [table[["cell"]], shown.set_axis(table.index), table.drop(columns="cell")]
        return pd.concat(parts, axis=1).reset_index(drop=True)


def with_inner_starts(start: Spec) -> Iterator[Spec]:
    """The start, and then the one that it searches around, if any."""
    yield start
    for inner in nested(start).values():
        yield from with_inner_starts(inner)


def _uses_start(spec: dict[str, Any]) -> bool:
    """Whether the cell's estimator needs a start. A store of format version 1 does not say."""
    is_startless = spec["estimator"]["_target_"].endswith((".Profile", ".Own"))
    return bool(spec.get("uses_start", not is_startless))


def codes(keys: Iterable[Any]) -> Integers:
    """Number the keys 0, 1, 2, ... in order of appearance, with one number for equal keys."""
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], int)


def positions_by_code(groups: Integers) -> list[Integers]:
    """For each code in turn, the positions that hold it."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
