"""From a day's rows to a path, as in section 5.2 of Lee and Seo, with a count for each rule."""

from dataclasses import dataclass

import numpy as np

from hawkes_study.calibration.read import Rows
from hawkes_study.calibration.settings import SECOND, Settings
from hawkes_study.calibration.times import time_text
from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats, Integers
from hawkes_study.kernels.book import consolidate
from hawkes_study.models.quotes import OFF_TICK, QuotePath

CENT = 0.01
HALT = 60 * SECOND  # this long without a two-sided quote is a halt
EVIDENT = 0.95  # the share of prices that must bear out a tick that the user did not give


@dataclass(frozen=True)
class Prepared:
    path: QuotePath | None  # None if the quotes never change within the window
    counts: dict[str, float]
    resolution: float = np.nan  # seconds


def prepare(rows: Rows, settings: Settings) -> Prepared:
    times, (start, end) = rows["time"], settings.bounds
    first, stop = int(times.searchsorted(start)), int(times.searchsorted(end, "right"))
    counts: dict[str, float] = {"rows": len(times), "outside_window": len(times) - (stop - first)}
    end = min(end, int(times[-1]))
    rows = {key: values[:stop] for key, values in rows.items()}
    bids, asks = rows["bid"], rows["ask"]

    def count(rule: str, touched: Flags) -> None:
        counts[rule] = int(np.count_nonzero(touched[first:]))

    nothing = np.zeros(stop, bool)
    withdrawn, halted = rows.get("withdrawn", nothing), rows.get("halted", nothing)
    count("empty_side", ~(np.isfinite(bids) & np.isfinite(asks)))
    count("zero_price", (bids <= 0) | (asks <= 0))
    count("not_firm", withdrawn)
    bids = np.where((bids > 0) & (bids < np.inf) & ~withdrawn, bids, 0)
    asks = np.where((asks > 0) & ~withdrawn, asks, np.inf)
    if "venue" in rows:
        consolidate(bids, asks, rows["venue"], int(rows["venue"].max(initial=0)) + 1)
    bids[halted] = 0

    # From here on a row stands for the run of rows that repeat it.
    changes = np.flatnonzero(differs(bids, asks))
    runs = np.diff(np.maximum(changes, first), append=stop)
    times, bids, asks = times[changes], bids[changes], asks[changes]
    quoted = (bids > 0) & (asks < np.inf)
    stops, resumes = halts(times, quoted, halted[changes], start, end)
    in_halt = stops.searchsorted(np.maximum(times, start), "right") > resumes.searchsorted(times)
    counts["halted"] = int(runs[in_halt & ~quoted].sum())
    times, bids, asks, runs = times[quoted], bids[quoted], asks[quoted], runs[quoted]

    tick = checked_tick(np.concatenate([bids[runs > 0], asks[runs > 0]]), settings.tick)
    on_tick = is_on(bids, tick) & is_on(asks, tick)
    usable = on_tick & (asks - bids > tick / 2)
    counts["off_tick"] = int(runs[~on_tick].sum())
    counts["locked_or_crossed"] = int(runs[on_tick & ~usable].sum())
    if counts["locked_or_crossed"] > 0.9 * runs.sum():
        raise InputError(
            "nearly every bid is at or above its ask: check --bid-column and --ask-column, "
            "or choose one --exchange"
        )
    earlier = np.flatnonzero(usable & (times < start))
    usable[earlier[:-1]] = False  # the last of them opens the window
    times, bids, asks = times[usable], np.rint(bids[usable] / tick), np.rint(asks[usable] / tick)
    moved = differs(bids, asks)
    times, bids, asks = times[moved], bids[moved], asks[moved]
    if len(times) < 2 or end <= max(start, times[0]):
        return Prepared(None, counts)

    resolution = settings.resolution or clock_step(rows["time"][first:]) / SECOND
    counts["split"] = int(np.count_nonzero((np.diff(bids) != 0) & (np.diff(asks) != 0)))
    counts["tied"] = int(np.count_nonzero(np.diff(times[1:]) == 0)) + counts["split"]
    times = np.append(np.maximum(times, start), end)
    opened = times[0]
    paused = np.append(0, np.cumsum(resumes - stops))[resumes.searchsorted(times, "right")]
    counts["halted_seconds"] = (paused[-1] - paused[0]) / SECOND
    seconds = (times - paused - (opened - paused[0])) / SECOND
    if not seconds[-1]:
        raise InputError(f"every quote has the time {time_text(opened)}: check --time-column")
    path = QuotePath.from_quotes(
        seconds[:-1],
        bids * tick,
        asks * tick,
        tick,
        end=seconds[-1],
        resolution=resolution,
        seed=settings.seed,
    )
    return Prepared(path, counts, resolution)


def differs(bids: Floats, asks: Floats) -> Flags:
    """Whether each quote is other than the one before."""
    flags = np.ones(len(bids), bool)
    flags[1:] = (bids[1:] != bids[:-1]) | (asks[1:] != asks[:-1])
    return flags


def halts(
    times: Integers, quoted: Flags, declared: Flags, start: int, end: int
) -> tuple[Integers, Integers]:
    """When each halt within the window begins and ends."""
    edges = np.flatnonzero(np.diff(quoted, prepend=True, append=True))
    moments = np.append(times, end)[edges]
    stops, resumes = moments[::2], moments[1::2]
    real = ((resumes - stops >= HALT) | declared[edges[::2]]) & (resumes > start)
    return np.maximum(stops[real], start), resumes[real]


def checked_tick(prices: Floats, given: float | None) -> float:
    tick = given or CENT
    if not len(prices):
        return tick
    on_tick = is_on(prices, tick)
    if on_tick.mean() < (0.5 if given else EVIDENT):
        raise InputError(
            f"{1 - on_tick.mean():.0%} of the prices, such as {prices[on_tick.argmin()]:.12g}, "
            f"are not multiples of {tick:g}: give the right --tick"
        )
    if not given and len(prices) >= 50:
        cents = np.rint(prices[:: len(prices) // 5000 | 1] / CENT)
        for coarser in (10, 1, 0.25, 0.1, 0.05, 0.02):
            if (cents % round(coarser / CENT) == 0).mean() > EVIDENT:
                raise InputError(
                    f"prices such as {prices[0]:.12g} are nearly all multiples of {coarser:g}: "
                    "give --tick, or --price-scale if they are not in currency units"
                )
    return tick


def is_on(prices: Floats, tick: float) -> Flags:
    ticks = prices / tick
    return np.asarray((np.abs(ticks - np.rint(ticks)) <= OFF_TICK) & (ticks > 0.5))


def clock_step(times: Integers) -> int:
    """The largest power of ten that divides every stamp, up to a second."""
    step = SECOND
    for sample in (times[:100], times):
        while step > 1 and (sample // step * step != sample).any():
            step //= 10
    return step
