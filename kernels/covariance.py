"""The inverse of the information in the usual case, where NumPy's overhead would be most of it."""

import math

import numpy as np

from hawkes_study.kernels.arrays import Flags, Floats
from hawkes_study.kernels.jit import kernel


@kernel
def invert_information(hessian: Floats, fixed: Flags, flat: float, covariance: Floats) -> bool:
    """Fill `covariance` by Gauss-Jordan sweeps, with NaN for the fixed parameters.

    False unless the information, scaled to a unit diagonal, has all its eigenvalues above `flat`.
    """
    size = len(fixed)
    for j in range(size):
        for k in range(size):
            covariance[j, k] = 0.0 if fixed[j] or fixed[k] else -hessian[j, k]
    for pivot in range(size):
        if fixed[pivot]:
            continue
        if not 0 < covariance[pivot, pivot] < math.inf:
            return False
        reciprocal, covariance[pivot, pivot] = 1 / covariance[pivot, pivot], 1.0
        for k in range(size):
            covariance[pivot, k] *= reciprocal
        for j in range(size):
            if j != pivot:
                factor, covariance[j, pivot] = covariance[j, pivot], 0.0
                for k in range(size):
                    covariance[j, k] -= factor * covariance[pivot, k]
    trace = 0.0  # of the scaled inverse, which bounds its largest eigenvalue
    for j in range(size):
        trace -= 0.0 if fixed[j] else covariance[j, j] * hessian[j, j]
        for k in range(j + 1):
            known = np.nan if fixed[j] or fixed[k] else covariance[j, k]
            covariance[j, k] = covariance[k, j] = known
    return 0 < trace < 1 / flat
