"""The model that a calibration fits, and those that it is compared with."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from hawkes_study.calibration.settings import Settings
from hawkes_study.checks import one_of
from hawkes_study.components import Spec, build
from hawkes_study.estimators.fit import Fit
from hawkes_study.estimators.restrictions import Restriction, as_restriction
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.paths import Observed
from hawkes_study.quotes.window import SECOND, parse_window

BID_ASK = {"_target_": "hawkes_study.BidAskHawkes"}
CLASSICAL = {"_target_": "hawkes_study.ClassicalHawkes", "dimension": 4}
USUAL: dict[str, Spec] = {
    "bid_ask": BID_ASK,
    "absolute": BID_ASK | {"variant": "absolute"},
    "constant": BID_ASK | {"variant": "constant"},
    "classical": CLASSICAL,
}
EXTENDED: dict[str, Spec] = {
    **{name: BID_ASK | {"extension": name} for name in ("I", "II", "III", "IV", "V")},
    "basic": CLASSICAL | {"shared_mu": True},
}
MODELS = USUAL | EXTENDED | {d: CLASSICAL | {"decay": d} for d in ("source", "target", "pair")}


@dataclass(frozen=True)
class ModelChoice:
    """Which models a calibration fits. `name` is the main one.

    All get the same scales and bins. Only the main one is restricted.
    """

    name: str = "bid_ask"
    scales: int = 1
    bins: int = 1
    day_length: float = 0.0
    level_scale: float = 100.0
    restrict: str = ""  # equalities, with commas between them
    extended: bool = False

    @classmethod
    def of(cls, settings: Settings) -> "ModelChoice":
        """The choice in the settings. Raises `InputError` for a bad model or restriction."""
        by_lower_case = {name.lower(): name for name in MODELS}
        window = parse_window(settings.window)
        name = by_lower_case.get(str(settings.model).lower(), settings.model)
        given = settings.restrict or []
        choice = cls(
            one_of("model", name, MODELS),
            int(settings.scales),
            int(settings.bins),
            (window[-1][1] - window[0][0]) / SECOND,
            settings.level_scale,
            ", ".join(map(str, given)) if isinstance(given, list | tuple) else str(given),
            settings.extended,
        )
        for own in (choice, *[choice.within_the_day()] * bool(settings.rolling)):
            own.restriction(name)
        for other in choice.names:
            choice.model(other)
        return choice

    @property
    def names(self) -> list[str]:
        """The names of all the models that are fitted, the main one first."""
        return [*{self.name: 0, **USUAL, **(EXTENDED if self.extended else {})}]

    @property
    def main(self) -> HawkesModel:
        return self.model(self.name)

    @property
    def equalities(self) -> list[str]:
        return [text.strip() for text in self.restrict.split(",") if text.strip()]

    def spec(self, name: str) -> dict[str, Any]:
        """The model as a study's config gives it, with the defaults left out."""
        spec = dict(MODELS[name])
        if spec["_target_"] == BID_ASK["_target_"]:
            spec["level_scale"] = self.level_scale
        if self.scales > 1:
            spec["scales"] = self.scales
        if self.bins > 1:
            spec |= {"bins": self.bins, "day_length": self.day_length}
        return spec

    def model(self, name: str) -> HawkesModel:
        return _model(self, name)

    def restriction(self, name: str) -> Restriction | None:
        return as_restriction(self.equalities, self.main) if name == self.name else None

    def fit(self, name: str, data: Observed) -> Fit:
        return self.model(name).fit(data, restrict=self.restriction(name))

    def within_the_day(self) -> "ModelChoice":
        """The choice for rolling windows: no bins, since each has its own base rates."""
        return replace(self, bins=1)


@cache
def _model(choice: ModelChoice, name: str) -> HawkesModel:
    model: HawkesModel = build(choice.spec(name))
    return model
