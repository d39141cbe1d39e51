"""The components that a grid names, and which of its axes are their options."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from hawkes_study.checks import InputError, one_of
from hawkes_study.components import Spec, built, option_defaults
from hawkes_study.estimators import check_estimator, needs_start
from hawkes_study.models.for_study import can_fit, has_same_likelihood
from hawkes_study.models.model import Model
from hawkes_study.starts import Start, check_start, uses_truth

STRUCTURE = ("parameter_set", "sample_size", "duration", "fit_model", "start", "estimator")
SECTIONS = {"fit_model": "models", "start": "starts", "around": "starts", "estimator": "estimators"}
Axes = dict[str, list[Any]]


def lineups(axes: Axes, config: Mapping[str, Any]) -> Iterator["Lineup"]:
    """One for each combination of fitted model, start, start inside it, and estimator."""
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

    An axis is the first of these that has its name: a true parameter; an option of the model; of
    the fitted model; of the start; of the start inside it; of the estimator.
    """

    def __init__(self, names: Mapping[str, Any], axes: Axes, config: Mapping[str, Any]) -> None:
        self.names = names
        specs = {role: definition(role, name, config) for role, name in names.items()}
        start = dict(option_defaults(specs["start"]), **specs["start"])
        if "around" in start and "around" not in specs:
            specs["around"] = definition("around", start["around"], config)
        self.specs = {"model": config["model"]} | {k: specs[k] for k in SECTIONS if k in specs}

        parameters = model_from(config["model"]).parameters
        self.usable: dict[str, str | None] = dict.fromkeys([*STRUCTURE, *names, *parameters])
        for role, spec in self.specs.items():
            self.usable = dict.fromkeys(option_defaults(spec), role) | self.usable
        self.axes = {name: values for name, values in axes.items() if name in self.usable}
        self.axes |= {role: [name] for role, name in names.items()}
        self._options = {name: owner for name in self.axes if (owner := self.usable[name])}
        self._checked: dict[str, dict[str, Spec]] = {}
        self._suited: set[tuple[Model, str]] = set()

    def checked(self, choice: Mapping[str, Any]) -> dict[str, Spec]:
        """Each role's spec with the chosen options. Only a wrong model remains as fit_model."""
        key = repr([choice[name] for name in self._options])
        if key not in self._checked:
            self._checked[key] = self._check(self._specs(choice))
        return self._checked[key]

    def starts(self) -> Iterator[Start]:
        """The start, with each combination of its options."""
        names = [name for name, role in self._options.items() if role in ("start", "around")]
        for values in itertools.product(*(self.axes[name] for name in names)):
            yield built(self._specs(dict(zip(names, values, strict=True)))["start"])

    def _specs(self, choice: Mapping[str, Any]) -> dict[str, Spec]:
        specs = {role: dict(spec) for role, spec in self.specs.items()}
        for name, role in self._options.items():
            if name in choice:
                specs[role][name] = choice[name]
        if "around" in specs:
            specs["start"]["around"] = specs["around"]
        return dict(specs)

    def _check(self, specs: dict[str, Spec]) -> dict[str, Spec]:
        model, fitted = built(specs["model"]), built(specs.get("fit_model", specs["model"]))
        if not can_fit(fitted, model):
            raise InputError(
                f"{self.names.get('fit_model')} cannot be fitted to paths of {type(model).__name__}"
                f": check its settings under models.{self.names.get('fit_model')}"
            )
        if "fit_model" in specs and has_same_likelihood(model, fitted):
            del specs["fit_model"]
            fitted = model
        start, estimator = built(specs["start"]), built(specs["estimator"])
        if (pair := (fitted, repr(specs["estimator"]))) not in self._suited:
            check_estimator(estimator, fitted)
            self._suited.add(pair)
        check_start(start, fitted)
        if "fit_model" in specs and needs_start(estimator) and uses_truth(start):
            raise InputError(
                f"the start {self.names['start']} needs true values, and "
                f"{self.names['fit_model']} has none"
            )
        return specs


def definition(role: str, name: Any, config: Mapping[str, Any]) -> Spec:
    """The config's entry of that name. A multistart may hold its start's definition itself."""
    if role == "around" and isinstance(name, dict):
        return name
    entries = config[SECTIONS[role]]
    spec: Spec = entries[one_of("start" if role == "around" else role, name, entries)]
    return spec


def model_from(spec: Spec) -> Model:
    model = built(spec)
    if not isinstance(model, Model):
        raise InputError(f"{spec['_target_']} must be a subclass of hawkes_study.Model")
    model.validate()
    return model
