"""The test of fit. Estimation shrinks its statistic, so each bootstrap draw is refitted too."""

from collections.abc import Iterator

from hawkes_study.inference.bootstrap import Draws, bootstrap_test, simulated
from hawkes_study.inference.fitted import Fitted
from hawkes_study.inference.results import TestResult
from hawkes_study.models import contract
from hawkes_study.models.model import Data
from hawkes_study.models.paths import on_clock_of

WORSE_DRAWS_TO_STOP = (
    10  # draws that fit worse than the data, after which the p-value is known well enough
)


def residual_test(fitted: Fitted, draws: Draws) -> TestResult:
    if not fitted.model._has_residual_test:
        raise contract.lacks(fitted.model, "residual_p_value(params, data) for a residual test")
    observed, statistics = observed_statistic(fitted), simulated_statistics(fitted, draws)
    return bootstrap_test("the model fits", "residual", observed, statistics, WORSE_DRAWS_TO_STOP)


def observed_statistic(fitted: Fitted) -> float:
    return fitted.model._residual_statistic(fitted.fit.params, fitted.data)


def simulated_statistics(fitted: Fitted, draws: Draws) -> Iterator[float | None]:
    def statistic(data: Data) -> float | None:
        data = on_clock_of(fitted.data, data)  # or a coarse clock alone would reject the model
        fit = fitted.refit(data)
        return fitted.model._residual_statistic(fit.params, data) if fit.converged else None

    return simulated(fitted, fitted.fit, statistic, draws)
