"""Lee and Seo's (2023) model of the best bid and ask: Definition 1 of arXiv:2201.10173."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study import kernels
from hawkes_study.checks import InputError, one_of, positive
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.jumps import Jumps, jump_tables, observed_jumps
from hawkes_study.models.model import Params, SimulationError
from hawkes_study.models.paths import EventPath
from hawkes_study.models.quotes import EVENT_TYPES, QuotePath, in_ticks
from hawkes_study.models.tables import design_of, rules_of

# The decaying sums: one per event type, one per widening type since the last narrowing event,
# and the level at that event.
ASK_UP, ASK_DOWN, BID_UP, BID_DOWN, RECENT_ASK_UP, RECENT_BID_DOWN, RESET = range(7)
NARROWING = [ASK_DOWN, BID_UP]
READS = [  # by event type, for the three excitation coefficients of its block
    (ASK_UP, BID_UP, ASK_DOWN),
    (RECENT_ASK_UP, RECENT_BID_DOWN, RESET),
    (RECENT_BID_DOWN, RECENT_ASK_UP, RESET),
    (BID_DOWN, ASK_DOWN, BID_UP),
]


@dataclass(frozen=True, eq=False)
class BidAskHawkes(HawkesModel):
    """Four event types move the quotes, and the spread's level drives those that narrow it.

    `variant` and `level_scale` define the model. The other settings only affect simulation.
    """

    variant: str = "relative"
    level_scale: float = 100.0
    bid: float = 160.00
    ask: float = 160.02
    tick: float = 0.01
    jumps: Jumps = "geometric"
    unit_jump_probability: float = 0.65
    method: str = "exact"

    parameters = (
        "mu",
        "eta",
        "alpha_s1",
        "alpha_s2",
        "alpha_m",
        "alpha_w1",
        "alpha_w2",
        "beta",
        "xi",
    )
    blocks = (("mu", "alpha_s1", "alpha_s2", "alpha_m"), ("eta", "alpha_w1", "alpha_w2", "xi"))
    event_types = EVENT_TYPES

    def __post_init__(self) -> None:
        one_of("variant", self.variant, ["relative", "absolute", "constant"])
        one_of("simulation method", self.method, ["exact", "thinning"])
        positive("level_scale", self.level_scale)
        if self._opening[1] <= self._opening[0]:
            raise InputError(f"the opening ask {self.ask} must be above the bid {self.bid}")
        _ = self._jump_tables

    def _check(self, point: Floats) -> None:
        super()._check(point)
        positive("mu", point[0])

    @property
    def _simulation_settings(self) -> Sequence[str]:
        idle = [] if self.variant == "relative" else ["level_scale"]
        return ["bid", "ask", "tick", "jumps", "unit_jump_probability", "method", *idle]

    def _can_fit(self, source: HawkesModel) -> bool:
        return isinstance(source, BidAskHawkes)

    def _branching_ratio(self, point: Floats) -> float:
        return float((point[2] + point[3] + point[4]) / point[7])  # alpha_s1, _s2, _m and beta

    def _branching_gradient(self, point: Floats) -> Floats:
        slope = 1 / point[7]
        return np.array([0, 0, slope, slope, slope, 0, 0, -self._branching_ratio(point) * slope, 0])

    def _stability_rule(self, params: Params, ratio: float) -> str:
        beta = params["beta"]
        return f"alpha_s1 + alpha_s2 + alpha_m = {ratio * beta:g} must be below beta = {beta:g}"

    def event_rates(self, params: Params) -> Floats:
        """The long-run rate of each event type. It has a closed form for unit jumps only."""
        self._require_theory(params)
        widening = narrowing = self._rough_rates(self.point(params))[0]
        if self.variant == "constant":
            # If narrowing cannot keep up, the spread grows for ever and the process is linear.
            feedback = [
                [params["alpha_s1"], params["alpha_s2"] + params["alpha_m"]],
                [params["alpha_w1"] + params["alpha_w2"], 2 * params["xi"]],
            ]
            offspring = np.array(feedback) / params["beta"]
            if params["eta"] + offspring[1].sum() * widening < narrowing:
                bases = [params["mu"], params["eta"]]
                widening, narrowing = np.linalg.solve(np.eye(2) - offspring, bases)
        return np.array([widening, narrowing, narrowing, widening])

    def mean_spread(self, params: Params) -> float:
        """The long-run mean of ask less bid, under the conditions of `spread_dynamics`."""
        self._require_linear_spread(params)
        return float(1 + self.event_rates(params)[0] / params["eta"]) * self.tick

    def spread_dynamics(self, params: Params, times: ArrayLike) -> dict[str, Floats]:
        """The mean spread, and mean rates of widening and narrowing, at times after the opening.

        This solves the linear system of the paper's section 4.3. It holds for the absolute
        variant with unit jumps and alpha_w1 = alpha_w2 = xi = 0.
        """
        from scipy.linalg import expm

        self._require_linear_spread(params)
        pull, (bid, ask) = 2 * params["eta"], self._opening
        matrix = [
            [params["alpha_s1"] - params["beta"], params["alpha_s2"] + params["alpha_m"]],
            [pull, -pull],
        ]
        steady = 2 * self.event_rates(params)[0]
        offset = np.array([2 * params["mu"], pull * (ask - bid - 1)]) - steady
        rates = steady + expm(np.multiply.outer(np.asarray(times, float), matrix)) @ offset
        widening, narrowing = np.moveaxis(rates, -1, 0)
        spread = (1 + narrowing / pull) * self.tick
        return {"spread": spread, "widening_rate": widening, "narrowing_rate": narrowing}

    def _require_theory(self, params: Params) -> None:
        self.check(params)
        positive("eta", params["eta"])
        if self._jump_tables[1].max() > 1:
            raise InputError("this result holds for unit jumps only: give the model jumps='unit'")

    def _require_linear_spread(self, params: Params) -> None:
        self._require_theory(params)
        if self.variant != "absolute" or any(params[name] for name in self.blocks[1][1:]):
            raise InputError(
                "the spread's mean is known only for variant='absolute' with "
                "alpha_w1 = alpha_w2 = xi = 0"
            )

    def _rough_rates(self, point: Floats) -> Floats:
        """Exact where each widening event is matched by a narrowing one."""
        return np.full(4, point[0] / (1 - self._branching_ratio(point)))

    def guess(self, path: EventPath) -> dict[str, float]:
        result = super().guess(path)
        result["xi"] /= float(self._compiled(path).design.marks.mean()) or 1.0
        return result

    def _set_up_like(self, path: EventPath) -> BidAskHawkes:
        """With the path's tick, opening quote and distribution of jumps."""
        assert isinstance(path, QuotePath)
        opening, jumps = (int(path.bid_ticks[0]), int(path.ask_ticks[0])), observed_jumps(path)
        bid, ask = (ticks * path.tick for ticks in opening)
        model = copy(self)  # a subclass's constructor may take anything
        vars(model).update(tick=path.tick, bid=bid, ask=ask, jumps=jumps, _opening=opening)
        vars(model)["_jump_tables"] = jump_tables(jumps, self.unit_jump_probability)
        return model

    def _draw(self, point: Floats, size: int, end: float, rng: np.random.Generator) -> QuotePath:
        times, types = np.empty(size), np.empty(size, np.uint8)
        bids, asks = np.empty((2, size + 1), np.int64)
        bids[0], asks[0] = self._opening
        level, thinning = self._level(self.tick), self.method == "thinning"
        events = kernels.bid_ask.simulate(
            rng,
            point[self._order],
            level,
            self._survival,
            *self._jump_tables,
            thinning,
            end,
            times,
            types,
            bids,
            asks,
        )
        if bids[events] <= 0:
            raise SimulationError(f"the bid reached zero at event {events}")
        path = QuotePath.unchecked(times[:events], types[:events], end)
        return path.priced(bids[: events + 1], asks[: events + 1], self.tick)

    def _design(self, path: EventPath) -> kernels.design.Design:
        if not isinstance(path, QuotePath):
            raise InputError("the bid-ask model needs prices: use QuotePath.from_quotes")
        kinds, levels, base, level_integral = kernels.bid_ask.levels(
            self._level(path.tick),
            path.elapsed,
            path.duration,
            path.types,
            path.bid_ticks,
            path.ask_ticks,
        )
        base_integral = np.array([2 * path.duration, 2 * level_integral])
        return design_of(path, self._rules, kinds, levels, base, base_integral)

    def _bases(self, path: EventPath) -> Floats:
        assert isinstance(path, QuotePath)
        opening = kernels.bid_ask.level_at(
            self._level(path.tick), path.bid_ticks[0], path.ask_ticks[0]
        )
        bases = np.ones((len(path) + 1, 4))
        bases[0, NARROWING] = opening
        bases[1:, ASK_DOWN] = bases[1:, BID_UP] = self._compiled(path).design.marks
        return bases

    def _level(self, tick: float) -> kernels.bid_ask.Level:
        relative = self.variant == "relative"
        scale = 2 * self.level_scale / tick if relative else 1.0
        return kernels.bid_ask.Level(scale, relative, 1 if self.variant == "constant" else 2**62)

    @property
    def _survival(self) -> float:
        """The share of the narrowing excitation that outlives a narrowing event."""
        return float(self.variant == "constant")

    @cached_property
    def _rules(self) -> kernels.design.Rules:
        """Tables are [whether the event leaves the minimum spread, its type, sum]."""
        keep, add, add_per_level = np.ones((2, 4, 7)), np.zeros((2, 4, 7)), np.zeros((2, 4, 7))
        add[:, :, :4] = np.eye(4)
        add[:, ASK_UP, RECENT_ASK_UP] = add[:, BID_DOWN, RECENT_BID_DOWN] = 1
        keep[0, NARROWING, RECENT_ASK_UP:] = self._survival
        keep[1, NARROWING, RECENT_ASK_UP:] = 0
        add_per_level[:, NARROWING, RESET] = 1
        tables = (table.reshape(8, 7) for table in (keep, add, add_per_level))
        return rules_of([0, 1, 1, 0], READS, *tables)

    @cached_property
    def _opening(self) -> tuple[int, int]:
        bid, ask = (
            int(in_ticks(name, [positive(name, price)], self.tick)[0])
            for name, price in [("bid", self.bid), ("ask", self.ask)]
        )
        return bid, ask

    @cached_property
    def _jump_tables(self) -> tuple[Floats, Integers]:
        return jump_tables(self.jumps, self.unit_jump_probability)
