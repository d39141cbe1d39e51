"""What was run, in words."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import Any

import pandas as pd

from hawkes_study.components import Spec, options_of, shipped_names, shipped_spec
from hawkes_study.measures.cells import SIZE_AXES, with_inner_starts
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import MAX_ROWS, Section, Term, capped_table
from hawkes_study.report.formats import TextTable
from hawkes_study.report.labels import COMPONENTS
from hawkes_study.report.layout import by_parameter
from hawkes_study.study.modules import PICKLED
from hawkes_study.wording import counted, exact, listed, span

MAX_VALUES = 24  # an axis with more is shown as a range


def introduction(analysis: Analysis) -> str:
    """What was simulated, and how it was fitted."""
    cells, (_, replications) = analysis.cells, analysis.fits.status.shape

    def named(axis: str) -> list[str]:
        names = analysis.label.of_cells(analysis.distinct_cells, {axis} & set(analysis.label.axes))
        return list(filter(None, dict.fromkeys(names)))

    text = f"This study simulates {counted(replications, 'path')} of {simulated_model(analysis)}"
    if (scenarios := len(set(cells.paths))) > 1:
        text += f" in each of {scenarios:,} scenarios"
    if lengths := " or ".join(_lengths(cells.axes)):
        text += f", with {lengths}"
    models, starts = named("fit_model"), named("start")
    text += ". It fits "
    text += f"{len(models)} models" if len(models) > 1 else f"the {models[0]}" if models else "them"
    text += (
        f" with the estimator{'s' * (len(named('estimator')) > 1)} {listed(named('estimator'), 5)}"
    )
    if starts:
        text += (
            f", from {len(starts)} kinds of start" if len(starts) > 1 else f", from the {starts[0]}"
        )
    said = {"parameter_set", "fit_model", "estimator", "start", *SIZE_AXES}
    varied = analysis.label.axes_that_differ(
        analysis.distinct_cells, set(cells.names) - said | {"parameter_set"}
    )
    varied = [a for a in varied if a not in said and analysis.label.effective[a].nunique() > 1]
    others = list(map(analysis.label.heading, varied))
    return f"{text}." + f" It also varies {listed(others)}." * bool(others)


def _lengths(axes: pd.DataFrame) -> Iterator[str]:
    for axis, words in [("sample_size", "n = {}"), ("duration", "a duration of {}")]:
        if axis in axes and len(values := sorted(axes[axis].dropna().unique())):
            ends = exact(values[0]), exact(values[-1])
            yield words.format(" or ".join(ends) if len(values) == 2 else span(*ends))


def simulated_model(analysis: Analysis) -> str:
    """Such as "the bid-ask model", or "the classical model (dimension = 2)"."""
    specs = _distinct(spec["model"] for spec in analysis.cells.specs)
    named = [_nearest_model(analysis, spec) for spec in specs]
    names = [COMPONENTS.get(name, name) for name, _ in named]
    options = f" ({named[0][1]})" * (len(specs) == 1 and bool(named[0][1]))
    return f"the {listed(names)} model{'s' * (len(set(names)) > 1)}{options}"


def _nearest_model(analysis: Analysis, spec: Spec) -> tuple[str, str]:
    """The name of the config's model that is most like this one, and the options that differ."""
    changes = {
        name: [
            f"{k} = {v}" for k, v in options_of(spec).items() if known.get(k) != v and _is_short(v)
        ]
        for name, known in analysis.runs[-1]["config"].get("models", {}).items()
        if known.get("_target_") == spec["_target_"]
    }
    if not changes:
        return _class_name(spec), ""
    nearest = min(changes, key=lambda name: len(changes[name]))
    return nearest, ", ".join(changes[nearest])


def _is_short(value: object) -> bool:
    return isinstance(value, str | int | float) and len(str(value)) < 20


def _class_name(spec: Spec) -> str:
    """The name of the spec's class. An object from a script or notebook is "user's own"."""
    module, _, name = str(spec["_target_"]).replace(":", ".").rpartition(".")
    return "user's own" if module.startswith(PICKLED) else name


