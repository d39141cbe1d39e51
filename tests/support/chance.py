"""Levels for tests on random data, so that another stream of random numbers rarely fails one."""

from scipy import stats

FALSE_ALARM = 0.001  # the chance that right code fails any check of one family


def level(checks):
    """Of each check in a family of so many (Bonferroni)."""
    return FALSE_ALARM / checks


def reach(checks):
    """The number of standard errors that each normal estimate in such a family may be off."""
    return stats.norm.isf(level(checks) / 2)
