"""Fit one day, or the pooled days of one book, and judge the fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hawkes_study.calibration.cautions import fit_warnings, path_warnings, row_warnings
from hawkes_study.calibration.choice import ModelChoice
from hawkes_study.calibration.day import Day
from hawkes_study.calibration.estimates import MIN_EVENTS
from hawkes_study.calibration.rolling import fit_windows
from hawkes_study.calibration.settings import Settings
from hawkes_study.estimators.fit import Fit
from hawkes_study.inference.bootstrap import CannotSimulate
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.jumps import count_jumps, totals
from hawkes_study.models.paths import Observed, Paths
from hawkes_study.models.quotes import QuotePath
from hawkes_study.quotes.prepare import CleanQuotes, prepare
from hawkes_study.quotes.rows import DayKey, Rows
from hawkes_study.quotes.times import time_text

QQ_POINTS = 150


def fit_day(key: DayKey, days: Sequence[Rows], settings: Settings) -> tuple[Day, Observed | None]:
    """Fit these days together. Returns the small summary of that, and the events themselves."""
    choice, prepared = ModelChoice.of(settings), [prepare(rows, settings) for rows in days]
    quotes, paths = prepared[0][0], paths_of([own for own, _ in prepared], days)
    counts = {name: sum(own[name] for _, own in prepared) for name in prepared[0][1]}
    resolution, events = max(own.rule.resolution for own, _ in prepared), sum(map(len, paths))
    day = Day(key, counts=counts, events=events, tick=quotes.tick, resolution=resolution)
    data = observed(paths)
    arrivals = choice.main.count_observations(data) if data else 0
    if data is None or arrivals < MIN_EVENTS:
        first, last = (time_text(days[k].times[k], days[k].zone) for k in (0, -1))
        warning = (
            f"not fitted: it has {arrivals} usable price changes in the window {settings.window}, "
            f"and a fit needs {MIN_EVENTS}. Its rows run from {first} to {last}: check --window "
            "(or give --window all) and the time zone"
        )
        return replace(day, warnings=[warning]), data
    fits = {}
    for name in choice.names:
        fits[name] = choice.fit(name, data)
        if name == choice.name:
            day = with_diagnostics(day, choice.main, fits[name], data, settings)
        data.likelihoods.clear()  # each is about the size of the paths
    warnings = [
        *fit_warnings(choice.main, fits[choice.name], resolution),
        *day.warnings,
        *path_warnings(paths),
        *row_warnings(counts, events),
    ]
    rolling = fit_windows(quotes, days[0], choice.within_the_day(), settings)
    if settings.rolling and not rolling:
        warnings.append(f"no window of {settings.rolling} fits into {settings.window}")
    opening = paths[0].bid_ticks[0], paths[0].ask_ticks[0]
    bid, ask = (float(f"{ticks * paths[0].tick:.15g}") for ticks in opening)
    by_type = zip(*map(count_jumps, paths), strict=True)
    day = replace(
        day,
        warnings=warnings,
        duration=sum(path.duration for path in paths),
        tick=paths[0].tick,
        opening=(bid, ask),
        choice=choice,
        paths=len(paths),
        bare_fits={name: replace(fit, origin=None) for name, fit in fits.items()},
        scores={name: score(choice.model(name), fit) for name, fit in fits.items()},
        jumps=[totals(*np.concatenate(own, axis=1)) for own in by_type],
        rolling=rolling,
    )
    return day, data


def paths_of(quotes: Sequence[CleanQuotes], days: Sequence[Rows]) -> list[QuotePath]:
    """A path for each day on which a move is seen. Time of day counts from the window's start."""
    found = (own.path(rows.window[0][0]) for own, rows in zip(quotes, days, strict=True))
    return [path for path in found if path is not None]


def observed(paths: Sequence[QuotePath]) -> QuotePath | Paths | None:
    """The paths as a model takes them: one by itself, several as `Paths`, and none as None."""
    return Paths(paths) if len(paths) > 1 else paths[0] if paths else None


def with_diagnostics(
    day: Day, model: HawkesModel, fit: Fit, path: Observed, settings: Settings
) -> Day:
    """The day with the fit's robust errors, Q-Q curves and residual test."""
    qq_curves = list(map(qq_curve, model.residuals(fit.params, path)))
    day = replace(day, robust_errors=fit.robust_std_errors, qq_curves=qq_curves)
    if not (settings.residual_draws and fit.converged):
        return day
    rng = np.random.default_rng([int(settings.seed), day.events])  # so that days share no draws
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
