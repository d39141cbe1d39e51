"""How many events each event causes, and so whether a model is stable.

In a model of quotes, the spread must close as often as it opens. So only the widening types count,
and each is taken to bring one narrowing event, of either type with equal chance.
Resets only take excitation away, and are left aside.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.structure.expanded import Structure

WIDENING = (0, 3)


class Offspring:
    """The matrix whose entry [i, j] is the mean number of type i children of a type j event."""

    def __init__(self, structure: Structure) -> None:
        self.structure, types = structure, len(structure.event_types)
        self.types = WIDENING if structure.has_quotes else tuple(range(types))
        # Each is a row, a column, a weight, and the coefficient and rate whose ratio it weights.
        entries = [
            (self.types.index(term.event_type), column, weight, term.coefficient, term.rate)
            for term in structure.sum_terms
            if term.event_type in self.types
            for parent in np.flatnonzero(structure.effects[term.sum, :types, 1]).tolist()
            for column, weight in self._stand_ins(parent)
        ]
        row_sums = [defaultdict[tuple[int, int], float](float) for _ in self.types]
        for row, _, weight, coefficient, rate in entries:
            row_sums[row][coefficient, rate] += weight
        # If all rows have the same sum, that is the largest eigenvalue.
        self.common_sum = row_sums[0] if all(one == row_sums[0] for one in row_sums) else None
        table = np.array(entries, float).reshape(-1, 5).T
        self._rows, self._columns, self._coefficients, self._rates = table[[0, 1, 3, 4]].astype(int)
        self._weights = table[2]

    def branching_ratio(self, point: Floats) -> float:
        """The spectral radius."""
        if self.common_sum is not None:
            ratio = 0.0
            for (j, rate), weight in self.common_sum.items():
                ratio += weight * point[j] / point[rate]
            return float(ratio)
        matrix = self._matrix(point)
        return float(abs(np.linalg.eigvals(matrix)).max() if np.isfinite(matrix).all() else np.nan)

    def gradient(self, point: Floats) -> Floats:
        """An eigenvalue moves with the product of its left and right eigenvectors."""
        gradient = np.zeros(len(point))
        if self.common_sum is not None:
            for (j, rate), weight in self.common_sum.items():
                gradient[j] += weight / point[rate]
                gradient[rate] -= weight * point[j] / point[rate] ** 2
            return gradient
        if not np.isfinite(matrix := self._matrix(point)).all():
            return gradient + np.nan
        values, right = np.linalg.eig(matrix)
        top, rates = np.argmax(values.real), point[self._rates]
        slopes = (np.linalg.pinv(right)[top, self._rows] * right[self._columns, top]).real
        slopes *= self._weights / rates
        np.add.at(gradient, self._coefficients, slopes)
        np.add.at(gradient, self._rates, -slopes * point[self._coefficients] / rates)
        return gradient

    def event_rates(self, point: Floats) -> list[float]:
        """[type]: in the long run, with the base rates that grow with the level left out."""
        structure, values, bases = self.structure, point.tolist(), dict.fromkeys(self.types, 0.0)
        for term in structure.base_terms:
            if term.event_type in bases and not term.per_level:
                bases[term.event_type] += values[term.coefficient] / structure.bins
        counted = list(bases.values())
        if self.common_sum is not None and len(set(counted)) == 1:
            counted = [counted[0] / (1 - self.branching_ratio(point))] * len(counted)
        else:
            counted = np.linalg.solve(np.eye(len(counted)) - self._matrix(point), counted).tolist()
        rates, narrowing = dict(zip(self.types, counted, strict=True)), sum(counted) / 2
        return [rates.get(kind, narrowing) for kind in range(len(structure.event_types))]

    def _stand_ins(self, parent: int) -> list[tuple[int, float]]:
        """The columns in which a parent's type counts, with its weight in each."""
        if parent in self.types:
            return [(self.types.index(parent), 1.0)]
        return [(0, 0.5), (1, 0.5)]

    def _matrix(self, point: Floats) -> Floats:
        size, ratios = len(self.types), point[self._coefficients] / point[self._rates]
        flat = np.bincount(self._rows * size + self._columns, self._weights * ratios, size * size)
        return np.asarray(flat, float).reshape(size, size)


offspring_of = lru_cache(maxsize=256)(Offspring)
