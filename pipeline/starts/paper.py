"""The paper's random start."""

from dataclasses import dataclass

from hawkes_study.checks import InputError, positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.hawkes import HawkesModel
from hawkes_study.models.model import Model, Params
from hawkes_study.starts.uniforms import FromUniforms

MAX_BASE_RATE = 10.0


@dataclass(frozen=True)
class Paper(FromUniforms):
    """beta = beta0, base rates uniform on (0, 10), and the rest uniform on (0, beta0)."""

    beta0: float = 100.0

    def __post_init__(self) -> None:
        positive("beta0", self.beta0)

    def check(self, model: Model) -> None:
        base_rates_of(model)

    def at(self, uniforms: Floats, model: Model, path: object, truth: object) -> Params:
        base_rates, beta0 = base_rates_of(model), float(self.beta0)
        start = {
            name: uniform * (MAX_BASE_RATE if name in base_rates else beta0)
            for name, uniform in zip(model.parameters, uniforms.tolist(), strict=True)
        }
        start["beta"] = beta0
        return start


def base_rates_of(model: Model) -> list[str]:
    if not isinstance(model, HawkesModel):
        raise InputError(f"a start from beta0 needs a Hawkes model, not {type(model).__name__}")
    return [block[0] for block in model.blocks]
