"""Fit one day, and judge the fit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from hawkes_study.calibration.estimates import MIN_EVENTS, is_too_fast
from hawkes_study.calibration.rolling import Rolling, fit_windows
from hawkes_study.calibration.settings import Settings
from hawkes_study.components import shipped
from hawkes_study.estimators.fit import Fit, Origin
from hawkes_study.inference.bootstrap import CannotSimulate
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.bid_ask import BidAskHawkes
from hawkes_study.models.classical import ClassicalHawkes
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.jumps import count_jumps
from hawkes_study.models.quotes import QuotePath
from hawkes_study.quotes.prepare import Counts, prepare
from hawkes_study.quotes.rows import DayKey, Rows
from hawkes_study.quotes.times import time_text

MAIN = "bid_ask"
FEW_EVENTS = 1_000
NEAR_RESOLUTION = 10  # clock steps in the decay time 1 / beta
MANY_ROWS = 0.1  # of those in the window
WIDE_SPREAD = 0.1  # of the mid-price
QQ_POINTS = 150


@dataclass(frozen=True)
class Day:
    """One book on one day. If it could not be fitted, `fits` is empty and a warning says why."""

    key: DayKey
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None  # what was wrong with its quotes
    counts: Counts = field(default_factory=dict)  # what each rule of preparation touched
    events: int = 0
    duration: float = math.nan
    tick: float = math.nan
    resolution: float = math.nan
    opening: tuple[float, float] = (math.nan, math.nan)  # the first bid and ask
    level_scale: float = math.nan
    bare_fits: dict[str, Fit] = field(default_factory=dict)  # by model, without the path
    robust_errors: dict[str, float] = field(default_factory=dict)  # of the bid-ask model
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by model
    residual_p_value: float = math.nan
    residual_draws: int = 0
    qq_curves: list[Floats] = field(default_factory=list, repr=False)  # by event type
    jumps: list[Integers] = field(default_factory=list, repr=False)  # from `count_jumps`
    rolling: Rolling | None = field(default=None, repr=False)
    get_path: Callable[[], QuotePath | None] | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        """The date, or the name of a source that has no dates."""
        return self.key.date

    @property
    def labels(self) -> dict[str, str]:
        """The columns that name this day in a table."""
        return {"day": self.key.date, "symbol": self.key.symbol, "exchange": self.key.exchange}

    @cached_property
    def path(self) -> QuotePath | None:
        """The events that were fitted. In a run of several files, its own are read again."""
        return self.get_path() if self.get_path else None

    @property
    def fits(self) -> dict[str, Fit]:
        """By model. A fit fetches the path once a test or an interval needs it."""
        return {
            name: replace(fit, origin=DayOrigin(models_of(self.level_scale)[name], self))
            for name, fit in self.bare_fits.items()
        }

    @property
    def fit(self) -> Fit:
        """Of the bid-ask model."""
        return self.fits[MAIN]

    @property
    def is_too_fast(self) -> bool:
        """For its clock to measure beta."""
        return bool(self.fits) and is_too_fast(self.fit, self.resolution)

    @property
    def can_be_simulated(self) -> bool:
        if not self.fits:
            return False
        sound = self.fit.converged and not self.fit.unidentified and self.fit.params["mu"] > 0
        return sound and bool(self.scores[MAIN]["stable"])


class DayOrigin(Origin):
    """It holds the day in place of its path, which would keep every day's events in memory."""

    def __init__(self, model: HawkesModel, day: Day) -> None:
        self.model, self.day, self.start, self.restriction = model, day, None, None
        self.estimator = shipped("estimator", model.default_estimator)

    @property
    def data(self) -> QuotePath | None:
        return self.day.path


@cache
def models_of(level_scale: float) -> dict[str, HawkesModel]:
    return {
        MAIN: BidAskHawkes(level_scale=level_scale),
        "absolute": BidAskHawkes(variant="absolute"),
        "constant": BidAskHawkes(variant="constant"),
        "classical": ClassicalHawkes(4),
    }


def fit_day(key: DayKey, rows: Rows, settings: Settings) -> tuple[Day, QuotePath | None]:
    """The day's small summary, and the path that it is of."""
    quotes, counts = prepare(rows, settings)
    path, resolution = quotes.path(), quotes.rule.resolution
    day = Day(key, counts=counts, events=len(path or ()), tick=quotes.tick, resolution=resolution)
    models = models_of(settings.level_scale)
    arrivals = models[MAIN].count_observations(path) if path else 0
    if path is None or arrivals < MIN_EVENTS:
        first, last = (time_text(time, rows.zone) for time in rows.times[[0, -1]])
        warning = (
            f"not fitted: it has {arrivals} usable price changes in the window {settings.window}, "
            f"and a fit needs {MIN_EVENTS}. Its rows run from {first} to {last}: check --window "
            "(or give --window all) and the time zone"
        )
        return replace(day, warnings=[warning]), path
    fits = {}
    for name, model in models.items():
        fits[name] = model.fit(path)
        if name == MAIN:
            day = with_diagnostics(day, model, fits[name], path, settings)
        path.likelihoods.clear()  # each is many times the size of the path
    scores = {name: score(models[name], fit) for name, fit in fits.items()}
    warnings = [
        *fit_warnings(fits[MAIN], scores[MAIN]["branching_ratio"], resolution),
        *day.warnings,
        *path_warnings(path),
        *row_warnings(counts, len(path)),
    ]
    rolling = fit_windows(quotes, rows, models[MAIN], settings)
    if settings.rolling and not rolling:
        warnings.append(f"no window of {settings.rolling} fits into {settings.window}")
    bid, ask = (float(f"{side[0] * path.tick:.15g}") for side in (path.bid_ticks, path.ask_ticks))
    day = replace(
        day,
        warnings=warnings,
        duration=path.duration,
        opening=(bid, ask),
        level_scale=settings.level_scale,
        bare_fits={name: replace(fit, origin=None) for name, fit in fits.items()},
        scores=scores,
        jumps=count_jumps(path),
        rolling=rolling,
    )
    return day, path


