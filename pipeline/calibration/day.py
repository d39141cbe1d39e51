"""Fit one day, and judge the fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hawkes_study.calibration.prepare import prepare
from hawkes_study.calibration.read import Rows
from hawkes_study.calibration.settings import Settings
from hawkes_study.calibration.tables import blamed
from hawkes_study.estimators.fit import Fit
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.bid_ask import BidAskHawkes
from hawkes_study.models.classical import ClassicalHawkes
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.quotes import QuotePath

MAIN = "bid_ask"
MIN_EVENTS, FEW_EVENTS = 20, 1_000
NEAR_RESOLUTION = 10  # clock steps in the decay time 1 / beta
SILENCE = 600  # seconds
MANY_ROWS = 0.1  # of those in the window
WIDE_SPREAD = 0.1  # of the mid-price


@dataclass(frozen=True)
class Day:
    """A day with too few events has no fits, and a warning that says so."""

    label: str
    path: QuotePath | None
    counts: dict[str, float]  # the rows that each rule of preparation touched
    resolution: float
    warnings: list[str]
    fits: dict[str, Fit] = field(default_factory=dict)  # by model
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # by model
    residuals: list[Floats] = field(default_factory=list, repr=False)  # sorted, by event type
    residual_p_value: float = math.nan

    @property
    def fit(self) -> Fit:
        """Of the bid-ask model."""
        return self.fits[MAIN]

    @property
    def can_be_simulated(self) -> bool:
        if not self.fits:
            return False
        sound = self.fit.converged and not self.fit.unidentified and self.fit.params["mu"] > 0
        return sound and bool(self.scores[MAIN]["stable"])


def models_of(settings: Settings) -> dict[str, HawkesModel]:
    return {
        MAIN: BidAskHawkes(level_scale=settings.level_scale),
        "absolute": BidAskHawkes(variant="absolute"),
        "constant": BidAskHawkes(variant="constant"),
        "classical": ClassicalHawkes(4),
    }


def fit_day(label: str, rows: Rows, models: dict[str, HawkesModel], settings: Settings) -> Day:
    with blamed(label):
        prepared = prepare(rows, settings)
    path = prepared.path
    known = (label, path, prepared.counts, prepared.resolution)
    if path is None or len(path) < MIN_EVENTS:
        found = f"{len(path or ())} price changes in the window {settings.window}"
        return Day(*known, [f"not fitted: it has {found}, and a fit needs {MIN_EVENTS}"])
    fits = {}
    for name, model in models.items():
        fits[name] = model.fit(path)
        if name == MAIN:
            residuals = [np.sort(values) for values in model.residuals(fits[name].params, path)]
            p_value = model.residual_p_value(fits[name].params, path)
        path.likelihoods.clear()  # each is many times the size of the path
    scores = {name: score(models[name], fit, len(path)) for name, fit in fits.items()}
    warnings = [
        *doubts_of_fit(fits[MAIN], scores[MAIN]["branching_ratio"], prepared.resolution),
        *doubts_of_path(path),
        *doubts_of_rows(prepared.counts, len(path)),
    ]
    return Day(*known, warnings, fits, scores, residuals, p_value)


def score(model: HawkesModel, fit: Fit, events: int) -> dict[str, Any]:
    size = len(fit.params)
    return {
        "log_likelihood": fit.log_likelihood,
        "aic": 2 * size - 2 * fit.log_likelihood,
        "bic": size * math.log(events) - 2 * fit.log_likelihood,
        "branching_ratio": model.branching_ratio(fit.params),
        "stable": model.is_stable(fit.params),
        "converged": fit.converged,
    }


def doubts_of_fit(fit: Fit, branching_ratio: float, resolution: float) -> Iterator[str]:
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
    if "beta" not in fit.unidentified and fit.params["beta"] * resolution * NEAR_RESOLUTION > 1:
        yield (
            f"the decay time 1/beta = {1 / fit.params['beta']:.2g} s is near or below the clock's "
            f"resolution of {resolution:g} s, so the estimates reflect how ties are spread"
        )


def doubts_of_path(path: QuotePath) -> Iterator[str]:
    if len(path) < FEW_EVENTS:
        yield f"with only {len(path)} events, the standard errors are rough"
    silence = np.diff(path.elapsed, prepend=0, append=path.duration).max()
    if silence > max(SILENCE, 50 * path.duration / len(path)):
        yield (
            f"no price changes for {silence / 60:.0f} minutes. If the market was closed or halted, "
            "set --window to leave that out"
        )
    if (widest := (path.spreads / path.mid_prices).max()) > WIDE_SPREAD:
        yield f"the spread reaches {widest:.0%} of the price: look for stub quotes or wrong prices"


def doubts_of_rows(counts: dict[str, float], events: int) -> Iterator[str]:
    rows = counts["rows"] - counts["outside_window"]
    if (share := counts["outside_window"] / counts["rows"]) > 0.5:
        yield (
            f"{share:.0%} of the rows are outside the window. Check --window, and that times "
            "without a zone are the market's own"
        )
    if (share := counts["locked_or_crossed"] / rows) > MANY_ROWS:
        yield (
            f"the book is locked or crossed on {share:.0%} of the rows, which were dropped. "
            "If some venues' quotes are stale, fit one with --exchange"
        )
    if (share := counts["off_tick"] / rows) > MANY_ROWS:
        yield f"{share:.0%} of the rows are off the tick, and were dropped: check --tick"
    if (share := counts["split"] / (events - counts["split"])) > 0.5:
        yield (
            f"{share:.0%} of the price changes move both sides. The rows may be snapshots, or mix "
            "books: see --symbol-column and --exchange-column"
        )