def _distinct(specs: Iterator[Spec]) -> list[Spec]:
    return list({repr(spec): spec for spec in specs}.values())


def component_terms(analysis: Analysis) -> Iterator[Term]:
    """What each model, start and estimator of the study is."""
    cells, label = analysis.cells, analysis.label
    models = _distinct(spec[k] for spec in cells.specs for k in ("model", "fit_model") if spec[k])
    for name in dict.fromkeys(_nearest_model(analysis, spec)[0] for spec in models):
        if name in shipped_names("model"):
            shown = COMPONENTS.get(name, name)
            yield Term(f"{shown} model", _description("model", name), _word(shown))
    for role in label.effective.columns.intersection(["estimator", "start"]):
        for cell, value in label.effective[role].drop_duplicates().items():
            if value:
                spec = cells.specs[cells.positions([cell])[0]][role]
                yield _method_term(role, spec, label.phrase(role, value), label.value(role, value))


def _method_term(role: str, spec: Spec, phrase: str, name: str) -> Term:
    if role == "estimator":
        return Term(phrase, _meaning(role, spec), _word(name))
    meanings = (_meaning(role, start) for start in with_inner_starts(spec))
    # A start's name may be a common word, so it counts only where it stands alone.
    pattern = rf"(?m){_word(phrase)}|^{_word(name)}$"
    return Term(phrase, " It searches around this start. ".join(meanings), pattern)


def _word(text: str) -> str:
    return rf"(?<![\w-]){re.escape(text)}(?![\w-])"


def _meaning(group: str, spec: Spec) -> str:
    for name in shipped_names(group):
        if shipped_spec(group, name)["_target_"] == spec["_target_"]:
            return _description(group, name)
    return "One that the study's author wrote."


@cache
def _description(group: str, name: str) -> str:
    """A shipped component's description: the comment that opens its config file."""
    lines = (files("hawkes_study.conf") / group / f"{name}.yaml").read_text("utf-8").splitlines()
    return " ".join(
        line.lstrip("# ").replace("`", "")
        for line in takewhile(lambda line: line[:1] == "#", lines)
    )


def design_section(analysis: Analysis) -> Section:
    label, (cells, replications) = analysis.label, analysis.fits.status.shape
    values: dict[Any, str] = {}
    for axis in label.axes:
        column = label.effective[axis].dropna().drop_duplicates()
        ordered = column.sort_values() if pd.api.types.is_numeric_dtype(column) else column
        if texts := [text for value in ordered if (text := label.value(axis, value))]:
            is_long = len(texts) > MAX_VALUES
            shown = (
                f"{len(texts):,} values, from {texts[0]} to {texts[-1]}"
                if is_long
                else "; ".join(texts)
            )
            values[label.heading(axis)] = shown
    grid = pd.DataFrame(
        {"Values": list(values.values())}, pd.MultiIndex.from_arrays([list(values)], names=["axis"])
    )
    finding = (
        f"The study has {counted(cells, 'cell')} of {counted(replications, 'replication')}, with "
        f"seed {analysis.runs[-1]['config']['seed']}."
    )
    return Section(
        "Design", [finding], tables=[TextTable(grid, "The grid"), _true_values(analysis)]
    )


def _true_values(analysis: Analysis) -> TextTable:
    truths = analysis.cells.truths.drop_duplicates()
    long = pd.DataFrame(
        {"cell": cell, "parameter": name, "true": value}
        for cell, truth in truths.head(MAX_ROWS).to_dict("index").items()
        for name, value in truth.items()
    ).dropna()
    axes = analysis.label.axes_that_differ(
        long["cell"], ["parameter_set", *analysis.cells.true_axes]
    )
    frame = by_parameter(analysis.label, long, {"True": list(map(exact, long["true"]))}, axes)
    return capped_table(
        frame, "The parameters that the paths are simulated with", total=len(truths)
    )
