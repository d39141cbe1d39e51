"""Covariances of estimates. NaN marks an entry that is not known."""

from collections.abc import Sequence

import numpy as np

from hawkes_study.estimators.fit import Fit
from hawkes_study.kernels.arrays import Flags, Floats

FLAT = 1e-9  # an eigenvalue of the information, scaled to a unit diagonal, that counts as 0


def covariance_of(hessian: Floats, fixed: Flags | None = None) -> tuple[Floats, Flags | None]:
    """The inverse information of the parameters that are not fixed, and any it leaves undetermined.

    Rows of fixed and undetermined parameters are NaN, as is everything if this is no maximum.
    """
    if fixed is None or not any(fixed.tolist()):
        return _inverse_information(hessian)
    (free,) = (~fixed).nonzero()
    covariance, flat = np.full(hessian.shape, np.nan), np.zeros(len(fixed), bool)
    covariance[free[:, None], free], flat_among_free = _inverse_information(
        hessian.take(free, 0).take(free, 1)
    )
    if flat_among_free is None:
        return covariance, None
    flat[free] = flat_among_free
    return covariance, flat


def _inverse_information(hessian: Floats) -> tuple[Floats, Flags | None]:
    curvatures = hessian.diagonal()
    if max(curvatures.tolist(), default=0) >= 0 or not np.isfinite(hessian).all():
        return np.full(hessian.shape, np.nan), None
    scale = 1 / np.sqrt(-curvatures)
    values, vectors = np.linalg.eigh(hessian * scale * -scale[:, None])
    if values[0] < -FLAT:
        return np.full(hessian.shape, np.nan), None
    flat = None
    if values[0] < FLAT:
        curved = values >= FLAT
        flat = (vectors[:, ~curved] ** 2).sum(axis=1) > 1e-6
        values, vectors = values[curved], vectors[:, curved]
    vectors *= scale[:, None]
    covariance = (vectors / values).dot(vectors.T)
    if flat is not None:
        covariance[flat] = covariance[:, flat] = np.nan
    return covariance, flat


def known_covariance(fit: Fit, names: Sequence[str]) -> Floats:
    """The fit's covariance. If it has none, its standard errors give the diagonal."""
    if fit.covariance is not None:
        return np.array(fit.covariance, float)
    covariance = np.full((len(names), len(names)), np.nan)
    np.fill_diagonal(covariance, [fit.std_errors.get(name, np.nan) ** 2 for name in names])
    return covariance


def transformed(covariance: Floats, weights: Floats) -> Floats:
    """The covariance of `weights @ x`. An unknown entry voids only the sums that involve it."""
    is_unknown, involved = ~np.isfinite(covariance), weights != 0
    result: Floats = weights @ np.where(is_unknown, 0, covariance) @ weights.T
    result[involved @ is_unknown @ involved.T] = np.nan
    return result


def standard_errors(covariance: Floats) -> Floats:
    """NaN where the variance is unknown or 0."""
    variances = covariance.diagonal()
    return np.sqrt(np.where(variances > 0, variances, np.nan))
