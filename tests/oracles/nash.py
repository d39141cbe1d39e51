"""Nash's variable-metric method as R runs it, written plainly. It imports no production code."""

import numpy as np


def minimise(function, gradient, start, reltol=1.49e-8, max_iterations=200):
    """The last point, its value, whether it converged, and the counts of values and gradients."""
    x, size = np.array(start, float), len(start)
    f, g = function(x), gradient(x)
    values = gradients = last_reset = 1
    while gradients < max_iterations:
        if last_reset == gradients:
            inverse = np.eye(size)
        direction, length, before = -inverse @ g, 1.0, f
        while direction @ g < 0 and (x + length * direction != x).any():
            trial = function(x + length * direction)
            values += 1
            if np.isfinite(trial) and trial <= f + 1e-4 * length * (direction @ g):
                x, f = x + length * direction, trial
                break
            length *= 0.2

        if abs(f - before) <= reltol * (abs(before) + reltol):
            if last_reset == gradients:
                return x, f, True, values, gradients
            last_reset = gradients
            continue
        new = gradient(x)
        gradients += 1
        s, y, g = length * direction, new - g, new
        if s @ y > 0 and gradients - last_reset <= 2 * size:
            projection = np.eye(size) - np.outer(s, y) / (s @ y)
            inverse = projection @ inverse @ projection.T + np.outer(s, s) / (s @ y)
        else:
            last_reset = gradients
    return x, f, False, values, gradients
