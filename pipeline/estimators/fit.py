"""The result of a fit, and standard errors from the observed information."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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


def covariance_of(hessian: Floats, free: Flags) -> tuple[Floats, Flags]:
    """The inverse information of the free parameters, and which of them it leaves undetermined.

    Rows of other parameters are NaN, as is everything if this is no maximum.
    """
    covariance, flat = np.full(hessian.shape, np.nan), np.zeros(len(free), bool)
    (index,) = free.nonzero()
    information = -hessian[index[:, None], index]
    diagonal = information.diagonal()
    if not len(index) or not np.isfinite(information).all() or diagonal.min() <= 0:
        return covariance, flat
    scale = diagonal**-0.5
    values, vectors = np.linalg.eigh(information * scale * scale[:, None])
    if values[0] < -FLAT:
        return covariance, flat
    if values[0] < FLAT:
        curved = values >= FLAT
        flat[index] = (vectors[:, ~curved] ** 2).sum(axis=1) > 1e-6
        values, vectors = values[curved], vectors[:, curved]
    vectors = vectors * scale[:, None]
    covariance[index[:, None], index] = (vectors / values) @ vectors.T
    covariance[flat] = covariance[:, flat] = np.nan
    return covariance, flat


def by_name(names: Sequence[str], values: Floats) -> dict[str, float]:
    return dict(zip(names, values.tolist(), strict=True))


def flagged(names: Sequence[str], flags: Flags) -> tuple[str, ...]:
    return tuple(name for name, flag in zip(names, flags.tolist(), strict=True) if flag)
