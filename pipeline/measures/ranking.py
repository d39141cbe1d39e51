"""Which strategy to use, and which others Monte Carlo error does not separate from it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from hawkes_study.measures.fits import Fits
from hawkes_study.measures.performance import pooled_mean
from hawkes_study.measures.strategies import strategy_measures, strategy_rows
from hawkes_study.measures.verdicts import Duel

LOWER_IS_BETTER = ("relative_error", "seconds")


class Gap(NamedTuple):
    """The best strategy's value of a measure less a rival's, on the paths that they share."""

    rival: int
    measure: str
    difference: float
    error: float


class Ranking(NamedTuple):
    """The outcome of comparing strategies. Each is given by its index in `strategy_table`."""

    best: int
    tied: list[int]  # no worse than the best beyond chance
    beaten: list[int]
    slower: list[int]  # those of `tied` that are slower than the best beyond chance
    criteria: list[str]  # the measures that were compared, in order
    gap: Gap | None  # to the rival that came closest among the beaten


def rank_strategies(fits: Fits, table: pd.DataFrame, over: Collection[str]) -> Ranking | None:
    """Judge first by reaching the maximum, and then by success, on the paths that they share.

    Where an estimator claims no maximum, as by moments, the error of the estimates counts too.
    Only strategies that need no true values and ran in the most scenarios take part.

    `table` is the `strategy_table` of these fits, pooled `over` these axes.
    """
    if table.empty:
        return None
    rows = strategy_rows(fits, over)
    table = table[[not fits.cells.uses_truth[own[0]] for own in rows]]
    table = table[table["scenarios"] == table["scenarios"].max()].dropna(subset="seconds")
    criteria = ["reached_maximum_rate", "success_rate"]
    criteria += ["relative_error"] * bool(table["reached_maximum_rate"].isna().any())
    criteria = [name for name in criteria if table[name].any()]
    if len(table) < 2 or not criteria:
        return None
    measured, scenarios = strategy_measures(fits), fits.cells.scenarios
    paths = pd.Series(fits.cells.paths).groupby(scenarios).first()

    def scores(strategy: int, name: str) -> pd.DataFrame:
        """[scenario, replication], where higher is better."""
        values, counted = (array[rows[strategy]] for array in measured[name])
        means = pd.DataFrame(np.where(counted, values, np.nan)).groupby(scenarios[rows[strategy]])
        return means.mean() * _sign(name)

    def beaten_by(leader: int, name: str, rivals: pd.Index) -> list[int]:
        ours = scores(leader, name)
        gaps = {rival: ours - scores(rival, name) for rival in rivals if rival != leader}
        duels = {k: Duel.of(gap.to_numpy(), paths[gap.index].to_numpy()) for k, gap in gaps.items()}
        return [rival for rival, duel in duels.items() if duel.is_won]

    def gap_to(rival: int, name: str) -> Gap:
        gaps = (scores(best, name) - scores(rival, name)) * _sign(name)
        known = gaps.notna().to_numpy()
        difference, error, _ = pooled_mean(gaps.to_numpy(), known, paths[gaps.index].to_numpy())
        return Gap(rival, name, difference, error)

    left, closest = table, None
    for name in criteria:
        if (values := left[name] * _sign(name)).notna().any():
            if losers := beaten_by(int(values.idxmax()), name, left.index):
                closest = int(values[losers].idxmax()), name
            left = left.drop(losers)
    order = [*criteria, "seconds"]
    left = left.fillna({"reached_maximum_rate": 1})
    best, *tied = left.sort_values(order, ascending=[_sign(name) < 0 for name in order]).index
    beaten = list(table.index.difference(left.index))
    slower = beaten_by(best, "seconds", pd.Index(tied))
    return Ranking(best, tied, beaten, slower, criteria, gap_to(*closest) if closest else None)


def _sign(name: str) -> int:
    return -1 if name in LOWER_IS_BETTER else 1
