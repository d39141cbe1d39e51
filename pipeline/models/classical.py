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
    """The classical Hawkes process with exponential decay, in which any type may excite any other.

    Types count from 0. With t_n the times of the past events of type j, type i has the intensity::

        lambda_i(t) = mu_i + sum over j and n of alpha_i_j * exp(-beta * (t - t_n))

    Parameters may also be given as arrays `mu`, `alpha` and `beta`, indexed as their names are.
    Its data are an `EventPath`. It also takes the options of `HawkesModel`, such as `scales`.

    Args:
        dimension: The number of event types, up to 32.
        decay: Which decay rates there are. "shared" has one, `beta`. "source" has a `beta_j` for
            each type that excites, "target" a `beta_i` for each type that is excited, and "pair"
            a `beta_i_j` for each pair.
        shared_mu: Whether all types have one base rate `mu`, as in the paper's basic model.
        method: How paths are drawn: "branching", "exact" or "thinning".

    Example:
        Two types that excite each other::

            model = hs.ClassicalHawkes(dimension=2)
            truth = {"mu": [0.5, 0.2], "alpha": [[3, 1], [2, 4]], "beta": 10}
            fit = model.fit(model.simulate(truth, 5000, seed=1))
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
    """A symmetric Hawkes model of the mid-price's moves up (type 0) and down (type 1).

    With `ups` and `downs` the sums of ``exp(-beta * age)`` over the past moves of each type::

        lambda_up   = mu + alpha_s * ups   + alpha_c * downs
        lambda_down = mu + alpha_s * downs + alpha_c * ups

    Its data are an `EventPath`, or a `QuotePath`, where a rise of either quote is a move up. It
    takes the options of `HawkesModel`, with "branching" as the default `method`.
    """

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
