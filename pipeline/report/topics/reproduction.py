"""Are Lee and Seo's Table 1, Figure 4 and Table 4 reproduced?"""

import math
from collections.abc import Iterator

import pandas as pd

from hawkes_study.report.agreement import (
    MEAN_MARGIN,
    RATE_MARGIN,
    STD_MARGIN,
    figure4_agreement,
    table1_agreement,
    table4_agreement,
)
from hawkes_study.report.analysis import Analysis
from hawkes_study.report.document import Picture, Section
from hawkes_study.report.entries import (
    flagged,
    plain,
    range_of,
    row_with_highest,
    value_with_error,
    with_errors,
)
from hawkes_study.report.formats import TextTable
from hawkes_study.report.layout import by_parameter, listing
from hawkes_study.report.published import PATHS
from hawkes_study.report.topics import (
    BEYOND_ERROR,
    RATE_TARGET,
    Topic,
    need,
    relative_need,
    which_cell,
)
from hawkes_study.wording import counted, exact, level, listed, percent, significant

SOURCE = "Published values are from Lee and Seo (arXiv:2201.10173)."
STD_TARGET = 0.02


def topic(analysis: Analysis, may_lead: bool) -> Topic | None:
    """It applies if some cells repeat one of the paper's experiments.

    With `may_lead`, it opens the answer if at least half of the scenarios are the paper's.
    """
    first, curves, days = (
        f(analysis) for f in (table1_agreement, figure4_agreement, table4_agreement)
    )
    headlines: list[str] = []
    details: list[str] = []
    tables, folded, needs = [], [], []
    if len(first):
        headlines += _table1_verdict(analysis, first)
        details += _table1_gaps(first)
        tables.append(_beside_published(analysis, first, "Our estimates beside Table 1"))
    if len(curves):
        headlines.append(_figure4_verdict(analysis, curves))
        details += _figure4_gaps(analysis, curves)
        folded.append(_figure4_table(analysis, curves))
        needs += need("success rates", curves, "success_rate", RATE_TARGET)
    if len(days):
        headlines.append(_table4_verdict(days))
        tables.append(
            _beside_published(analysis, days, "Our spread beside Table 4's standard errors")
        )
    if not headlines:
        return None
    headlines[0] = f"Lee and Seo's {headlines[0]}"
    if len(spreads := pd.concat([first, days])):
        needs += relative_need("standard deviations", spreads, "std", STD_TARGET)
    scenarios = pd.Series(analysis.cells.scenarios, analysis.cells.numbers)
    repeated = scenarios[pd.concat([first, curves, days])["cell"]].nunique()
    is_the_point = may_lead and 2 * repeated >= scenarios.nunique()
    caption = (
        "Our estimates' standard deviation, divided by the paper's figure for it. Within the grey "
        f"band they agree to a factor of {STD_MARGIN:g}."
    )
    section = Section(
        "Against the paper",
        [*headlines, *details],
        pictures=[Picture("published", caption)] * (is_the_point and curves.empty),
        tables=tables,
        details=folded,
        sources=["table.csv"] * (len(spreads) > 0) + ["convergence.csv"] * (len(curves) > 0),
    )
    return Topic(section, len(headlines) * is_the_point, needs)


def _table1_verdict(analysis: Analysis, table: pd.DataFrame) -> Iterator[str]:
    count, differing = len(table), int(table["mean_differs"].sum() + table["std_differs"].sum())
    if not differing and table["is_rough"].any():
        yield f"Table 1 cannot be judged from {counted(table['n'].min(), 'fit')} a parameter set."
        return
    if differing > count // 4:
        yield f"Table 1 is not reproduced: {differing} of its {2 * count} means and spreads differ."
    else:
        ratios = table.loc[~table["std_differs"], "ratio"]
        gaps = table.loc[~table["mean_differs"], "mean_gap"]
        exceptions = f", except for {counted(differing, 'number')}" * (differing > 0)
        yield (
            f"Table 1 is reproduced{exceptions}: "
            f"{_so_many(len(gaps), count)} means are within {percent(gaps.max())} of the paper's, "
            f"and {_so_many(len(ratios), count)} standard deviations are {ratios.min():.2f} to "
            f"{ratios.max():.2f} times its values."
        )
    lead = "The exception is" if differing == 1 else "The largest gap is in"
    if len(stds := table[table["std_differs"]]):
        row = row_with_highest(stds, stds["ratio"].combine(1 / stds["ratio"], max))
        text = (
            f"{lead} the standard deviation of {row['parameter']}"
            f"{which_cell(analysis, row, table)}: {value_with_error(row, 'std')} here, "
            f"{exact(row['published_std'])} in the paper."
        )
        if row["model_std_error"] > STD_MARGIN * row["published_std"]:
            text += (
                " No unbiased estimator can beat the information bound of "
                f"{significant(row['model_std_error'])}, so the paper's optimiser very likely "
                "stopped early."
            )
        yield text
    elif len(means := table[table["mean_differs"]]):
        row = row_with_highest(means, means["mean_gap"])
        yield (
            f"{lead} the mean of {row['parameter']}{which_cell(analysis, row, table)}: "
            f"{value_with_error(row, 'mean')} here, {exact(row['published_mean'])} in the paper."
        )


