"""How a Hawkes model is declared. docs/own-model.md has an example."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import NamedTuple

from hawkes_study.checks import InputError, one_of, whole

MAX_TYPES = 32
CONSTANT, LEVEL = "1", "level"  # the regressors that are no sums


@dataclass(frozen=True)
class Sum:
    """A decaying sum over past events, for a `Table`.

    It jumps at events, and decays as ``exp(-rate * t)`` between them. An event first resets the
    sum, if it does, and then adds to it.

    Args:
        rate: The name of the parameter that is its decay rate. Sums may share one.
        counts: The event types that add 1.
        adds_level: The event types that add the spread's level after the event.
        reset_by: The event types that set it to 0.
        reset_at_minimum_spread: Whether an event that leaves the spread at one tick sets it to 0.
    """

    rate: str
    _: KW_ONLY
    counts: Sequence[str] = ()
    adds_level: Sequence[str] = ()
    reset_by: Sequence[str] = ()
    reset_at_minimum_spread: bool = False

    def __str__(self) -> str:
        resets = [*self.reset_by, *["the minimum spread"] * self.reset_at_minimum_spread]
        effects = {"counts": self.counts, "adds the level at": self.adds_level, "reset by": resets}
        parts = [f"{words} {', '.join(names)}" for words, names in effects.items() if names]
        return "; ".join([f"decays at rate {self.rate}", *parts])


class Product(NamedTuple):
    """A term of an event type's intensity."""

    event_type: str
    coefficient: str
    regressor: str  # a sum's name, CONSTANT or LEVEL


@dataclass(frozen=True, eq=False)
class Table:
    """The definition of a Hawkes model: its decaying sums, and each event type's intensity.

    The intensities are linear in all parameters but the decay rates. Make it the `table` of a
    subclass of `HawkesModel`, or of `BidAskHawkes` if it uses the spread.

    Args:
        sums: Each `Sum`, by name.
        intensities: For each event type, a text such as ``"mu + alpha * recent"``. A term is a
            parameter, or a parameter times a sum or, in a model of quotes, times `level`.
        order: The order of the parameters. By default the base rates come first, and the decay
            rates last.

    Example:
        Buys and sells that excite each other::

            hs.Table(
                sums={
                    "buys": hs.Sum("beta", counts=["buy"]),
                    "sells": hs.Sum("beta", counts=["sell"]),
                },
                intensities={"buy": "mu + alpha * sells", "sell": "mu + alpha * buys"},
            )
    """

    sums: Mapping[str, Sum]
    intensities: Mapping[str, str]
    order: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, given, kind in [("sums", self.sums, Sum), ("intensities", self.intensities, str)]:
            if not isinstance(given, Mapping) or not all(
                isinstance(key, str) and isinstance(value, kind) for key, value in given.items()
            ):
                raise InputError(f"{name} must map names to {kind.__name__}, not {given!r}")
        whole("the number of event types", len(self.intensities), high=MAX_TYPES)
        whole("the number of sums", len(self.sums))
        read = {product.regressor for product in self.products}
        for name, one in self.sums.items():
            if name not in read or name == LEVEL:
                raise InputError(f"no intensity reads the sum {name!r}: remove or rename it")
            self._check_sum(name, one)
        names = [*self.base_rates, *self.coefficients, *self.rates, *self.sums, LEVEL]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(
                f"{twice[0]} can be only one of: a base rate, a coefficient of sums, a decay rate, "
                "a sum and the level"
            )
        if self.order and sorted(self.order) != sorted(self._in_default_order):
            raise InputError(f"order must list {', '.join(self._in_default_order)}, each once")

    def __str__(self) -> str:
        return "\n".join(
            [
                "Intensities:",
                *(f"  {event_type} = {text}" for event_type, text in self.intensities.items()),
                "Sums:",
                *(f"  {name}: {one}" for name, one in self.sums.items()),
                f"Parameters: {', '.join(self.parameters)}",
            ]
        )

    @cached_property
    def products(self) -> list[Product]:
        return [term for name in self.intensities for term in self._read_intensity(name)]

    @cached_property
    def base_rates(self) -> list[str]:
        """The names of the parameters that multiply no sum."""
        return [*{p.coefficient: 0 for p in self.products if p.regressor not in self.sums}]

    @cached_property
    def coefficients(self) -> list[str]:
        """The names of the parameters that multiply sums."""
        return [*{p.coefficient: 0 for p in self.products if p.regressor in self.sums}]

    @cached_property
    def rates(self) -> list[str]:
        """The names of the decay rates."""
        return [*{one.rate: 0 for one in self.sums.values()}]

    @property
    def parameters(self) -> Sequence[str]:
        """The names of all the parameters, in order."""
        return self.order or self._in_default_order

    @property
    def uses_quotes(self) -> bool:
        """Whether it needs the spread, and so a subclass of `BidAskHawkes`."""
        return any(product.regressor == LEVEL for product in self.products) or any(
            one.adds_level or one.reset_at_minimum_spread for one in self.sums.values()
        )

    @property
    def _in_default_order(self) -> list[str]:
        return [*self.base_rates, *self.coefficients, *self.rates]

    def _read_intensity(self, event_type: str) -> Iterator[Product]:
        for text in self.intensities[event_type].split("+"):
            factors = [factor.strip() for factor in text.split("*")]
            is_bare = set(factors) <= {*self.sums, LEVEL}
            if is_bare or len(factors) > 2 or not all(map(str.isidentifier, factors)):
                raise InputError(
                    f"cannot read {text.strip()!r} in the intensity of {event_type}: a term is "
                    "'parameter' or 'parameter * sum'"
                )
            coefficient, *regressors = sorted(factors, key=lambda name: name in (*self.sums, LEVEL))
            for regressor in regressors:
                one_of(f"sum in the intensity of {event_type}", regressor, [*self.sums, LEVEL])
            yield Product(event_type, coefficient, regressors[0] if regressors else CONSTANT)

    def _check_sum(self, name: str, one: Sum) -> None:
        if not (isinstance(one.rate, str) and one.rate.isidentifier()):
            raise InputError(f"the rate of the sum {name} must be a name, not {one.rate!r}")
        for event_types in (one.counts, one.adds_level, one.reset_by):
            if not isinstance(event_types, list | tuple):
                raise InputError(f"the sum {name} needs a list of event types, not {event_types!r}")
            for event_type in event_types:
                one_of(f"event type in the sum {name}", event_type, self.intensities)
        if not (one.counts or one.adds_level):
            raise InputError(f"no event adds to the sum {name}: give it `counts`")
