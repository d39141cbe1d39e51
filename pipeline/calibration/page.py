"""A calibration's report.html, made of the same parts as a study's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from hawkes_study.calibration.choice import ModelChoice
from hawkes_study.report.document import MAX_ROWS, Page, Picture, Section, Term, capped_table
from hawkes_study.report.entries import range_of
from hawkes_study.report.formats import TextTable
from hawkes_study.report.glossary import BRANCHING_RATIO, CRITERIA, RESIDUAL_TEST
from hawkes_study.report.labels import COMPONENTS
from hawkes_study.report.typeset import spaced
from hawkes_study.terminal import command_line
from hawkes_study.wording import (
    counted,
    exact,
    listed,
    number_with_error,
    significant,
    span,
)

if TYPE_CHECKING:
    from hawkes_study.calibration.calibration import Calibration

LABELS = ["symbol", "exchange", "day"]
AIC_TIE = 2  # a smaller gap is no evidence for either model
MAX_PICTURES = 4  # of each kind on the page. The others are links
CAPTIONS = {
    "rolling": "The mid-price, and estimates from windows within the day.",
    "estimates": "The estimates from day to day.",
    "residuals": "Where the model fits, each type of event's residuals follow the dashed line.",
    "jumps": "How many ticks each move spans.",
}
FILES = {
    "estimates.csv": "A row for each day: estimates, standard errors and the residual test",
    "comparison.csv": "A row for each day and model: AIC and BIC",
    "rolling.csv": "A row for each window within a day",
    "preparation.csv": "A row for each day: what each rule of preparation touched",
    "jumps.csv": "The sizes of the moves",
}
TERMS = [
    Term(
        "bid-ask model", "Lee and Seo's Hawkes model of the best bid and ask (their Definition 1)."
    ),
    Term(
        "absolute, constant",
        "Its variants, driven by the spread in ticks, or only by whether it can narrow.",
        "absolute|constant",
    ),
    Term("classical", "A Hawkes process of the four types of move, which ignores the spread."),
    Term("extended", "The paper's models I to V, which each free one part of Definition 1."),
    Term("basic", "The classical model with one base rate for all four types."),
    Term("±", "One robust standard error, which allows for the model being wrong.", "±"),
    Term("event", "A move of the best bid or the best ask."),
    Term("tie", f"The models' AICs are less than {AIC_TIE} apart.", r"\bties?\b"),
    BRANCHING_RATIO,
    CRITERIA,
    RESIDUAL_TEST,
]


def calibration_page(calibration: "Calibration", places: Mapping[str, Path]) -> Page:
    """The page. `places` has the files that were written, by their usual names."""
    every = calibration.estimates
    fitted = every[[bool(day.fits) for day in calibration.days]]
    first_day = next(day for day in calibration.days if day.fits)
    names, model = list(first_day.fit.params), _described(first_day.choice)
    pictures = {kind: _pictures(kind, places) for kind in CAPTIONS}
    # The first figure moves out of its section, to stand with the answer.
    first_kind = next(filter(None, pictures.values()), [])
    main = [first_kind.pop(0)] if first_kind else []
    warnings = [
        f"{day.key}: {text}" for day in calibration.days if not day.failure for text in day.warnings
    ]
    problems = [*(f"Failed: {failure}" for failure in calibration.failures), *warnings]
    answer = [
        *_estimates(fitted, names),
        _choice(calibration.comparison),
        *_residuals(calibration, fitted, model),
    ]
    sections = [
        Section("Warnings and failures", messages=problems[:MAX_ROWS]) if problems else None,
        Section(
            "Estimates",
            pictures=pictures["rolling"] + pictures["estimates"],
            tables=list(_estimate_tables(fitted, names, model)),
            sources=["estimates.csv", "rolling.csv"],
        ),
        Section(
            "Does the model fit?",
            pictures=pictures["residuals"],
            tables=[_comparison_table(calibration.comparison, fitted)],
            sources=["comparison.csv"],
        ),
        Section(
            "The quotes",
            pictures=pictures["jumps"],
            tables=[_preparation_table(calibration.preparation)],
            sources=["preparation.csv", "jumps.csv"],
        ),
        _files(calibration, places),
    ]
    return Page(
        f"Calibration: {listed(filter(None, fitted['symbol']), 4) or 'quotes'}",
        _introduction(fitted, model),
        list(_alerts(calibration, warnings)),
        Section("Answer", answer, pictures=main),
        list(filter(None, sections)),
        TERMS,
    )


def _pictures(kind: str, places: Mapping[str, Path]) -> list[Picture]:
    stems = [
        name.removesuffix(".png")
        for name in places
        if name.startswith(kind) and name.endswith(".png")
    ]
    return [
        Picture(stem, f"{stem.partition('_')[2]}: ".removeprefix(": ") + CAPTIONS[kind])
        for stem in stems[:MAX_PICTURES]
    ]


def _described(choice: ModelChoice) -> str:
    """Such as "bid-ask model with 3 time scales"."""
    options = [
        f"{choice.scales} time scales" * (choice.scales > 1),
        f"{choice.bins} time-of-day bins" * (choice.bins > 1),
        *choice.equalities,
    ]
    text = listed(filter(None, options), len(options))
    return f"{COMPONENTS.get(choice.name, choice.name)} model{' with ' * bool(text)}{text}"


def _introduction(fitted: pd.DataFrame, model: str) -> str:
    days, books = sorted(set(fitted["day"])), len(fitted[["symbol", "exchange"]].drop_duplicates())
    text = f"The {model} is fitted to {counted(fitted['events'].sum(), 'event')}"
    if len(fitted) == 1:
        return f"{text} ({days[0]})."
    of = f" of {books} books, each a symbol on one or all exchanges," * (books > 1)
    return (
        f"{text}{of} on {counted(len(days), 'day')} ({span(days[0], days[-1])}), with a fit for "
        "each."
    )


def _alerts(calibration: "Calibration", warnings: list[str]) -> Iterator[str]:
    if calibration.failures:
        yield f"Of the files and days, {len(calibration.failures):,} failed. They are named below."
    if len(warnings) > 2:
        yield f"There are {len(warnings):,} warnings, which are listed below."
    else:
        yield from (f"{warning}." for warning in warnings)


def _estimates(fitted: pd.DataFrame, names: Sequence[str]) -> Iterator[str]:
    def value(name: str) -> str:
        if len(fitted) == 1 and f"se_{name}" in fitted:
            return _with_errors(fitted, name)[0]
        return range_of(fitted[name], significant)

    fits, unstable = counted(len(fitted), "fit"), (fitted["branching_ratio"] >= 1).sum()
    state = f"unstable in {unstable:,} of {fits}" if unstable else "stable"
    yield f"The branching ratio is {value('branching_ratio')}, so the fitted model is {state}."
    decays = [name for name in names if name.partition("_")[0] == "beta"]
    parts = []
    if hidden := fitted[decays].isna().any(axis=1).sum():
        parts.append(f"In {hidden:,} of {fits}, the quotes cannot measure a decay rate.")
    if measured := [name for name in decays if fitted[name].gt(0).any()]:
        rates = listed((f"{name} = {value(name)}" for name in measured), len(decays))
        times = (f"{significant(1000 / fitted[name].median(), 2)} ms" for name in measured)
        parts.append(
            f"{'Where they can, excitation' if hidden else 'Excitation'} decays at {rates} a "
            f"second, so a move's effect lasts about {listed(times, len(decays))}."
        )
    yield " ".join(parts)


def _choice(comparison: pd.DataFrame) -> str:
    close = comparison[comparison["delta_aic"] < AIC_TIE]
    names = close["model"].map(lambda name: COMPONENTS.get(name, name))
    leaders = names.groupby([close[label] for label in LABELS]).agg(tuple)
    if len(leaders) == 1:
        if len(best := leaders.iloc[0]) > 1:
            return f"By AIC, the {listed(best)} models tie."
        gap = comparison["delta_aic"].nsmallest(2).iloc[-1]
        return f"AIC prefers the {best[0]} model, by {gap:,.1f} over the next."
    wins = Counter(best[0] for best in leaders if len(best) == 1)
    outcomes = [f"prefers the {name} model in {count:,}" for name, count in wins.most_common()]
    if ties := len(leaders) - wins.total():
        outcomes.append(f"gives a tie in {ties:,}")
    return f"Of {counted(len(leaders), 'fit')}, AIC {listed(outcomes, 9)}."


def _residuals(calibration: "Calibration", fitted: pd.DataFrame, model: str) -> Iterator[str]:
    if (p_values := fitted["residual_p_value"].dropna()).empty:
        return
    cutoff = calibration.settings.residual_test_level
    rejected = int((p_values <= cutoff).sum())
    text = f"the {model} at the {100 * cutoff:.3g}% level"
    if len(p_values) == 1:
        text += f" (p = {significant(p_values.iloc[0], 2)})"
    elif rejected:
        text += f" in {rejected:,} of {len(p_values):,} fits"
    if rejected:
        yield (
            f"The residual test rejects {text}. So read the estimates as those of the nearest "
            "model of this kind."
        )
    else:
        yield f"The residual test does not reject {text}."


def _with_errors(table: pd.DataFrame, name: str) -> list[str]:
    errors = table.get(f"se_{name}", table[name] * float("nan"))
    return list(map(number_with_error, table[name], errors))


def _by_day(
    table: pd.DataFrame, entries: Mapping[str, Sequence[str]], caption: str, note: str = ""
) -> TextTable:
    labels = [name for name in LABELS if name == "day" or table[name].nunique() > 1]
    frame = pd.DataFrame(
        {k: list(v) for k, v in entries.items() if any(v)}, pd.MultiIndex.from_frame(table[labels])
    )
    if len(frame) == 1:  # a single day reads better down the page
        frame = frame.T.set_axis(pd.MultiIndex.from_arrays([frame.columns], names=[""]))
    return capped_table(frame, caption, note)


def _estimate_tables(fitted: pd.DataFrame, names: Sequence[str], model: str) -> Iterator[TextTable]:
    has_gaps = fitted[list(names)].isna().any(axis=None)
    entries = {spaced(name): _with_errors(fitted, name) for name in [*names, "branching_ratio"]}
    entries["events"] = list(map(exact, fitted["events"]))
    note = "Rates are per second." + " What the quotes cannot measure is left out." * bool(has_gaps)
    yield _by_day(fitted, entries, f"Estimates of the {model}", note)
    ratios = {
        str(name).replace("_over_", " / "): list(map(significant, column))
        for name, column in fitted.filter(like="_over_").items()
    }
    if has_gaps and any(map(any, ratios.values())):
        yield _by_day(fitted, ratios, "Ratios to the decay rate, which a coarse clock can measure")


def _comparison_table(comparison: pd.DataFrame, fitted: pd.DataFrame) -> TextTable:
    entries = {
        f"{COMPONENTS.get(str(name), name)!s} model": [f"{gap:,.1f}" for gap in rows["delta_aic"]]
        for name, rows in comparison.groupby("model", sort=False)
    }
    entries["residual test's p"] = [
        significant(p_value, 2) for p_value in fitted["residual_p_value"]
    ]
    return _by_day(
        fitted, entries, "AIC above the best model's", "The p-value is that of the first model."
    )


def _preparation_table(preparation: pd.DataFrame) -> TextTable:
    counts = preparation.drop(columns=LABELS).astype(float)
    entries = {
        spaced(str(k)): list(map(exact, column)) for k, column in counts.items() if column.any()
    }
    return _by_day(
        preparation, entries, "The rows, or seconds, that each rule of preparation touched"
    )


def _files(calibration: "Calibration", places: Mapping[str, Path]) -> Section:
    figures = {name: "A figure" for name in places if name.endswith(".pdf")}
    studies = dict.fromkeys(
        calibration.studies, "A study that simulates the fit, and fits it again"
    )
    purpose = "To see how precise the estimates would be if the model were true"
    runs = [command_line("run", Path(places[name].name)) for name in studies]
    commands = {purpose: "\n".join(runs)} if runs else {}
    return Section("Files", commands=commands, downloads=FILES | studies | figures)
