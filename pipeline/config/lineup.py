"""The components that a grid names, and which of its axes are their options.

A *role* is a component's place in a cell: model, fit_model, start, around (the start inside a
multistart) or estimator. A *lineup* has one component in each role.
"""

import itertools
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from hawkes_study.checks import InputError, number, one_of
from hawkes_study.components import Spec, option_defaults
from hawkes_study.config.axes import DEFINED_UNDER, equalities, mapping
from hawkes_study.estimators import check_estimator, needs_start
from hawkes_study.models import for_study
from hawkes_study.models.model import Model
from hawkes_study.starts import Start, check_start, uses_truth
from hawkes_study.study.definition import Method
from hawkes_study.study.targets import build_cached

BUILT_IN_AXES = ("parameter_set", "sample_size", "duration", "fit_model", "start", "estimator")
METHOD_AXES = ("restriction", "resolution")  # unless a parameter or an option has that name
UNRESTRICTED = "none"
Axes = dict[str, list[Any]]


def lineups(axes: Axes, config: Mapping[str, Any]) -> Iterator["Lineup"]:
    """A lineup for each combination of the grid's fitted models, starts and estimators."""
    for fit_model in axes.get("fit_model", [None]):
        fitted = {"fit_model": fit_model} if "fit_model" in axes else {}
        spec = definition("fit_model", fit_model, config) if fitted else config["model"]
        estimators = axes.get("estimator") or [model_from(spec).default_estimator]
        for start, estimator in itertools.product(axes.get("start", ["data"]), estimators):
            names = fitted | {"start": start, "estimator": estimator}
            if "around" in axes and "around" in option_defaults(definition("start", start, config)):
                for around in axes["around"]:
                    yield Lineup(names | {"around": around}, axes, config)
            else:
                yield Lineup(names, axes, config)


class Lineup:
    """A model, start and estimator, with the part of a grid that applies to them.

    An axis means the first of these that has its name: a true parameter, or an option of the model,
    the fitted model, the start, the start inside it, or the estimator.

    Attributes:
        names: The name of the component in each role.
        specs: The definition of each.
        role_of_axis: Every axis that this lineup can use, with the role whose option it is. It is
            "method" for `METHOD_AXES`, and None for a true parameter or a built-in axis.
        axes: The grid's values on those axes.
    """

    def __init__(self, names: Mapping[str, Any], axes: Axes, config: Mapping[str, Any]) -> None:
        self.names = names
        specs = {role: definition(role, name, config) for role, name in names.items()}
        start = dict(option_defaults(specs["start"]), **specs["start"])
        if "around" in start and "around" not in specs:
            specs["around"] = definition("around", start["around"], config)
        self.specs = {"model": config["model"]} | {k: specs[k] for k in DEFINED_UNDER if k in specs}

        parameters = model_from(config["model"]).parameters
        self.role_of_axis: dict[str, str | None] = dict.fromkeys(
            [*BUILT_IN_AXES, *names, *parameters]
        )
        for role, spec in self.specs.items():
            self.role_of_axis = dict.fromkeys(option_defaults(spec), role) | self.role_of_axis
        self.role_of_axis = dict.fromkeys(METHOD_AXES, "method") | self.role_of_axis
        self._restrictions = mapping("restrictions", config["restrictions"])
        self.axes = {name: values for name, values in axes.items() if name in self.role_of_axis}
        self.axes |= {role: [name] for role, name in names.items()}
        self._options = {name: owner for name in self.axes if (owner := self.role_of_axis[name])}
        self._checked: dict[str, tuple[Spec, Method]] = {}
        self._checked_estimators: set[tuple[Model, str]] = set()

    def checked(self, choice: Mapping[str, Any]) -> tuple[Spec, Method]:
        """The model that simulates, and the method, with the chosen options."""
        key = repr([choice[name] for name in self._options])
        if key not in self._checked:
            self._checked[key] = self._check(self._specs(choice))
        return self._checked[key]

    def starts(self) -> Iterator[Start]:
        """The start, with each combination of its options."""
        names = [name for name, role in self._options.items() if role in ("start", "around")]
        for values in itertools.product(*(self.axes[name] for name in names)):
            yield build_cached("start", self._specs(dict(zip(names, values, strict=True)))["start"])

    def _specs(self, choice: Mapping[str, Any]) -> dict[str, Spec]:
        specs = {role: dict(spec) for role, spec in self.specs.items()}
        specs["method"] = {}
        for name, role in self._options.items():
            if name in choice:
                specs[role][name] = choice[name]
        if "around" in specs:
            specs["start"]["around"] = specs["around"]
        return dict(specs)

    def _check(self, specs: dict[str, Spec]) -> tuple[Spec, Method]:
        name, model = self.names.get("fit_model"), model_from(specs["model"])
        fitted = model_from(specs["fit_model"]) if name else model
        if not for_study.can_fit(fitted, model):
            raise InputError(
                f"{name} cannot be fitted to paths of {type(model).__name__}: check its settings "
                f"under models.{name}"
            )
        is_wrong = not for_study.has_same_likelihood(model, fitted)
        fitted = fitted if is_wrong else model
        start = build_cached("start", specs["start"])
        estimator = build_cached("estimator", specs["estimator"])
        if (pair := (fitted, repr(specs["estimator"]))) not in self._checked_estimators:
            check_estimator(estimator, fitted)
            self._checked_estimators.add(pair)
        check_start(start, fitted)
        if is_wrong and needs_start(estimator) and uses_truth(start):
            raise InputError(
                f"the start {self.names['start']} needs true values, and {name} has none"
            )
        fit_model = specs["fit_model"] if is_wrong else None
        resolution = number("resolution", specs["method"].get("resolution", 0), low=0)
        restriction = self._restriction(specs["method"].get("restriction", UNRESTRICTED))
        method = Method(fit_model, specs["start"], specs["estimator"], restriction, resolution)
        return specs["model"], method

    def _restriction(self, name: object) -> list[str]:
        if name in (UNRESTRICTED, None):
            return []
        known = one_of("restriction", name, [UNRESTRICTED, *self._restrictions])
        return equalities(f"restrictions.{known}", self._restrictions[known])


def definition(role: str, name: Any, config: Mapping[str, Any]) -> Spec:
    """The spec that the config has under this name, for a component in this role.

    A multistart may give its inner start's spec itself, in place of a name.
    """
    if role == "around" and isinstance(name, dict):
        return name
    entries = config[DEFINED_UNDER[role]]
    spec: Spec = entries[one_of("start" if role == "around" else role, name, entries)]
    return spec


def model_from(spec: Spec) -> Model:
    return _validated(build_cached("model", spec))


@lru_cache(maxsize=1024)
def _validated(model: Model) -> Model:
    model.validate(to_fit=False)
    return model
