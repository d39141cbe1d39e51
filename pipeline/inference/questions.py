"""The work behind the methods of `Fit`, which documents them. `Fit` imports only this module."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hawkes_study.checks import InputError
from hawkes_study.estimators.covariance import standard_errors
from hawkes_study.estimators.fit import Fit, by_name
from hawkes_study.estimators.restrictions import Hypotheses, as_restriction
from hawkes_study.inference.bootstrap import Draws
from hawkes_study.inference.errors import wald_covariance
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inference.hypotheses import run_test
from hawkes_study.inference.intervals import intervals
from hawkes_study.inference.residual_test import residual_test
from hawkes_study.inference.results import Summary, TestResult
from hawkes_study.inference.summary import summary
from hawkes_study.models.model import Seed

if TYPE_CHECKING:
    import pandas as pd


class Questions:
    """Checks what a user asks of a fit, and passes it on."""

    def __init__(self, fit: Fit) -> None:
        self.fitted = Fitted(fit)

    def observations(self) -> int:
        return self.fitted.model.count_observations(self.fitted.data)

    def robust_std_errors(self) -> dict[str, float]:
        covariance = wald_covariance(self.fitted, robust=True)
        return by_name(self.fitted.names, standard_errors(covariance))

    def summary(self, level: float, robust: bool) -> Summary:
        return summary(self.fitted, level, robust)

    def conf_int(self, method: str, level: float, draws: int, seed: Seed) -> pd.DataFrame:
        import pandas as pd

        bounds, failed = intervals(self._converged, method, level, Draws.checked(draws, seed))
        names = [*self.fitted.names, *self.fitted.model.quantities]
        table = pd.DataFrame(bounds, index=names, columns=["lower", "upper"])
        table.attrs["failed"] = failed
        return table

    def test(self, hypothesis: Hypotheses, method: str, draws: int, seed: Seed) -> TestResult:
        if (parsed := as_restriction(hypothesis, self.fitted.model)) is None:
            raise InputError(f"a test needs at least one equality, not {hypothesis!r}")
        return run_test(self._converged, parsed, method, Draws.checked(draws, seed))

    def residual_test(self, draws: int, seed: Seed) -> TestResult:
        return residual_test(self._converged, Draws.checked(draws, seed))

    @property
    def _converged(self) -> Fitted:
        if not self.fitted.fit.converged:
            raise InputError("this fit did not converge, so it supports no test or interval")
        return self.fitted
