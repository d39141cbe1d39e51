"""Monte Carlo studies of Lee and Seo's extended Hawkes model of bid and ask prices."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hawkes_study.checks import InputError as InputError
    from hawkes_study.estimators.fit import Fit as Fit
    from hawkes_study.estimators.likelihood import Likelihood as Likelihood
    from hawkes_study.models.bid_ask import BidAskHawkes as BidAskHawkes
    from hawkes_study.models.classical import ClassicalHawkes as ClassicalHawkes
    from hawkes_study.models.classical import SymmetricHawkes as SymmetricHawkes
    from hawkes_study.models.model import Model as Model
    from hawkes_study.models.model import SimulationError as SimulationError
    from hawkes_study.models.paths import EventPath as EventPath
    from hawkes_study.models.quotes import QuotePath as QuotePath
    from hawkes_study.report.paths import plot_path as plot_path
    from hawkes_study.store.read import open_results as open_results
    from hawkes_study.study import run_study as run_study

# Each name is imported on first use, so that `--help` and workers load only what they need.
_HOMES = {
    "BidAskHawkes": "models.bid_ask",
    "ClassicalHawkes": "models.classical",
    "EventPath": "models.paths",
    "Fit": "estimators.fit",
    "InputError": "checks",
    "Likelihood": "estimators.likelihood",
    "Model": "models.model",
    "QuotePath": "models.quotes",
    "SimulationError": "models.model",
    "SymmetricHawkes": "models.classical",
    "open_results": "store.read",
    "plot_path": "report.paths",
    "run_study": "study",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
