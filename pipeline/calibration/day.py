"""What a calibration keeps of one day."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from hawkes_study.calibration.choice import ModelChoice
from hawkes_study.calibration.estimates import too_fast
from hawkes_study.calibration.rolling import Rolling
from hawkes_study.checks import InputError
from hawkes_study.components import shipped
from hawkes_study.estimators.fit import Fit, Origin
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.paths import Observed
from hawkes_study.quotes.prepare import Counts
from hawkes_study.quotes.rows import DayKey


@dataclass(frozen=True)
class Day:
    """The fits to one book on one day, or with the option `pool` on all its days.

    If it could not be fitted, `fits` is empty and one of its `warnings` says why.
    """

    key: DayKey
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None  # what was wrong with its quotes
    counts: Counts = field(default_factory=dict)  # what each rule of preparation touched
    events: int = 0
    duration: float = math.nan
    tick: float = math.nan
    resolution: float = math.nan
    opening: tuple[float, float] = (math.nan, math.nan)  # the first bid and ask
    choice: ModelChoice = field(default_factory=ModelChoice)
    paths: int = 1  # more where days are pooled
    bare_fits: dict[str, Fit] = field(default_factory=dict)  # by model, without the path
    robust_errors: dict[str, float] = field(default_factory=dict)  # of the main model
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by model
    residual_p_value: float = math.nan
    residual_draws: int = 0
    qq_curves: list[Floats] = field(default_factory=list, repr=False)  # by event type
    jumps: list[Integers] = field(default_factory=list, repr=False)  # from `count_jumps`
    rolling: Rolling | None = field(default=None, repr=False)
    get_path: Callable[[], Observed | None] | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        """The date, or the name of a source that has no dates."""
        return self.key.date

    @property
    def labels(self) -> dict[str, str]:
        """The columns that name this day in a table."""
        return {"day": self.key.date, "symbol": self.key.symbol, "exchange": self.key.exchange}

    @cached_property
    def path(self) -> Observed | None:
        """The events that were fitted. After a run of several files, they are read again."""
        return self.get_path() if self.get_path else None

    @property
    def fits(self) -> dict[str, Fit]:
        """The fits by model name. A fit fetches the path only if a test or interval needs it."""
        return {
            name: replace(fit, origin=DayOrigin(name, self)) for name, fit in self.bare_fits.items()
        }

    @property
    def fit(self) -> Fit:
        """The main model's fit."""
        return self.fits[self.choice.name]

    @property
    def too_fast(self) -> list[str]:
        """The decay rates that its clock cannot measure."""
        return too_fast(self.choice.main, self.fit, self.resolution) if self.fits else []

    @property
    def can_be_simulated(self) -> bool:
        """Whether the main fit converged, determines every parameter, and is stable."""
        if not self.fits or not self.fit.converged or self.fit.unidentified:
            return False
        try:
            self.choice.main.check(self.fit.params)
        except InputError:
            return False
        return True


class DayOrigin(Origin):
    """An origin that holds the day and not its path, so that not every path stays in memory."""

    def __init__(self, name: str, day: Day) -> None:
        self.model, self.restriction = day.choice.model(name), day.choice.restriction(name)
        self.day, self.start = day, None
        self.estimator = shipped("estimator", self.model.default_estimator)

    @property
    def data(self) -> Observed | None:
        return self.day.path
