"""Whether a difference is more than Monte Carlo error.

A study makes many comparisons, and one in twenty would pass a test at the 5% level by chance. So
the comparisons that are judged together share that 5%, by Bonferroni's rule.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtrit

from hawkes_study.kernels.arrays import Flags, Floats, Integers

LEVEL = 0.05


def critical_value(comparisons: int, replications: ArrayLike = np.inf) -> Floats:
    """How many standard errors make a difference significant, among so many `comparisons`."""
    freedom = np.asarray(replications, float) - 1
    return np.asarray(stdtrit(freedom, 1 - LEVEL / 2 / max(comparisons, 1)))


def beyond_error(differences: ArrayLike, errors: ArrayLike, replications: ArrayLike) -> Flags:
    """Which of these differences from 0 are too large for chance."""
    sizes, spreads = np.abs(np.asarray(differences, float)), np.asarray(errors, float)
    comparisons = np.count_nonzero(~np.isnan(sizes + spreads))
    return np.asarray(sizes > critical_value(int(comparisons), replications) * spreads)


def off_nominal(rates: ArrayLike, trials: ArrayLike, nominal: float) -> Flags:
    """Which of these rates are too far from `nominal` for chance, by the exact binomial test."""
    shares, counts = np.asarray(rates, float), np.asarray(trials, int)
    hits = np.round(np.nan_to_num(shares) * counts)
    tails = np.minimum(bdtr(hits, counts, nominal), bdtr(counts - hits, counts, 1 - nominal))
    known = ~np.isnan(shares)
    return np.asarray(known & (2 * tails * known.sum() < LEVEL))


def sign_test(wins: ArrayLike, losses: ArrayLike) -> Floats:
    """The exact two-sided p-value of wins and losses being equally likely. It is McNemar's test."""
    fewer, decided = np.minimum(wins, losses), np.add(wins, losses)
    return np.asarray(np.minimum(1, 2 * bdtr(fewer, decided, 0.5)))


class Duel(NamedTuple):
    """The numbers of paths on which one side did better, and worse, than the other."""

    wins: int
    losses: int

    @classmethod
    def of(cls, advantages: Floats, paths: Integers) -> "Duel":
        """Count wins and losses from the first side's advantage in each [row, replication].

        `paths` has a code for each row. Rows with the same paths are added up first.
        """
        totals = pd.DataFrame(advantages).groupby(paths).sum().to_numpy()
        return cls(int((totals > 0).sum()), int((totals < 0).sum()))

    @property
    def is_won(self) -> bool:
        """Whether the first side wins more often than chance explains."""
        return self.wins > self.losses and bool(sign_test(self.wins, self.losses) < LEVEL)
