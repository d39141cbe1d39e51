"""Performance measures of an estimator, with their Monte Carlo standard errors.

The definitions are those of Morris, White and Crowther, Statistics in Medicine 38 (2019).
Replications run along the last axis, with NaN where there is no value.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from hawkes_study.kernels.arrays import Flags, Floats, Integers

Measured = tuple[Floats, Floats]  # a value and its Monte Carlo standard error


def performance(
    estimates: ArrayLike,
    std_errors: ArrayLike,
    true: ArrayLike,
    confidence: float = 0.95,
    complete_cases: bool = False,
) -> dict[str, Floats]:
    """An estimator's performance measures, from plain arrays of its estimates.

    They follow Morris, White and Crowther (Statistics in Medicine 38, 2019). With z the normal
    quantile for the confidence, the measures are::

        mean, median               of the estimates
        bias, median_bias          those less the true value
        relative_bias              bias / true
        std                        the standard deviation of the estimates
        mad                        their median distance from their median
        mse, rmse                  mean((estimate - true)^2), and its root
        relative_rmse              rmse / |true|
        mean_std_error             mean(std_error)
        model_std_error            sqrt(mean(std_error^2))
        std_error_relative_error   model_std_error / std - 1
        coverage                   the share with |estimate - true| <= z * std_error
        bias_eliminated_coverage   the same, with the mean in place of the true value
        power                      the share with |estimate| >= z * std_error

    Args:
        estimates: The replications run along the last axis, with NaN where there is no estimate.
        std_errors: Their standard errors, in the same shape.
        true: The true value, or an array of them in that shape without its last axis.
        confidence: The level of the Wald intervals.
        complete_cases: Whether an estimate without a standard error is dropped from every measure,
            as in R's rsimsum. That can hide estimates on a boundary.

    Returns:
        A dict with each measure, and its Monte Carlo standard error as ``<measure>_mcse``. `n`
        counts the estimates. `n_intervals` counts those with a standard error, which are the only
        ones in the measures that need it.
    """
    values, errors, truth = (np.asarray(given, float) for given in (estimates, std_errors, true))
    has_interval = np.isfinite(values) & np.isfinite(errors)
    values = np.where(has_interval if complete_cases else np.isfinite(values), values, np.nan)
    errors = np.where(has_interval, errors, np.nan)
    with np.errstate(all="ignore"):
        measures = _of_estimates(values, truth)
        measures |= _of_intervals(values, errors, truth, normal_quantile(confidence), measures)
    columns = {"n": count(values), "n_intervals": count(errors)}
    for name, (value, mcse) in measures.items():
        columns |= {name: value, f"{name}_mcse": mcse}
    return columns


def coverage_and_power_of_all_fits(
    estimates: Floats, errors: Floats, true: Floats, converged: Flags, confidence: float
) -> dict[str, Floats]:
    """Coverage and power, with every converged fit in the denominator.

    A fit without a standard error does not reject, and covers only a value that it equals, as it
    may on a boundary. A parameter that never has an error gets no rates.
    """
    has_error = np.isfinite(estimates + errors)
    trials = converged & has_error.any(axis=-1, keepdims=True)
    reach = np.where(has_error, normal_quantile(confidence) * errors, 0)
    columns = {"n_intervals": trials.sum(axis=-1), "n_std_errors": has_error.sum(axis=-1)}
    for name, target in {"coverage": true, "bias_eliminated_coverage": mean(estimates)[0]}.items():
        covers = np.abs(estimates - target[..., None]) <= reach
        columns[name], columns[f"{name}_mcse"] = rate(covers, trials & ~np.isnan(target[..., None]))
    columns["power"], columns["power_mcse"] = rate(has_error & (np.abs(estimates) > reach), trials)
    return columns


def _of_estimates(values: Floats, true: Floats) -> dict[str, Measured]:
    n = count(values)
    average, error = mean(values)
    std = error * np.sqrt(n)
    mse, mse_error = mean((values - true[..., None]) ** 2)
    middle, middle_error = median(values)
    scale = np.where(true == 0, np.nan, true)
    known = np.where(np.isnan(true), np.nan, 1)
    rmse, rmse_error = np.sqrt(mse), mse_error / (2 * np.sqrt(mse))
    return {
        "mean": (average, error),
        "bias": (average - true, error * known),
        "std": (std, std / np.sqrt(2 * (n - 1))),
        "relative_bias": ((average - true) / scale, error / np.abs(scale)),
        "mse": (mse, mse_error),
        "rmse": (rmse, rmse_error),
        "relative_rmse": (rmse / np.abs(scale), rmse_error / np.abs(scale)),
        "median": (middle, middle_error),
        "median_bias": (middle - true, middle_error * known),
        "mad": median(np.abs(values - middle[..., None])),
    }


def _of_intervals(
    values: Floats, errors: Floats, true: Floats, z: float, measures: dict[str, Measured]
) -> dict[str, Measured]:
    def covering(target: Floats) -> Measured:
        distance = np.abs(values - target[..., None])
        return share(distance <= z * errors, ~np.isnan(distance + errors))

    std, std_error = measures["std"]
    variance, variance_error = mean(errors**2)
    model = np.sqrt(variance)
    model_error = variance_error / (2 * model)
    ratio = model / np.where(std > 0, std, np.nan)
    return {
        "mean_std_error": mean(errors),
        "model_std_error": (model, model_error),
        "std_error_relative_error": (
            ratio - 1,
            ratio * np.hypot(model_error / model, std_error / std),
        ),
        "coverage": covering(true),
        "bias_eliminated_coverage": covering(measures["mean"][0]),
        "power": share(np.abs(values) >= z * errors, ~np.isnan(errors)),
    }


def relative_precision(estimates: ArrayLike, reference: ArrayLike) -> Measured:
    """How much more precise an estimator is than a reference on the same paths.

    The gain in precision is::

        variance(reference) / variance(estimates) - 1

    As in R's rsimsum, each variance is over all of its values, and the correlation that enters the
    Monte Carlo error is over the complete pairs.

    Args:
        estimates: The replications run along the last axis, with NaN where there is no estimate.
        reference: The reference's estimates from the same replications.

    Returns:
        The gain, and its Monte Carlo standard error.
    """
    ours, theirs = np.asarray(estimates, float), np.asarray(reference, float)
    x, y = paired(ours, theirs)
    with np.errstate(all="ignore"):
        ratio = covariance(theirs, theirs) / covariance(ours, ours)
        unshared = np.maximum(0, 1 - covariance(x, y) ** 2 / (covariance(x, x) * covariance(y, y)))
        return ratio - 1, 2 * ratio * np.sqrt(unshared / (count(ours) - 1))


def paired(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The two arrays, with NaN in both wherever either has one."""
    missing = np.isnan(x) | np.isnan(y)
    return np.where(missing, np.nan, x), np.where(missing, np.nan, y)


