"""The result of a fit, and standard errors from the observed information."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from hawkes_study.kernels.arrays import Flags, Floats

FLAT = 1e-9  # an eigenvalue of the information, scaled to a unit diagonal, that counts as 0


@dataclass(frozen=True)
class Fit:
    """Estimates by name. A standard error is NaN where there is none.

    The value of an unidentified parameter is one of many that fit equally well.
    """

    params: dict[str, float]
    std_errors: dict[str, float]
    log_likelihood: float
    converged: bool = True
    on_boundary: tuple[str, ...] = ()
    unidentified: tuple[str, ...] = ()
    evaluations: int = 0
    gradient_evaluations: int = 0
    covariance: Floats | None = field(default=None, repr=False, compare=False)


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


def by_name(names: Sequence[str], values: Floats) -> dict[str, float]:
    return dict(zip(names, values.tolist(), strict=True))


def flagged(names: Sequence[str], flags: Flags | None) -> tuple[str, ...]:
    return () if flags is None else tuple(compress(names, flags.tolist()))
