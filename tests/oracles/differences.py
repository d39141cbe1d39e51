"""Numerical derivatives."""

import numpy as np


def central_differences(function, point, step=1e-5):
    columns = []
    for j in range(len(point)):
        shift = np.zeros(len(point))
        shift[j] = step * point[j]
        columns.append((function(point + shift) - function(point - shift)) / (2 * shift[j]))
    return np.array(columns)
