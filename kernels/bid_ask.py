"""Simulation of the bid-ask model, and the levels along a path. Prices are in ticks."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.kernels.arrivals import later, next_arrival
from hawkes_study.kernels.jit import inlined, kernel, subroutine

ASK_UP, ASK_DOWN, BID_UP, BID_DOWN = range(4)


class Level(NamedTuple):
    """With L ticks above the minimum spread: min(L, cap) * scale, over bid + ask if relative."""

    scale: float
    relative: bool
    cap: int


@subroutine
def level_at(level: Level, bid: int, ask: int) -> float:
    return min(ask - bid - 1, level.cap) * level.scale / (bid + ask if level.relative else 1)


@kernel
def simulate(
    rng: Generator,
    point: Floats,
    level: Level,
    survival: float,
    jump_odds: Floats,
    jump_aliases: Integers,
    thinning: bool,
    end: float,
    times: Floats,
    types: Integers,
    bids: Integers,
    asks: Integers,
) -> int:
    """Fill the arrays from the opening quote bids[0], asks[0], and return the number of events.

    It stops when they are full, at the time `end`, or once the bid is no longer positive.
    `survival` is the share of the narrowing excitation that outlives a narrowing event which
    leaves the spread above its minimum.
    """
    mu, alpha_s1, alpha_s2, alpha_m = point[0], point[1], point[2], point[3]
    eta, alpha_w1, alpha_w2, xi, beta = point[4], point[5], point[6], point[7], point[8]
    # Tables by event type, because a branch on a random type is mispredicted half the time.
    excites_ask_up = (alpha_s1, alpha_m, alpha_s2, 0.0)
    excites_bid_down = (0.0, alpha_s2, alpha_m, alpha_s1)
    excites_ask_down = (alpha_w1, 0.0, 0.0, alpha_w2)
    excites_bid_up = (alpha_w2, 0.0, 0.0, alpha_w1)
    effects = np.empty((4, 8))
    for kind in range(4):
        narrows = kind in (ASK_DOWN, BID_UP)
        effects[kind, 0], effects[kind, 1] = excites_ask_up[kind], excites_ask_down[kind]
        effects[kind, 2], effects[kind, 3] = excites_bid_up[kind], excites_bid_down[kind]
        effects[kind, 4], effects[kind, 5] = (xi, survival) if narrows else (0.0, 1.0)

    time = ask_up = ask_down = bid_up = bid_down = 0.0
    bid, ask = bids[0], asks[0]
    narrowing_base = eta * level_at(level, bid, ask)
    for i in range(len(times)):
        choice, size_choice = rng.random(), rng.random()
        base, excitation = 2 * (mu + narrowing_base), (ask_up + bid_down) + (ask_down + bid_up)
        wait, remaining, excited = next_arrival(rng, thinning, base, excitation, beta)
        time = later(time, wait)
        if time > end:
            return i

        if excited:
            first, second, draw = ask_up, ask_up + ask_down, choice * excitation
            third = second + bid_up
        else:
            first, second, draw = mu, mu + narrowing_base, choice * base
            third = second + narrowing_base
        event = np.uint64((draw >= first) + (draw >= second) + (draw >= third))
        narrowing = (draw >= first) & (draw < third)

        jump = draw_jump(size_choice, jump_odds, jump_aliases, event)
        jump = min(jump, ask - bid - 1 + (1 - narrowing) * jump)
        ask += jump * (np.int64(event == ASK_UP) - np.int64(event == ASK_DOWN))
        bid += jump * (np.int64(event == BID_UP) - np.int64(event == BID_DOWN))
        times[i], types[i], bids[i + 1], asks[i + 1] = time, event, bid, ask
        if bid <= 0:
            return i + 1

        now = level_at(level, bid, ask)
        narrowing_base, reset = eta * now, effects[event, 4] * now
        keep = effects[event, 5] * (ask - bid > 1)
        ask_up = ask_up * remaining + effects[event, 0]
        ask_down = (ask_down * remaining * keep + effects[event, 1]) + reset
        bid_up = (bid_up * remaining * keep + effects[event, 2]) + reset
        bid_down = bid_down * remaining + effects[event, 3]
    return len(times)


@inlined
def draw_jump(uniform: float, odds: Floats, aliases: Integers, event: np.uint64) -> int:
    """Walker's alias method: each column holds two sizes, and the odds of the second."""
    draw = uniform * odds.shape[1]
    column = np.uint32(draw)
    return int(aliases[event, column, np.uint8(draw - column < odds[event, column])])


@kernel
def levels(
    level: Level, times: Floats, end: float, types: Integers, bids: Integers, asks: Integers
) -> tuple[Integers, Floats, Floats, float]:
    """Each event's kind, level after it and base regressor, and the integral of the level.

    The kind is the type, plus 4 if the event leaves the spread at its minimum.
    """
    events = len(times)
    kinds, after, base = np.empty(events, np.uint8), np.empty(events), np.empty(events)
    for i in range(events):
        after[i] = level_at(level, bids[i + 1], asks[i + 1])
        kinds[i] = types[i] + 4 * (asks[i + 1] - bids[i + 1] == 1)
    before, time, integral = level_at(level, bids[0], asks[0]), 0.0, 0.0
    for i in range(events):
        narrows = np.float64((types[i] + 1) >> 1 & 1)
        base[i] = narrows * before + (1 - narrows)
        integral += before * (times[i] - time)
        before, time = after[i], times[i]
    return kinds, after, base, integral + before * (end - time)
