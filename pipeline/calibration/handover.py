"""The study that is a parametric bootstrap of the fitted days."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hawkes_study.calibration.day import Day
from hawkes_study.models.jumps import MAX_JUMP
from hawkes_study.models.quotes import EVENT_TYPES

HEADER = "# A parametric bootstrap of a calibration: the fitted values are the true ones.\n"


def bootstrap_study(
    days: Sequence[Day], jumps: pd.DataFrame, level_scale: float
) -> dict[str, Any] | None:
    """A cell for each day that can be simulated. The days share their jump sizes."""
    sets, cells, tick = {}, {}, None
    for day in days:
        if day.path is not None and day.can_be_simulated:
            name, tick = re.sub(r"[^\w-]", "_", day.label), day.path.tick
            while name in sets:
                name += "_"
            sets[name] = day.fit.params
            cells[name] = {
                "parameter_set": name,
                "sample_size": len(day.path),
                "bid": float(f"{day.path.bid_ticks[0] * tick:.15g}"),
                "ask": float(f"{day.path.ask_ticks[0] * tick:.15g}"),
            }
    if not cells:
        return None
    first = next(iter(cells.values()))
    model = {side: first[side] for side in ("bid", "ask")}
    model |= {"level_scale": level_scale, "tick": tick, "jumps": histograms(jumps)}
    study = {"name": "bootstrap", "model": model, "parameter_sets": sets}
    if len(cells) > 1:
        return study | {"parts": cells}
    return study | {"grid": {axis: first[axis] for axis in ("parameter_set", "sample_size")}}


def histograms(jumps: pd.DataFrame) -> dict[str, dict[int, float]]:
    drawn = jumps[(jumps["probability"] > 0) & (jumps["size"] <= MAX_JUMP)]
    found = {
        name: {int(size): float(f"{p:.6g}") for size, p in rows[["size", "probability"]].to_numpy()}
        for name, rows in drawn.groupby("type")
    }
    return {name: found.get(name, {1: 1.0}) for name in EVENT_TYPES}


def write_study(study: Mapping[str, Any], file: Path) -> None:
    config = {"output": "${here:}/bootstrap", **study}
    text = yaml.safe_dump(config, sort_keys=False, default_flow_style=None)
    file.write_text(HEADER + text, encoding="utf-8")
