"""A test's rejection rates along a true parameter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from hawkes_study.measures.cells import Cells, codes
from hawkes_study.store.variables import axis_name


class PowerCurve(NamedTuple):
    hypothesis: str
    parameter: str
    other_axes: list[str]  # the axes that tell this curve from others
    rows: pd.DataFrame  # of the rejection table, with the parameter's true value as `x`


def power_curves(tests: pd.DataFrame, cells: Cells) -> Iterator[PowerCurve]:
    """A rejection table's curves, each of one hypothesis along one true parameter.

    That is each varying parameter that the hypothesis names or, if there is none, each that varies.
    The cells of a curve differ in nothing else, but for parameters that are multiples of that one.
    """
    truths = cells.truths
    varied = [str(name) for name in truths if truths[name].nunique() > 1]
    settings = [axis for axis in cells.varying(cells.names) if axis not in cells.true_axes]
    if on_axes := [name for name in varied if axis_name(name) in cells.true_axes]:
        varied = on_axes
    else:  # it is the parameter sets that make them vary
        settings = [axis for axis in settings if axis != "parameter_set"]
    for hypothesis, table in tests.groupby("hypothesis", sort=False):
        named = [name for name in varied if name in re.findall(r"\w+", str(hypothesis))]
        for name in named or varied:
            others = [other for other in varied if other != name]
            series = pd.Series(
                codes(zip(cells.groups(settings), *truths[others].T.values, strict=True)),
                cells.numbers,
            )
            axes = settings + [axis for axis in map(axis_name, others) if axis in cells.names]
            along = table.assign(x=table["cell"].map(truths[name])).sort_values("x", kind="stable")
            for _, rows in along.groupby(along["cell"].map(series)):
                if rows["x"].nunique() > 1:
                    yield PowerCurve(str(hypothesis), name, axes, rows)
