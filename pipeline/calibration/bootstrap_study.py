"""The study that is a parametric bootstrap of the fitted days."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hawkes_study.calibration.day import Day
from hawkes_study.calibration.jumps import jump_table
from hawkes_study.models.bid_ask import BidAskHawkes
from hawkes_study.models.jumps import MAX_JUMP
from hawkes_study.models.paths import EXACT_CLOCK
from hawkes_study.models.quotes import EVENT_TYPES

HEADER = "# A parametric bootstrap of a calibration: the fitted values are the true ones.\n"


def bootstrap_study(days: Sequence[Day]) -> dict[str, Any] | None:
    """The config of a study with a cell for each of one book's days that can be simulated.

    The days share their jump sizes. It is None if no day can be simulated.
    """
    sound = [day for day in days if day.can_be_simulated]
    if not sound:
        return None
    choice, sets, cells = sound[0].choice, {}, {}
    has_prices = isinstance(choice.main, BidAskHawkes)
    for name, day in zip(safe_names([day.label for day in sound]), sound, strict=True):
        sets[name] = day.fit.params
        cells[name] = {"parameter_set": name, "sample_size": round(day.events / day.paths)}
        if has_prices:
            cells[name] |= dict(zip(("bid", "ask"), day.opening, strict=True))
            if any(other.tick != day.tick for other in sound):
                cells[name]["tick"] = day.tick
        if any(other.resolution > EXACT_CLOCK for other in sound):
            cells[name]["resolution"] = day.resolution
        if choice.equalities:
            cells[name]["restriction"] = "as_fitted"
    first, model = next(iter(cells.values())), choice.spec(choice.name)
    if has_prices:
        del model["_target_"]  # it is the default model, whose other keys can then be overridden
        jumps = histograms(jump_table([day.jumps for day in days]))
        model |= {"bid": first["bid"], "ask": first["ask"], "tick": sound[0].tick, "jumps": jumps}
    if sound[0].paths > 1:
        model["paths"] = sound[0].paths
    study = {"name": "bootstrap", "model": model, "parameter_sets": sets}
    if choice.equalities:
        study["restrictions"] = {"as_fitted": choice.equalities}
    if len(cells) > 1:
        return study | {"parts": cells}
    return study | {"grid": {axis: value for axis, value in first.items() if axis not in model}}


def safe_names(labels: Sequence[str]) -> list[str]:
    """Distinct names that can stand in a file's name or as a key of a study."""
    names: list[str] = []
    for label in labels:
        name = re.sub(r"[^\w-]", "_", label)
        while name in names:
            name += "_"
        names.append(name)
    return names


def histograms(jumps: pd.DataFrame) -> dict[str, dict[int, float]]:
    """A jump table as the option `jumps` of `BidAskHawkes`."""
    drawn = jumps[(jumps["probability"] > 0) & (jumps["size"] <= MAX_JUMP)]
    found = {
        name: {int(size): float(f"{p:.6g}") for size, p in rows[["size", "probability"]].to_numpy()}
        for name, rows in drawn.groupby("type")
    }
    return {name: found.get(name, {1: 1.0}) for name in EVENT_TYPES}


def write_study(study: Mapping[str, Any], file: Path) -> None:
    """Write the config as YAML, with an output beside the file, wherever that is moved.

    The results of study_IBM.yaml go to the folder bootstrap_IBM.
    """
    config = {"output": "${here:}/bootstrap" + file.stem.removeprefix("study"), **study}
    text = yaml.safe_dump(config, sort_keys=False, default_flow_style=None)
    file.write_text(HEADER + text, encoding="utf-8")
