"""The classical Hawkes process, in which every type may excite every other."""

from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from hawkes_study.checks import InputError, one_of, whole
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.process import TableParameters
from hawkes_study.structure.table import MAX_TYPES, Sum, Table

# The name of the rate at which type j's effect on type i decays.
RATES = {"shared": "beta", "source": "beta_{j}", "target": "beta_{i}", "pair": "beta_{i}_{j}"}


@dataclass(frozen=True, eq=False)
class ClassicalHawkes(HawkesModel):
    """Type i has the intensity mu_i + the sum of alpha_i_j exp(-beta age) over past events j.

    Parameters may also be given as arrays `mu`, `alpha` and `beta`, indexed as their names are.
    It also takes the options of `HawkesModel`, such as `scales`.

    Args:
        dimension: The number of event types.
        decay: One rate `beta` is shared by all, or there is a `beta_j` for each source, a `beta_i`
            for each target, or a `beta_i_j` for each pair.
        shared_mu: Whether all types have one base rate `mu`, as in the paper's basic model.
    """

    dimension: int = 1
    _: KW_ONLY
    decay: str = "shared"
    shared_mu: bool = False
    method: str = "branching"

    @property
    def table(self) -> Table:
        if not isinstance(self.shared_mu, bool):
            raise InputError(f"shared_mu must be true or false, not {self.shared_mu!r}")
        dimension = whole("dimension", self.dimension, high=MAX_TYPES)
        return _classical_table(dimension, one_of("decay", self.decay, RATES), self.shared_mu)

    @cached_property
    def _arrays(self) -> dict[str, NDArray[np.str_]]:
        arrays, size = {}, len(self.event_types)
        for stem in ("mu", "alpha", "beta"):
            names = [name for name in self.table.parameters if name.startswith(f"{stem}_")]
            if names:
                copies = np.array([self._structure.copies[name] for name in names])
                shape = (size,) * names[0].count("_") + copies.shape[1:] * (copies.shape[1] > 1)
                arrays[stem] = copies.reshape(shape)
        return arrays | super()._arrays


@dataclass(frozen=True, eq=False, kw_only=True)
class SymmetricHawkes(HawkesModel):
    """Up and down moves of the mid-price, with self-excitation `alpha_s` and cross `alpha_c`."""

    method: str = "branching"

    table = Table(
        sums={"ups": Sum("beta", counts=["up"]), "downs": Sum("beta", counts=["down"])},
        intensities={
            "up": "mu + alpha_s * ups + alpha_c * downs",
            "down": "mu + alpha_s * downs + alpha_c * ups",
        },
    )
    parameters = TableParameters(table.parameters)


@cache
def _classical_table(dimension: int, decay: str, shared_mu: bool) -> Table:
    sums, intensities = {}, {}
    for i in range(dimension):
        terms = ["mu" if shared_mu else f"mu_{i}"]
        for j in range(dimension):
            rate = RATES[decay].format(i=i, j=j)
            sums[f"type_{j}_at_{rate}"] = Sum(rate, counts=[str(j)])
            terms.append(f"alpha_{i}_{j} * type_{j}_at_{rate}")
        intensities[str(i)] = " + ".join(terms)
    return Table(sums, intensities)
