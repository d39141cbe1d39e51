"""Lee and Seo's (2023) model of the best bid and ask: Definition 1 of arXiv:2201.10173."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study import kernels
from hawkes_study.checks import InputError, one_of, positive
from hawkes_study.inheritance import overrides
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.bid_ask_tables import EXTENSIONS, bid_ask_table, check_quote_table
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.intervals import Events
from hawkes_study.models.jumps import Jumps, jump_tables, observed_jumps
from hawkes_study.models.model import Params, SimulationError
from hawkes_study.models.paths import EventPath
from hawkes_study.models.process import TableParameters
from hawkes_study.models.quotes import QuotePath, in_ticks
from hawkes_study.structure.offspring import offspring_of
from hawkes_study.structure.table import Table


@dataclass(frozen=True, eq=False)
class BidAskHawkes(HawkesModel):
    """Four event types move the quotes, and the spread's level drives those that narrow it.

    It also takes the options of `HawkesModel`, such as `scales`.

    Args:
        variant: What the level is: relative (Definition 1), absolute or constant.
        level_scale: The relative level is level_scale * (ticks above the minimum spread) / mid.
        bid: The opening bid of a simulated path.
        ask: Its opening ask.
        tick: The step of its prices.
        jumps: The sizes of its moves: geometric, unit, a histogram, or one for each event type.
        unit_jump_probability: The chance that a geometric jump is one tick.
        extension: One of the paper's extended models I to V.
    """

    variant: str = "relative"
    level_scale: float = 100.0
    bid: float = 160.00
    ask: float = 160.02
    tick: float = 0.01
    jumps: Jumps = "geometric"
    unit_jump_probability: float = 0.65
    _: KW_ONLY
    extension: str | None = None

    parameters = TableParameters(bid_ask_table(None, True).parameters)
    _has_quotes = True

    def __post_init__(self) -> None:
        one_of("variant", self.variant, ["relative", "absolute", "constant"])
        if self.extension is not None:
            one_of("extension", self.extension, [] if overrides(self, "table") else EXTENSIONS)
        super().__post_init__()
        check_quote_table(self.table)
        positive("level_scale", self.level_scale)
        if self._opening[1] <= self._opening[0]:
            raise InputError(f"the opening ask {self.ask} must be above the bid {self.bid}")
        _ = self._jump_tables

    @property
    def table(self) -> Table:
        return bid_ask_table(self.extension, self.variant != "constant")

    @property
    def _simulation_settings(self) -> Sequence[str]:
        idle = [] if self.variant == "relative" else ["level_scale"]
        of_quotes = ["bid", "ask", "tick", "jumps", "unit_jump_probability"]
        return [*super()._simulation_settings, *of_quotes, *idle]

    def event_rates(self, params: Params) -> Floats:
        """The long-run rate of each event type. It has a closed form for unit jumps only."""
        self._require_theory(params)
        widening = narrowing = offspring_of(self._structure).event_rates(self.point(params))[0]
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
        if tuple(self._structure.parameters) != BidAskHawkes.parameters or overrides(self, "table"):
            raise InputError("this result holds only with one scale, one bin and no extension")
        self.check(params)
        positive("eta", params["eta"])
        if self._jump_tables[1].max() > 1:
            raise InputError("this result holds for unit jumps only: give the model jumps='unit'")

    def _require_linear_spread(self, params: Params) -> None:
        self._require_theory(params)
        if self.variant != "absolute" or params["alpha_w1"] + params["alpha_w2"] + params["xi"]:
            raise InputError(
                "the spread's mean is known only for variant='absolute' with "
                "alpha_w1 = alpha_w2 = xi = 0"
            )

    def _set_up_like(self, path: EventPath) -> BidAskHawkes:
        """With the path's tick, opening quote and distribution of jumps."""
        assert isinstance(path, QuotePath)
        opening, jumps = (int(path.bid_ticks[0]), int(path.ask_ticks[0])), observed_jumps(path)
        bid, ask = (ticks * path.tick for ticks in opening)
        model = copy(self)  # a subclass's constructor may take anything
        vars(model).update(tick=path.tick, bid=bid, ask=ask, jumps=jumps, _opening=opening)
        vars(model)["_jump_tables"] = jump_tables(jumps, self.unit_jump_probability)
        return model

    def _draw(
        self, process: kernels.channels.Process, size: int, end: float, rng: np.random.Generator
    ) -> QuotePath:
        times, types = np.empty(size), np.empty(size, np.uint8)
        bids, asks = np.empty((2, size + 1), np.int64)
        bids[0], asks[0] = self._opening
        quotes = kernels.levels.Quotes(self._level(self.tick), *self._jump_tables, bids, asks)
        events = kernels.simulation.simulate(
            rng,
            process,
            (0, 1, 2, 3),
            tuple(range(len(process.rates))),
            quotes,
            self.method == "thinning",
            end,
            times,
            types,
        )
        if bids[events] <= 0:
            raise SimulationError(f"the bid reached zero at event {events}")
        path = QuotePath.unchecked(times[:events], types[:events], end)
        return path.priced(bids[: events + 1], asks[: events + 1], self.tick)

    def _events(self, path: EventPath) -> Events:
        if not isinstance(path, QuotePath):
            raise InputError("the bid-ask model needs prices: use QuotePath.from_quotes")
        prices = path.bid_ticks, path.ask_ticks
        kinds, levels = kernels.levels.kinds_and_levels(self._level(path.tick), path.types, *prices)
        return Events(path.types, kinds, levels)

    def _level(self, tick: float) -> kernels.levels.Level:
        relative = self.variant == "relative"
        scale = 2 * self.level_scale / tick if relative else 1.0
        return kernels.levels.Level(scale, relative, 1 if self.variant == "constant" else 2**62)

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
