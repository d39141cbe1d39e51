"""The warnings that go with a day's fit."""

from collections.abc import Iterator, Sequence

from hawkes_study.calibration.estimates import too_fast
from hawkes_study.estimators.fit import Fit
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.quotes import QuotePath
from hawkes_study.quotes.prepare import Counts

FEW_EVENTS = 1_000
NEAR_RESOLUTION = 10  # a decay time 1 / beta of fewer clock steps than this gets a warning
MANY_ROWS = 0.1  # as a share of the rows in the window
WIDE_SPREAD = 0.1  # as a share of the mid-price


def fit_warnings(model: HawkesModel, fit: Fit, resolution: float) -> Iterator[str]:
    if not fit.converged:
        yield "the fit did not converge"
    if (branching_ratio := model.branching_ratio(fit.params)) >= 1:
        yield f"the fit is unstable: its branching ratio is {branching_ratio:.3g}, not below 1"
    if fit.unidentified:
        yield f"the quotes do not determine {', '.join(fit.unidentified)}"
    if fit.rival:
        yield fit.rival_note
    if fit.on_boundary:
        yield (
            f"on the boundary at 0: {', '.join(fit.on_boundary)}. Neither standard errors nor a "
            "bootstrap are reliable there"
        )
    for rate in too_fast(model, fit, resolution * NEAR_RESOLUTION):
        if rate in too_fast(model, fit, resolution):
            yield (
                f"the clock's resolution of {resolution:g} s cannot measure {rate}, which is above "
                f"{1 / resolution:g}. Its coefficients are given only as ratios to {rate}"
            )
        else:
            yield (
                f"the decay time 1/{rate} = {1 / fit.params[rate]:.2g} s is near the clock's "
                f"resolution of {resolution:g} s, so the estimates reflect how ties are spread"
            )


def path_warnings(paths: Sequence[QuotePath]) -> Iterator[str]:
    if (events := sum(map(len, paths))) < FEW_EVENTS:
        yield f"with only {events} events, the standard errors are rough"
    if (widest := max((path.spreads / path.mid_prices).max() for path in paths)) > WIDE_SPREAD:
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