def _so_many(part: int, whole: int) -> str:
    return f"all {whole}" if part == whole else f"{part} of {whole}"


def _table1_gaps(table: pd.DataFrame) -> Iterator[str]:
    small = sum((table[f"{k}_is_off"] & ~table[f"{k}_differs"]).sum() for k in ("mean", "std"))
    if small:
        yield (
            f"In {small} of Table 1's {2 * len(table)} numbers, the gap is small but beyond Monte "
            "Carlo error. The paper does not give its jump sizes, its opening quote or the units "
            "of the spread, so ours may differ from them."
        )


def _table4_verdict(table: pd.DataFrame) -> str:
    groups = table.groupby("parameter", sort=False)
    ratios, differs = groups["ratio"].median(), groups["std_differs"].mean() > 0.5
    if not differs.any():
        if table["is_rough"].any():
            return f"Table 4 cannot be judged from {counted(table['n'].min(), 'fit')} a day."
        return f"Table 4 gives standard errors that match our spread to a factor of {STD_MARGIN:g}."
    agreeing = (
        f"for {listed(ratios.index[~differs])} only" if not differs.all() else "for no parameter"
    )
    sizes = range_of(ratios[differs], lambda ratio: significant(ratio, 2))
    return (
        f"Table 4 gives standard errors that match our estimates' spread {agreeing}. For "
        f"{counted(differs.sum(), 'parameter')} our spread is {sizes} times the paper's error, as "
        f"a median over {counted(table['cell'].nunique(), 'day')}."
    )


def _beside_published(analysis: Analysis, table: pd.DataFrame, caption: str) -> TextTable:
    entries, rule = {}, f"by more than a factor of {STD_MARGIN:g}"
    if "mean_differs" in table:
        entries["True"] = plain(table, "true")
        entries["Mean"] = flagged(with_errors(table, "mean"), table["mean_differs"])
        entries["Published mean"] = _as_printed(table, "published_mean")
        rule += f" for a standard deviation, or {level(MEAN_MARGIN)} for a mean"
    entries["Std."] = flagged(with_errors(table, "std"), table["std_differs"])
    entries["Published std."] = _as_printed(table, "published_std")
    entries["Ratio of std."] = flagged(plain(table, "ratio"), table["std_differs"])
    note = f"* marks a number that differs beyond Monte Carlo error, and {rule}. {SOURCE}"
    return TextTable(by_parameter(analysis.label, table, entries), caption, note)


def _as_printed(table: pd.DataFrame, column: str) -> list[str]:
    if f"{column}_rounding" not in table:
        return [f"{value:g}" for value in table[column]]
    decimals = (round(-math.log10(2 * half)) for half in table[f"{column}_rounding"])
    return [f"{value:.{count}f}" for value, count in zip(table[column], decimals, strict=True)]


def _figure4_verdict(analysis: Analysis, table: pd.DataFrame) -> str:
    gap, chance, off = table["gap"].mean(), table["chance"].mean(), table["is_off"].sum()
    if off and gap > chance + RATE_MARGIN:
        verdict = "is not reproduced"
    elif chance > RATE_MARGIN:
        return (
            f"Figure 4 cannot be judged from {counted(table['replications'].min(), 'fit')} a point."
        )
    else:
        verdict = (
            "is reproduced closely, but not exactly"
            if off
            else "is reproduced within Monte Carlo error"
        )
    text = (
        f"Figure 4 {verdict}: over {counted(len(table), 'point')}, BFGS's success rate is "
        f"{100 * gap:.1f} percentage points from the paper's on average, where chance would give "
        f"{100 * chance:.1f}."
    )
    if verdict == "is not reproduced" and analysis.cells.truths["eta"][table["cell"]].eq(0).all():
        text += " This study has eta = 0, as the paper's text says. Its curves need a positive eta."
    return text


def _figure4_gaps(analysis: Analysis, table: pd.DataFrame) -> Iterator[str]:
    if len(off := table[table["is_off"]]):
        row = row_with_highest(off, off["gap"])
        yield (
            f"At {len(off)} of Figure 4's {counted(len(table), 'point')}, the gap is beyond Monte "
            f"Carlo error. The widest is {value_with_error(row, 'success_rate')} against the "
            f"paper's {percent(row['published_success_rate'])}{which_cell(analysis, row, table)}."
        )


def _figure4_table(analysis: Analysis, table: pd.DataFrame) -> TextTable:
    entries = {
        "Success": flagged(with_errors(table, "success_rate"), table["is_off"]),
        "Published": plain(table, "published_success_rate"),
    }
    note = f"{BEYOND_ERROR} That allows for the error of the paper's own {PATHS} paths. {SOURCE}"
    frame = listing(analysis.label, analysis.label.keys(table), entries)
    return TextTable(frame, "BFGS's success beside Figure 4", note)
