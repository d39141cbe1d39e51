"""The paper's random start."""

from dataclasses import dataclass

from hawkes_study.checks import InputError, positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.model import Model, Params
from hawkes_study.starts.uniforms import FromUniforms
from hawkes_study.structure.expanded import Structure

MAX_BASE_RATE = 10.0


@dataclass(frozen=True)
class Paper(FromUniforms):
    """The start `paper`: the random start of Lee and Seo's Figure 4, for a Hawkes model.

    The decay rate is beta0. Base rates are uniform on (0, 10), and the other parameters uniform on
    (0, beta0). Each further time scale takes a tenth of the last one's beta0.

    Args:
        beta0: The decay rate to start from.
    """

    beta0: float = 100.0

    def __post_init__(self) -> None:
        positive("beta0", self.beta0)

    def check(self, model: Model) -> None:
        """Raise `InputError` unless the model is a Hawkes model."""
        _structure_of(model)

    def at(self, uniforms: Floats, model: Model, path: object, truth: object) -> Params:
        structure, point = _structure_of(model), uniforms * self.beta0
        point[structure.base_rates] = uniforms[structure.base_rates] * MAX_BASE_RATE
        for term in structure.sum_terms:
            point[term.rate] = self.beta0 / 10**term.scale
            point[term.coefficient] = uniforms[term.coefficient] * point[term.rate]
        return model.named(point)


def _structure_of(model: Model) -> Structure:
    if not isinstance(model, HawkesModel):
        raise InputError(f"a start from beta0 needs a Hawkes model, not {type(model).__name__}")
    return model._structure
