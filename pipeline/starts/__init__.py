"""Start strategies: where an estimator begins."""

from typing import Any, Protocol

import numpy as np

from hawkes_study.models.model import Model, Params


class Start(Protocol):
    """One that reads `truth` sets `uses_truth = True`. One may also define `check(model)`.

    `truth` is None where the fitted model is not the simulated one.
    """

    def __call__(
        self, model: Model, path: Any, truth: Params | None, rng: np.random.Generator, /
    ) -> Params: ...
