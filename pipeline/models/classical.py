"""The classical Hawkes process: an exponential kernel with one decay rate."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hawkes_study import kernels
from hawkes_study.checks import InputError, one_of, whole
from hawkes_study.kernels.arrays import Floats, Integers
from hawkes_study.models.bid_ask import BidAskHawkes
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.model import Params
from hawkes_study.models.paths import MAX_TYPES, EventPath
from hawkes_study.models.quotes import QuotePath
from hawkes_study.models.tables import design_of, rules_of

METHODS = ("branching", "exact", "thinning")


class LinearHawkes(HawkesModel):
    """Type i has the intensity mu[i] + the sum of alpha[i, j] exp(-beta age) over past events j."""

    method: str

    @property
    @abstractmethod
    def _places(self) -> Integers:
        """[type, 1 + type]: where mu and then each alpha is in `parameters`."""

    def _check(self, point: Floats) -> None:
        super()._check(point)
        if not self._split(point)[0].any():
            raise InputError("every base rate mu is 0, so no event can occur")

    @property
    def _simulation_settings(self) -> Sequence[str]:
        return ["method"]

    def _can_fit(self, source: HawkesModel) -> bool:
        size = len(self.event_types)
        if isinstance(source, BidAskHawkes):
            return size in (2, 4)
        return len(source.event_types) == size

    def event_rates(self, params: Params) -> Floats:
        self.check(params)
        return self._rough_rates(self.point(params))

    def _branching_ratio(self, point: Floats) -> float:
        """The spectral radius of alpha / beta."""
        _, alpha, beta = self._split(point)
        return float(np.abs(np.linalg.eigvals(alpha)).max() / beta)

    def _rough_rates(self, point: Floats) -> Floats:
        mu, alpha, beta = self._split(point)
        return np.asarray(np.linalg.solve(np.eye(len(mu)) - alpha / beta, mu), float)

    def _branching_gradient(self, point: Floats) -> Floats:
        """An eigenvalue moves with the product of its left and right eigenvectors."""
        _, alpha, beta = self._split(point)
        values, right = np.linalg.eig(alpha)
        top = np.argmax(values.real)
        slopes = np.outer(np.linalg.pinv(right)[top], right[:, top]).real / beta
        gradient = np.zeros(len(point))
        np.add.at(gradient, self._places[:, 1:], slopes)
        gradient[-1] = -values[top].real / beta**2
        return gradient

    def _split(self, point: Floats) -> tuple[Floats, Floats, float]:
        beta = float(point[self._order[-1]])
        return point[self._places[:, 0]], point[self._places[:, 1:]], beta

    def _draw(self, point: Floats, size: int, end: float, rng: np.random.Generator) -> EventPath:
        times, types = np.empty(size), np.empty(size, np.uint8)
        mu, alpha, beta = self._split(point)
        model = (rng, tuple(mu.tolist()), alpha, beta)
        if self.method == "branching":
            events = kernels.classical.simulate_branching(*model, end, times, types)
        else:
            thinning = self.method == "thinning"
            events = kernels.classical.simulate_intensity(*model, thinning, end, times, types)
        return EventPath.unchecked(times[:events], types[:events], end)

    def _design(self, path: EventPath) -> kernels.design.Design:
        size, kinds = len(self.event_types), np.array(path.types)
        if isinstance(path, QuotePath) and size == 2:
            kinds %= 2  # the mid-price's moves up and down
        if kinds.max() >= size:
            i = int((kinds >= size).argmax())
            raise InputError(
                f"types[{i}] = {kinds[i]}, but this model has the types 0 to {size - 1}"
            )
        ones = np.ones(len(path))
        base_integral = np.full(len(self.blocks), path.duration * size / len(self.blocks))
        return design_of(path, self._rules, kinds, ones, ones, base_integral)

    def _bases(self, path: EventPath) -> Floats:
        return np.ones((len(path) + 1, len(self.event_types)))

    @cached_property
    def _rules(self) -> kernels.design.Rules:
        """There is one sum for each type."""
        size = len(self.event_types)
        base_rates = [self.parameters.index(block[0]) for block in self.blocks]
        block = [base_rates.index(place) for place in self._places[:, 0]]
        reads = self._places[:, 1:].argsort(axis=1)
        return rules_of(block, reads, np.ones((size, size)), np.eye(size), np.zeros((size, size)))


@dataclass(frozen=True, eq=False)
class ClassicalHawkes(LinearHawkes):
    """Parameters are `mu_i`, `alpha_i_j` (the effect of type j on type i) and `beta`.

    They may also be given as a vector `mu` and a matrix `alpha`.
    """

    dimension: int = 1
    method: str = "branching"

    def __post_init__(self) -> None:
        one_of("simulation method", self.method, METHODS)
        types = range(whole("dimension", self.dimension, high=MAX_TYPES))
        blocks = [(f"mu_{i}", *(f"alpha_{i}_{j}" for j in types)) for i in types]
        alphas = [name for block in blocks for name in block[1:]]
        vars(self).update(
            event_types=tuple(map(str, types)),
            blocks=blocks,
            parameters=(*(block[0] for block in blocks), *alphas, "beta"),
        )

    def _flattened(self, params: Params) -> dict[str, object]:
        flat, size = dict(params), len(self.event_types)
        for name, shape in [("mu", (size,)), ("alpha", (size, size))]:
            if name in flat:
                values = np.array(flat.pop(name), dtype=object)
                if values.shape not in ((), shape):
                    raise InputError(
                        f"{name} must be one number or have the shape {shape}, not {values.shape}"
                    )
                names = (
                    self.parameters[:size] if name == "mu" else self.parameters[size:][: size**2]
                )
                entries = values.ravel().tolist() if values.shape else [values.item()] * len(names)
                flat = dict(zip(names, entries, strict=True)) | flat
        return flat

    @cached_property
    def _places(self) -> Integers:
        return self._order[:-1].reshape(len(self.blocks), -1)


@dataclass(frozen=True, eq=False)
class SymmetricHawkes(LinearHawkes):
    """Up and down moves of the mid-price, with self-excitation `alpha_s` and cross `alpha_c`."""

    method: str = "branching"

    parameters = ("mu", "alpha_s", "alpha_c", "beta")
    blocks = (("mu", "alpha_s", "alpha_c"),)
    event_types = ("up", "down")

    def __post_init__(self) -> None:
        one_of("simulation method", self.method, METHODS)

    @cached_property
    def _places(self) -> Integers:
        return np.array([[0, 1, 2], [0, 2, 1]])
