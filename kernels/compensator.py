"""Every type's intensity along a path, and its integral."""

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.channels import Process, after_opening, base_rate
from hawkes_study.kernels.decay import decay, decay_constants
from hawkes_study.kernels.design import OPENS_PATH, Intervals
from hawkes_study.kernels.jit import kernel
from hawkes_study.kernels.lanes import WIDTH, load, repeat, stack_array, store


@kernel
def residuals(process: Process, intervals: Intervals, intensities: Floats) -> Floats:
    """[interval]: the integral of the closing event's intensity since its type's last event.

    `intensities` is empty, or [interval, type] and receives those at the end of each interval.
    """
    layers, kinds, types = len(process.rates), process.kinds, process.types
    count = len(intervals.gaps)
    shares = stack_array((layers + 1, 2, WIDTH))  # [layer, remaining or spent, interval]
    channels, areas, result = np.zeros((layers, types)), np.zeros(types + 1), np.empty(count)
    for first in range(0, count, WIDTH):
        for t in range(WIDTH):
            shares[layers, 0, t] = intervals.gaps[min(first + t, count - 1)]
        for layer in range(layers):
            halving_rate, longest = decay_constants(repeat(process.rates[layer]))
            remaining, spent = decay(load(shares, (layers, 0, 0)), halving_rate, longest)
            store(shares, (layer, 0, 0), remaining)
            store(shares, (layer, 1, 0), spent / process.rates[layer])
        for t in range(min(WIDTH, count - first)):
            i = np.uint64(first + t)
            kind, level = intervals.kinds[i], intervals.levels[i]
            for m in range(types):
                intensity = base_rate(process, types, intervals.bins[i], level, m)
                area = areas[m] * (kind != kinds + OPENS_PATH) + intensity * intervals.gaps[i]
                for layer in range(layers):
                    channel = after_opening(
                        process, types, layer, kind, level, m, channels[layer, m]
                    )
                    area += channel * shares[layer, 1, t]
                    channel *= shares[layer, 0, t]
                    channels[layer, m] = channel if abs(channel) > 1e-290 else 0.0  # no denormals
                    intensity += channel
                areas[m] = area
                if len(intensities):
                    intensities[i, m] = intensity
            result[i], areas[intervals.closers[i]] = areas[intervals.closers[i]], 0.0
    return result
