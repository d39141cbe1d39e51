"""What becomes of quotes that share a time stamp."""

from dataclasses import dataclass

import numpy as np

from hawkes_study.checks import one_of, positive
from hawkes_study.kernels.arrays import Flags, Floats, Integers

TIE_RULES = ("merge", "spread")
FINE_CLOCK = 1e-6  # seconds: separate orders hardly ever share a stamp this short


@dataclass(frozen=True)
class TieRule:
    """How rows become events.

    Under "merge", a move of both sides is one update, whose second half is not scored. On a fine
    clock the rows of one stamp are one update too; on a coarser one they are spread over its step.
    Under "spread", the rule of Lee and Seo's section 5.2, all rows and halves are spread.
    """

    ties: str
    resolution: float  # the clock's step, in seconds
    seed: int = 0  # orders the halves of a move of both sides

    def __post_init__(self) -> None:
        one_of("tie rule", self.ties, TIE_RULES)
        positive("resolution", self.resolution)

    @property
    def merges_rows(self) -> bool:
        return self.ties == "merge" and self.resolution <= FINE_CLOCK

    def rows_that_count(self, stamps: Floats | Integers) -> Flags:
        """The last row of each stamp where rows are merged, and otherwise every row."""
        counted = np.ones(len(stamps), bool)
        if self.merges_rows:
            counted[:-1] = stamps[1:] != stamps[:-1]
        return counted


def clock_step(seconds: Floats | Integers) -> float:
    """The common step of sorted times, as far as their floating-point precision can tell."""
    gaps = np.diff(seconds)
    rounding_error = 2 * np.spacing(float(np.abs(seconds).max())) * (seconds.dtype.kind == "f")
    for digits in range(10):
        steps = gaps * 10**digits
        if all(
            (np.abs(sample - np.rint(sample)) <= rounding_error * 10**digits).all()
            for sample in (steps[:100], steps)  # the first few rule most steps out
        ):
            return max(common_divisor(np.rint(steps).astype(np.int64)), 1) / 10.0**digits
    return 1e-9


def common_divisor(values: Integers) -> int:
    """The greatest common divisor, quickly: that of the first few is nearly always that of all."""
    divisor = int(np.gcd.reduce(values[:100]))
    rest = values[values % divisor != 0] if divisor else values
    return int(np.gcd.reduce(rest, initial=divisor))
