"""The options of a calibration: those for its quotes, and those for its fits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from hawkes_study.checks import InputError, one_of, positive, whole
from hawkes_study.quotes.options import QuoteOptions, option
from hawkes_study.quotes.window import DAY, SECOND

DURATION_UNITS = {"s": SECOND, "min": 60 * SECOND, "h": 3600 * SECOND}


@dataclass(frozen=True)
class Settings(QuoteOptions):
    model: str = option(
        "bid_ask, its variants absolute and constant, or its extensions I to V; classical, basic, "
        "or the classical model with a rate for each source, target or pair",
        default="bid_ask",
    )
    scales: int = option("the number of time scales", int, 1)
    bins: int = option("cut the window into so many bins, each with its own base rates", int, 1)
    restrict: str | Sequence[str] | None = option(
        "equalities to hold in the fit, such as 'beta_1=3000, xi_2=0'"
    )
    extended: bool = option("also compare the extensions I to V and the basic model", bool, False)
    pool: bool = option("fit each book once, to all its days together", bool, False)
    rolling: str | None = option("also fit windows of this length within each day, such as 3min")
    step: str | None = option("the time between rolling windows; by default their length")
    level_scale: float = option("the factor in the bid-ask model's relative level", float, 100.0)
    residual_draws: int = option("the most paths that the residual test simulates, or 0", int, 99)
    workers: int | None = option("files to work on at once; by default one a core, up to 4", int)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        for name in options:
            one_of("option", name, [entry.name for entry in fields(cls)])
        return cls(**options)

    @property
    def residual_test_level(self) -> float:
        """1%, or the smallest p-value that so few `residual_draws` allow."""
        return max(0.01, 1 / (self.residual_draws + 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("level_scale", self.level_scale)
        whole("residual_draws", self.residual_draws, low=0, high=100_000)
        for name in ("scales", "bins"):
            whole(name, vars(self)[name])
        if self.bins > 1 and self.window == "all":
            raise InputError("--bins needs a --window, such as 09:30-16:00, to cut into bins")
        if self.pool and self.rolling:
            raise InputError("--rolling fits within each day, so it cannot go with --pool")
        if self.workers is not None:
            whole("workers", self.workers)
        if self.step is not None and self.rolling is None:
            raise InputError("--step needs --rolling, the length of each window")
        for name, text in [("rolling", self.rolling), ("step", self.step)]:
            if text is not None:
                nanoseconds_in(name, text)


def nanoseconds_in(name: str, duration: str) -> int:
    match = re.fullmatch(r" *(\d+(?:\.\d+)?) *(s|min|h) *", str(duration))
    length = round(float(match[1]) * DURATION_UNITS[match[2]]) if match else 0
    if not SECOND <= length <= DAY:
        raise InputError(f"--{name} must be from 1s to 24h, such as 90s or 3min, not {duration!r}")
    return length