def with_diagnostics(
    day: Day, model: HawkesModel, fit: Fit, path: QuotePath, settings: Settings
) -> Day:
    """The day with the fit's robust errors, Q-Q curves and residual test."""
    qq_curves = list(map(qq_curve, model.residuals(fit.params, path)))
    day = replace(day, robust_errors=fit.robust_std_errors, qq_curves=qq_curves)
    if not (settings.residual_draws and fit.converged):
        return day
    rng = np.random.default_rng([int(settings.seed), len(path)])  # so that days share no draws
    try:
        test = fit.residual_test(draws=settings.residual_draws, seed=rng)
    except CannotSimulate:
        return replace(day, warnings=["there is no residual test, as the fit cannot be simulated"])
    failures = f"{test.failed} of the residual test's {test.draws} draws failed"
    warnings = [failures] if test.failed else []
    return replace(day, residual_p_value=test.p_value, residual_draws=test.draws, warnings=warnings)


def qq_curve(residuals: Floats) -> Floats:
    """Unit exponential quantiles and the sample's, at ranks that crowd into the upper tail."""
    size = len(residuals)
    from_top = np.unique(np.geomspace(1, max(size, 1), QQ_POINTS).round().astype(int))[:size]
    return np.array([-np.log((from_top - 0.5) / size), np.sort(residuals)[size - from_top]])


def score(model: HawkesModel, fit: Fit) -> dict[str, float]:
    return {
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
        "bic": fit.bic,
        "branching_ratio": model.branching_ratio(fit.params),
        "stable": model.is_stable(fit.params),
        "converged": fit.converged,
    }


def fit_warnings(fit: Fit, branching_ratio: float, resolution: float) -> Iterator[str]:
    if not fit.converged:
        yield "the fit did not converge"
    if branching_ratio >= 1:
        yield f"the fit is unstable: its branching ratio is {branching_ratio:.3g}, not below 1"
    if fit.unidentified:
        yield f"the quotes do not determine {', '.join(fit.unidentified)}"
    if fit.on_boundary:
        yield (
            f"on the boundary at 0: {', '.join(fit.on_boundary)}. Neither standard errors nor a "
            "bootstrap are reliable there"
        )
    if is_too_fast(fit, resolution):
        yield (
            f"the clock's resolution of {resolution:g} s cannot measure beta, which is above "
            f"{1 / resolution:g}. Only the base rates and the ratios to beta are given"
        )
    elif is_too_fast(fit, resolution * NEAR_RESOLUTION):
        yield (
            f"the decay time 1/beta = {1 / fit.params['beta']:.2g} s is near the clock's "
            f"resolution of {resolution:g} s, so the estimates reflect how ties are spread"
        )


def path_warnings(path: QuotePath) -> Iterator[str]:
    if len(path) < FEW_EVENTS:
        yield f"with only {len(path)} events, the standard errors are rough"
    if (widest := (path.spreads / path.mid_prices).max()) > WIDE_SPREAD:
        yield f"the spread reaches {widest:.0%} of the price: look for stub quotes or wrong prices"


def row_warnings(counts: Counts, events: int) -> Iterator[str]:
    rows = max(counts["rows"] - counts["outside_window"], 1)
    if (share := counts["outside_window"] / counts["rows"]) > 0.5:
        yield (
            f"{share:.0%} of the rows are outside the window. Check --window, and that times "
            "without a zone are the market's own"
        )
    if (share := counts["locked_or_crossed"] / rows) > MANY_ROWS:
        yield (
            f"the book is locked or crossed on {share:.0%} of the rows, whose time is cut out. "
            "If some venues' quotes are stale, fit one with --exchange"
        )
    if counts["silent_seconds"]:
        yield f"{counts['silent_seconds'] / 60:.0f} minutes without a move are cut out as a break"
    if (share := counts["split"] / max(events - counts["split"], 1)) > 0.5:
        yield (
            f"{share:.0%} of the price changes move both sides. The rows may be snapshots, or mix "
            "books: see --symbol-column and --exchange-column"
        )
