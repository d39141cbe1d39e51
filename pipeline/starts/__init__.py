"""Start strategies: where an estimator begins."""

from typing import Any, Protocol

import numpy as np

from hawkes_study.models.model import Model, Params


class Start(Protocol):
    """It returns one point, or a list of them of which the best fit is kept.

    One that reads `truth` sets `uses_truth = True`; `truth` is None where the fitted model is not
    the simulated one. One may also define `check(model)` and `prepare()`, as an estimator may.
    """

    def __call__(
        self, model: Model, path: Any, truth: Params | None, rng: np.random.Generator, /
    ) -> Params | list[Params]: ...


def uses_truth(start: Start) -> bool:
    return getattr(start, "uses_truth", False)
