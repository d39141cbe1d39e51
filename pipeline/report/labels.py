"""Numbers and cells in plain words, which `typeset` then adapts to each format."""

import math
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from hawkes_study.measures.cells import AXIS_PREFIX, Cells
from hawkes_study.store.variables import TRUTH_MARK

DAGGER = "†"
DAGGER_NOTE = f"{DAGGER} The start uses the true parameters, which real users do not have."
PHRASES = {
    "parameter_set": "{}",
    "sample_size": "n = {}",
    "start": "{} start",
    "estimator": "{}",
    "fit_model": "{} model",
    "around": "around {}",
    "best_of": "best of {}",
    "coordinates": "{} coordinates",
}
METHODS = {
    "wald": "Wald",
    "robust": "robust Wald",
    "lr": "likelihood ratio",
    "profile": "profile likelihood",
    "bootstrap": "bootstrap",
}
RATES = {
    "success": "success rate",
    "reached_maximum": "share at the maximum",
    "false_convergence": "false convergence",
}
NAMES = {
    "bid_ask": "bid-ask",
    "log_uniform": "log-uniform",
    "bfgs": "BFGS",
    "lbfgsb": "L-BFGS-B",
    "nelder_mead": "Nelder-Mead",
    "trust_region": "trust region",
}


class Labels:
    """Such as "true beta = 400, n = 5,000, BFGS". Axes that do not apply are left out."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        self._rows = cells.axes.to_dict("index")
        self.distinct = cells.varying(cells.names) or cells.names
        order = ["parameter_set", *cells.true_axes, *cells.scenario_axes, *cells.start_axes]
        self._rank = {axis: [*order, axis].index(axis) for axis in cells.names}

    def __call__(self, cell: int, axes: Iterable[str] | None = None) -> str:
        """By default, the axes that tell the study's cells apart."""
        row = self._rows[cell]
        shown = sorted(self.distinct if axes is None else axes, key=self._rank.__getitem__)
        phrases = (self._phrase(axis, row[axis]) for axis in shown if axis != TRUTH_MARK)
        marked = row.get(TRUTH_MARK) == "yes" and not {"start", TRUTH_MARK}.isdisjoint(shown)
        return ", ".join(filter(None, phrases)) + f" {DAGGER}" * marked

    def full(self, cell: int) -> str:
        return self(cell, self._cells.names)

    def _phrase(self, axis: str, value: Any) -> str:
        if not (text := axis_text(value)):
            return ""
        if (axis, text) == ("start", "multistart"):
            return text
        if axis in PHRASES:
            return PHRASES[axis].format(NAMES.get(text, text) if axis != "parameter_set" else text)
        name = unquote(axis.removeprefix(AXIS_PREFIX))
        return f"true {name} = {text}" if axis in self._cells.true_axes else f"{name} = {text}"


def axis_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else f"{value:,.10g}"


def figure(value: float, digits: int = 4) -> str:
    """A number to this many significant digits, with no exponent unless it is extreme."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    return f"{value:.{max(0, digits - 1 - power)}f}" if -6 <= power < 7 else scientific


def percent(share: float) -> str:
    """Only 0 and 1 themselves show as 0.0% and 100.0%."""
    if math.isnan(share):
        return ""
    if 0 < abs(share) < 5e-4 or abs(share) > 1e3:
        return f"{figure(100 * share, 2)}%"
    return "99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def level(confidence: float) -> str:
    return f"{100 * confidence:g}%"


def bracketed(value: str, *details: str) -> str:
    """Such as "0.95 (0.01)", or with two details "0.95 (0.93 to 0.97)"."""
    return f"{value} ({' to '.join(details)})" if value and details and all(details) else value


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"
