"""The paper's start, from a beta0 that is drawn for each path."""

from dataclasses import dataclass

from hawkes_study.checks import number, positive
from hawkes_study.kernels.arrays import Floats
from hawkes_study.models.model import Model, Params
from hawkes_study.starts.paper import Paper
from hawkes_study.starts.uniforms import FromUniforms


@dataclass(frozen=True)
class Uniform(FromUniforms):
    """The start `uniform`: the paper's start, with a beta0 that is drawn uniformly for each path.

    Args:
        beta0_low: The lowest beta0.
        beta0_high: The highest beta0.
    """

    beta0_low: float = 1.0
    beta0_high: float = 100_000.0

    def __post_init__(self) -> None:
        number("beta0_high", self.beta0_high, low=positive("beta0_low", self.beta0_low))

    def check(self, model: Model) -> None:
        """Raise `InputError` unless the model is a Hawkes model."""
        Paper().check(model)

    def dimension(self, model: Model) -> int:
        return 1 + len(model.parameters)

    def at(self, uniforms: Floats, model: Model, path: object, truth: object) -> Params:
        return Paper(self.quantile(float(uniforms[0]))).at(uniforms[1:], model, path, truth)

    def quantile(self, share: float) -> float:
        """The beta0 below which this share of the draws falls."""
        return self.beta0_low + share * (self.beta0_high - self.beta0_low)


class LogUniform(Uniform):
    """The start `log_uniform`: like `Uniform`, but the log of beta0 is uniform."""

    def quantile(self, share: float) -> float:
        return float(self.beta0_low ** (1 - share) * self.beta0_high**share)
