"""Whether float64 times are fine enough for a Hawkes path. docs/model.md gives the measurements."""

import math
import sys

from hawkes_study.checks import InputError

# Rounding lowers beta's estimate by about BIAS * (clock step * rate within clusters)^2, and its
# standard error is about STANDARD_ERROR / sqrt(events). Both are shares of beta.
BIAS, STANDARD_ERROR = 0.1, 1.5
TOLERATED = 0.01  # of a standard error: the Monte Carlo error of 10,000 replications


def check_clock(beta: float, cluster_size: float, duration: float, events: float) -> None:
    """Raise `InputError` if rounding the event times would bias the estimates visibly."""
    step = duration * sys.float_info.epsilon
    allowed_bias = TOLERATED * STANDARD_ERROR / math.sqrt(max(events, 1))
    if step * beta * cluster_size > math.sqrt(allowed_bias / BIAS):
        raise InputError(
            f"beta = {beta:g} is too large for a path that lasts about {duration:.3g}: float64 "
            f"times are then {step:.1g} apart, too coarse for 1 / beta = {1 / beta:.3g}, and "
            "estimates would be biased. Lower beta, raise the base rates or shorten the path"
        )
