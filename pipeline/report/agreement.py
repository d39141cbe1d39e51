"""How far our numbers are from the paper's, and whether chance explains that."""

import numpy as np
import pandas as pd

from hawkes_study.measures.verdicts import critical_value
from hawkes_study.report.analysis import Analysis, of_cells
from hawkes_study.report.published import PATHS

# The paper leaves some settings open, so a gap may be real and still be small. A number differs
# only if its gap is beyond Monte Carlo error, and also wider than its margin.
MEAN_MARGIN = 0.05  # of the paper's value
STD_MARGIN = 1.5  # a factor
RATE_MARGIN = 0.05  # on average over Figure 4's points


def table1_agreement(analysis: Analysis) -> pd.DataFrame:
    """The accuracy of each scenario's best cell, compared with the paper's Table 1.

    It adds these columns:

    - `ratio`: our standard deviation over the paper's.
    - `mean_gap`: the gap between the means, as a share of the paper's.
    - `mean_is_off`, `std_is_off`: the gap is beyond Monte Carlo error and the paper's rounding.
    - `mean_differs`, `std_differs`: it is also wider than its margin.
    - `is_rough`: there are so few fits that a gap as wide as the margin could go unseen.
    """
    if analysis.table1.empty:
        return analysis.table1
    table = of_cells(analysis.accuracy, analysis.best_cells).merge(analysis.table1).query("std > 0")
    z = critical_value(2 * len(table), table["n"])
    gap, theirs = (table["mean"] - table["published_mean"]).abs(), table["published_std"]
    mean_error = np.hypot(table["mean_mcse"], theirs / np.sqrt(PATHS))
    mean_is_off = gap - table["published_mean_rounding"] > z * mean_error
    rounding = table["published_std_rounding"]
    log_ratio = np.abs(
        np.log(table["std"] / table["std"].clip(theirs - rounding, theirs + rounding))
    )
    std_error = np.sqrt(0.5 / (table["n"] - 1) + 0.5 / (PATHS - 1))
    return table.assign(
        mean_gap=gap / table["published_mean"],
        mean_is_off=mean_is_off,
        mean_differs=mean_is_off & (gap > MEAN_MARGIN * table["published_mean"]),
        ratio=table["std"] / theirs,
        std_is_off=log_ratio > z * std_error,
        std_differs=log_ratio > np.maximum(z * std_error, np.log(STD_MARGIN)),
        is_rough=z * std_error > np.log(STD_MARGIN),
    )


def table4_agreement(analysis: Analysis) -> pd.DataFrame:
    """The same `ratio`, `std_differs` and `is_rough`, against Table 4's standard errors."""
    if analysis.table4.empty:
        return analysis.table4
    table = of_cells(analysis.accuracy, analysis.best_cells).merge(analysis.table4).query("std > 0")
    ratio = table["std"] / table["published_std"]
    chance = critical_value(len(table), table["n"]) * np.sqrt(0.5 / (table["n"] - 1))
    differs = np.abs(np.log(ratio)) > np.maximum(chance, np.log(STD_MARGIN))
    return table.assign(ratio=ratio, std_differs=differs, is_rough=chance > np.log(STD_MARGIN))


def figure4_agreement(analysis: Analysis) -> pd.DataFrame:
    """The success rates of the cells that repeat a point of Figure 4, compared with the paper's.

    `gap` is the absolute difference, and `chance` its mean if only chance were at work. `is_off`
    says that the gap is beyond Monte Carlo error.
    """
    if analysis.figure4.empty:
        return pd.DataFrame()
    table = analysis.convergence.dropna(subset=["published_success_rate", "success_rate"])
    ours, theirs, n = table["success_rate"], table["published_success_rate"], table["replications"]
    # Two more successes and failures keep the error from vanishing at rates near 100%.
    pooled = (n * ours + PATHS * theirs + 2) / (n + PATHS + 4)
    error = np.sqrt(pooled * (1 - pooled) * (1 / n + 1 / PATHS))
    gap = (ours - theirs).abs()
    is_off = gap - 0.5 / n > critical_value(len(table)) * error  # with Yates's correction
    return table.assign(gap=gap, chance=np.sqrt(2 / np.pi) * error, is_off=is_off)
