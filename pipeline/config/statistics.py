"""A config's tests, intervals and own statistics, as the statistics of a study."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from hawkes_study.checks import InputError, one_of, whole
from hawkes_study.components import Spec
from hawkes_study.config.axes import equalities, mapping
from hawkes_study.inference.for_study import INTERVAL_METHODS, TEST_METHODS
from hawkes_study.inference.statistics import HypothesisTest, Interval, ResidualTest
from hawkes_study.store.variables import RESERVED, RESIDUAL_TEST
from hawkes_study.study.definition import Cell, Statistic
from hawkes_study.study.targets import build_cached

DEFAULT_TEST_METHODS = ("wald", "lr")
MAX_DRAWS = 100_000


def statistics_of(config: Mapping[str, Any], cells: Sequence[Cell]) -> tuple[Statistic, ...]:
    draws = whole("bootstrap_draws", config["bootstrap_draws"], 19, MAX_DRAWS)
    shipped = [*_tests(config["tests"], draws), *_intervals(config, draws)]
    for statistic in shipped:
        _require_applicable(statistic, cells)
    if any("fit_model" in cell.axes for cell in cells):
        residuals = Statistic(RESIDUAL_TEST, _spec(ResidualTest), {"kind": "residuals"})
        with suppress(InputError):
            _require_applicable(residuals, cells)
            shipped.append(residuals)
    statistics = (*shipped, *_own(config["statistics"]))
    taken = {name.lower() for cell in cells for name in cell.axes} | RESERVED | {"grid"}
    for name in (statistic.name for statistic in statistics):
        if not name.isidentifier() or name.startswith("_") or name.lower() in taken:
            raise InputError(
                "a statistic's name must be a word that no axis, stored variable or other "
                f"statistic has, not {name!r}"
            )
        taken.add(name.lower())
    return statistics


def hypotheses_of(tests: object) -> dict[str, list[str]]:
    """Each test's equalities, by its name."""
    return {name: hypothesis for name, hypothesis, _ in _read_tests(tests)}


def _read_tests(tests: object) -> Iterator[tuple[str, list[str], list[str]]]:
    for name, given in mapping("tests", tests).items():
        entry = given if isinstance(given, dict) else {"hypothesis": given}
        for key in entry:
            one_of(f"key of tests.{name}", key, ["hypothesis", "methods"])
        methods = _methods("test", entry.get("methods", [*DEFAULT_TEST_METHODS]), TEST_METHODS)
        yield name, equalities(f"tests.{name}", entry.get("hypothesis")), methods


def _tests(tests: object, draws: int) -> Iterator[Statistic]:
    for name, hypothesis, methods in _read_tests(tests):
        for method in methods:
            spec = _spec(HypothesisTest, draws, hypothesis=hypothesis, method=method)
            about = {"kind": "test", "test": name, "hypothesis": ", ".join(hypothesis)}
            word = re.sub(r"\W+", "_", name)
            yield Statistic(f"test_{word}_{method}", spec, about | {"method": method})


def _intervals(config: Mapping[str, Any], draws: int) -> Iterator[Statistic]:
    for method in _methods("interval", config["intervals"], INTERVAL_METHODS):
        options = {"method": method, "level": config["confidence"]}
        about = {"kind": "interval", **options}
        yield Statistic(f"interval_{method}", _spec(Interval, draws, **options), about)


def _own(statistics: object) -> Iterator[Statistic]:
    for name, spec in mapping("statistics", statistics).items():
        if not callable(build_cached("statistic", spec)):
            raise InputError(f"the statistic {name} must define __call__(path, fit, rng)")
        yield Statistic(name, spec, {"kind": "own"})


def _methods(kind: str, given: object, valid: Sequence[str]) -> list[str]:
    names = given if isinstance(given, list) else [given]
    return list(dict.fromkeys(one_of(f"{kind} method", name, valid) for name in names))


def _spec(kind: type, draws: int = 0, **options: object) -> Spec:
    # The draws are part of a statistic's identity, so they are left out where they do not matter.
    if options.get("method") == "bootstrap":
        options["draws"] = draws
    return {"_target_": f"{kind.__module__}.{kind.__name__}", **options}


def _require_applicable(statistic: Statistic, cells: Sequence[Cell]) -> None:
    """Raise `InputError` unless the statistic applies to at least one cell.

    It is left out of the others, as a test of `xi = 0` is for a fitted model without xi.
    """
    errors = []
    for cell in cells:
        try:
            build_cached("statistic", statistic.spec).for_fits_of(*cell.fitting())
        except InputError as error:
            errors.append(error)
        else:
            return
    about = statistic.about
    place = f"tests.{about['test']}" if "test" in about else "intervals"
    raise InputError(f"{errors[0]} (in {place})")
