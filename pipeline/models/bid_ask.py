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
    """Lee and Seo's (2023) model of the best bid and ask.

    Four event types move the quotes: ask up (1), ask down (2), bid up (3) and bid down (4). Types
    1 and 4 widen the spread, and types 2 and 3 narrow it. Their intensities are::

        lambda_1 = mu + e1        lambda_2 = eta * level + e2
        lambda_4 = mu + e4        lambda_3 = eta * level + e3

        level = level_scale * L / mid,  where L = (ask - bid) / tick - 1

    Each excitation e decays as ``exp(-beta * t)``, and an event changes them so::

        event      e1           e2             e3             e4
        ask up     + alpha_s1   + alpha_w1     + alpha_w2
        ask down   + alpha_m    = xi * level   = xi * level   + alpha_s2
        bid up     + alpha_s2   = xi * level   = xi * level   + alpha_m
        bid down                + alpha_w2     + alpha_w1     + alpha_s1

    A reset (=) uses the level after the event, so nothing narrows a spread of one tick. The model
    is stable if ``alpha_s1 + alpha_s2 + alpha_m < beta``. Its data are a `QuotePath`. It also
    takes the options of `HawkesModel`, such as `scales`.

    Args:
        variant: What the level is. "relative" is the above, the paper's Definition 1. "absolute"
            is L. "constant" is 1 if L > 0 and else 0; a narrowing event then adds ``xi * level``
            to e2 and e3, and clears them only if it leaves the spread at one tick.
        level_scale: The factor in the relative level.
        bid: The opening bid of a simulated path.
        ask: The opening ask of a simulated path.
        tick: The step of a simulated path's prices.
        jumps: The distribution of a simulated move's size in ticks: "geometric", "unit", a
            histogram, or a dict with a histogram for each event type. A histogram lists weights
            for the sizes 1, 2, and so on, or maps sizes to weights. A narrowing move is at most L.
        unit_jump_probability: The chance that a geometric jump is one tick.
        extension: One of the paper's extended models. In "I", ask up and bid down excite each
            other. "II" has base rates for each type, and "III" has four xi. "IV" has a decay rate
            for each type that excites, and "V" one for each type that is excited.

    Example:
        Simulate 10,000 events, and fit them::

            model = hs.BidAskHawkes()
            truth = {"mu": 0.08, "eta": 0.1, "alpha_s1": 4, "alpha_s2": 26, "alpha_m": 5,
                     "alpha_w1": 11, "alpha_w2": 7, "beta": 50, "xi": 2.7}
            print(model.fit(model.simulate(truth, 10_000, seed=1)))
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
        """The long-run number of events per unit of time at `params`, for each event type.

        All four types have the same rate, except in the constant variant where narrowing cannot
        keep up with widening. That rate is::

            beta * mu / (beta - alpha_s1 - alpha_s2 - alpha_m)

        Raises:
            InputError: Unless the model has unit jumps, one scale, one bin and no extension, and
                the parameters can be simulated, with eta above 0.
        """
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
        """The long-run mean of ask less bid at `params`, in the unit of the prices.

        Under the conditions of `spread_dynamics`, it is::

            tick * (1 + beta * mu / (eta * (beta - alpha_s1 - alpha_s2 - alpha_m)))
        """
        self._require_linear_spread(params)
        return float(1 + self.event_rates(params)[0] / params["eta"]) * self.tick

    def spread_dynamics(self, params: Params, times: ArrayLike) -> dict[str, Floats]:
        """How the mean spread and the mean event rates develop after a path opens.

        This solves the linear system of the paper's section 4.3. It holds for the absolute
        variant with unit jumps, one scale, one bin, no extension and
        ``alpha_w1 = alpha_w2 = xi = 0``. Anything else raises `InputError`.

        Args:
            params: The parameters by name.
            times: Times since the opening.

        Returns:
            A dict of arrays with a value for each time. `spread` is the mean of ask less bid.
            `widening_rate` and `narrowing_rate` are each the mean intensity of two types together.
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
        """A copy of this model with the path's tick, opening quote and distribution of jumps."""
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
            kernels.generators.address_of(rng),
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
