"""The grid that prices lie on."""

import numpy as np

from hawkes_study.checks import InputError
from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.models.quotes import OFF_TICK
from hawkes_study.quotes.options import QuoteOptions

DECIMAL_TICKS = [float(f"{step}e{power}") for power in range(-10, 7) for step in (1, 2, 2.5, 5)]
USUAL_TICKS = np.unique([*DECIMAL_TICKS, *(0.5 ** np.arange(9))])[::-1]  # down to 1/256 too
NEARLY_ALL, MOST = 0.99, 0.9  # shares of the prices
ENOUGH_MOVES = 20  # fewer say too little about the tick, and are not fitted anyway
SAMPLE = 2000  # the most moves that are looked at
FINEST = 1e-3  # the smallest tick that is tried, as a share of the median move


def find_tick(bids: Floats, asks: Floats, options: QuoteOptions) -> float:
    """The coarsest step that nearly all prices share, or the given tick if they bear it out."""
    # Each move counts once, so that a side that rests on a round price weighs no more for it.
    moves = np.abs(np.concatenate([np.diff(bids), np.diff(asks)]))
    (moved,) = moves.nonzero()
    if len(moved) < ENOUGH_MOVES:
        prices = np.concatenate([bids, asks])
        fitting = (
            tick for tick in USUAL_TICKS[USUAL_TICKS <= 0.01] if is_on_tick(prices, tick).all()
        )
        return options.tick or float(next(fitting, 0.01))
    moved = moved[:: len(moved) // SAMPLE + 1]
    prices, typical = np.concatenate([bids[1:], asks[1:]])[moved], np.median(moves[moved])
    possible = USUAL_TICKS[(typical * 1.05 > USUAL_TICKS) & (typical * FINEST <= USUAL_TICKS)]
    shares = {float(tick): is_on_tick(prices, tick).mean() for tick in possible}
    common = next((tick for tick, share in shares.items() if share >= NEARLY_ALL), None)
    if options.tick:
        check_tick(options.tick, common, prices)
        return options.tick
    likely = next((tick for tick, share in shares.items() if share >= MOST), None)
    if likely is None:
        raise InputError(f"prices such as {prices[0]:.12g} have no common step: give --tick")
    if likely != common:
        raise InputError(
            f"{shares[likely]:.0%} of the prices are multiples of {likely:g}, but not all: give "
            f"--tick {likely:g} to drop the others, or a finer --tick to keep them"
        )
    if likely >= 1 and np.log10(likely) % 1 == 0 and not options.price_scale:
        raise InputError(
            f"prices such as {prices[0]:.12g} move in steps of {likely:g}: give --price-scale if "
            f"they are not in currency units, or --tick {likely:g} if they are"
        )
    return likely


def check_tick(given: float, common: float | None, prices: Floats) -> None:
    on_tick = is_on_tick(prices, given)
    if on_tick.mean() < MOST:
        raise InputError(
            f"{1 - on_tick.mean():.0%} of the prices, such as {prices[on_tick.argmin()]:.12g}, are "
            f"not multiples of {given:g}: give the right --tick, or leave it out"
        )
    if common and common > given * (1 + OFF_TICK):
        raise InputError(
            f"the prices move in steps of {common:g}, not {given:g}: give --tick {common:g}"
        )


def is_on_tick(prices: Floats, tick: float) -> Flags:
    ticks = prices / tick
    return np.asarray(
        (np.abs(ticks - np.rint(ticks)) <= OFF_TICK) & (ticks > 0.5) & (ticks < 2**50)
    )