def covariance(x: Floats, y: Floats) -> Floats:
    products = (x - mean(x)[0][..., None]) * (y - mean(y)[0][..., None])
    return np.asarray(np.nansum(products, axis=-1) / (count(products) - 1))


def count(values: Floats) -> Floats:
    return np.asarray((~np.isnan(values)).sum(axis=-1))


def mean(values: Floats) -> Measured:
    """The mean of the values that are not NaN, and its standard error."""
    n = count(values)
    with np.errstate(all="ignore"):
        average = np.nansum(values, axis=-1) / n
        squares = np.nansum((values - average[..., None]) ** 2, axis=-1)
        return average, np.sqrt(squares / (n * (n - 1)) + 0 * average)


def pooled_mean(
    values: Floats | Flags, counted: Flags, paths: Integers
) -> tuple[float, float, int]:
    """The mean of the `counted` values [cell, replication], its standard error, and their number.

    Fits to the same path are not independent, so the error treats them as one cluster. `paths`
    has a code for each cell, equal for cells that share their paths.
    """
    if not (n := int(counted.sum())):
        return np.nan, np.nan, 0
    average = values[counted].mean()
    clusters = np.unique(paths, return_inverse=True)[1]
    residuals, sizes = np.zeros((2, clusters.max() + 1, values.shape[1]))
    np.add.at(residuals, clusters, np.where(counted, values - average, 0))
    np.add.at(sizes, clusters, counted)
    error = float(np.sqrt((residuals**2).sum())) / n
    if values.dtype == bool and not error:
        error = float(error_if_unanimous(np.count_nonzero(sizes)))
    return float(average), error, n


def median(values: Floats) -> Measured:
    """The median and its standard error.

    The error comes from the order statistics of a 95% interval, so it assumes no normality.
    """
    ordered, n, z = np.sort(values, axis=-1), count(values), normal_quantile(0.95)

    def quantile(level: Floats | float) -> Floats:
        rank = np.clip(level, 0, 1) * np.maximum(n - 1, 0)
        below, above = (
            np.take_along_axis(ordered, whole(rank).astype(int)[..., None], -1)[..., 0]
            for whole in (np.floor, np.ceil)
        )
        return np.asarray(below + (above - below) * (rank % 1))

    reach = z / (2 * np.sqrt(np.maximum(n, 1)))
    width = quantile(0.5 + reach) - quantile(0.5 - reach)
    return quantile(0.5), np.where(n > 1, width / (2 * z), np.nan)


def rate(hits: Flags, trials: Flags) -> Measured:
    """Like `share`, but the error is not 0 where all trials agree."""
    value, error = share(hits, trials)
    return value, np.maximum(error, error_if_unanimous(trials.sum(axis=-1)) * (value % 1 == 0))


def error_if_unanimous(trials: ArrayLike) -> Floats:
    """Agresti and Coull's error of a rate of 0 or 1: as if two more trials went each way."""
    size = np.asarray(trials) + 4.0
    return np.asarray(np.sqrt(2 * (size - 2) / size**3))


def share(hits: Flags, trials: Flags) -> Measured:
    """The share of the trials that are hits, and its binomial standard error."""
    n = trials.sum(axis=-1)
    with np.errstate(all="ignore"):
        rate = (hits & trials).sum(axis=-1) / n
        return rate, np.sqrt(rate * (1 - rate) / n)


def wilson_interval(rate: Floats, trials: Floats, confidence: float) -> tuple[Floats, Floats]:
    square = normal_quantile(confidence) ** 2
    centre = (rate * trials + square / 2) / (trials + square)
    half = np.sqrt(square * (rate * (1 - rate) * trials + square / 4)) / (trials + square)
    return np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1)


def normal_quantile(confidence: float) -> float:
    """The half-width of a two-sided interval, in standard errors."""
    return NormalDist().inv_cdf((1 + confidence) / 2)
