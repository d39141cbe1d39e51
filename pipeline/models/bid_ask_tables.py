"""The tables of Lee and Seo's (2023) model, its variants, and its extended models I to V."""

from functools import cache

from hawkes_study.checks import InputError
from hawkes_study.models.quotes import EVENT_TYPES
from hawkes_study.structure.table import CONSTANT, LEVEL, Sum, Table

ASK_UP, ASK_DOWN, BID_UP, BID_DOWN = EVENT_TYPES
NARROWING = (ASK_DOWN, BID_UP)
EXTENSIONS = ("I", "II", "III", "IV", "V")

# Definition 1: [excited type][the type that excites it]. xi multiplies the level after the event.
COEFFICIENTS = {
    ASK_UP: {ASK_UP: "alpha_s1", BID_UP: "alpha_s2", ASK_DOWN: "alpha_m"},
    ASK_DOWN: {ASK_UP: "alpha_w1", BID_DOWN: "alpha_w2", ASK_DOWN: "xi", BID_UP: "xi"},
    BID_UP: {BID_DOWN: "alpha_w1", ASK_UP: "alpha_w2", ASK_DOWN: "xi", BID_UP: "xi"},
    BID_DOWN: {BID_DOWN: "alpha_s1", ASK_DOWN: "alpha_s2", BID_UP: "alpha_m"},
}
BASE_RATES = ("mu", "eta * level", "eta * level", "mu")
ORDER = (
    "mu",
    "eta",
    "alpha_s1",
    "alpha_s2",
    "alpha_m",
    "alpha_w1",
    "alpha_w2",
    "alpha",
    "beta",
    "xi",
)

# How the extended models differ. The paper numbers the types from 1.
COEFFICIENTS_OF = {
    "I": {ASK_UP: {BID_DOWN: "alpha_14"}, BID_DOWN: {ASK_UP: "alpha_41"}},
    "III": {
        ASK_DOWN: {ASK_DOWN: "xi_1", BID_UP: "xi_2"},
        BID_UP: {ASK_DOWN: "xi_3", BID_UP: "xi_4"},
    },
}
BASE_RATES_OF = {
    "II": ("mu_1 + eta_1 * level", "eta_2 * level", "eta_3 * level", "mu_4 + eta_4 * level"),
}


@cache
def bid_ask_table(extension: str | None, resets_always: bool) -> Table:
    """The table of Definition 1, or of one of the extended models.

    With `resets_always`, every narrowing event resets the narrowing excitations. Without it, as in
    the constant variant, only an event that leaves the minimum spread does.
    """
    sums: dict[str, Sum] = {}
    intensities = {}
    for excited, base in zip(
        EVENT_TYPES, BASE_RATES_OF.get(extension or "", BASE_RATES), strict=True
    ):
        terms: dict[tuple[str, str], list[str]] = {}  # the causes, by coefficient and rate
        changes = COEFFICIENTS_OF.get(extension or "", {}).get(excited, {})
        for cause, coefficient in (COEFFICIENTS[excited] | changes).items():
            owner = {"IV": cause, "V": excited}.get(extension or "")
            rate = f"beta_{EVENT_TYPES.index(owner) + 1}" if owner else "beta"
            terms.setdefault((coefficient, rate), []).append(cause)
        texts = [base]
        for (coefficient, rate), causes in terms.items():
            name, one = _sum(rate, tuple(causes), excited in NARROWING, resets_always)
            sums[name] = one
            texts.append(f"{coefficient} * {name}")
        intensities[excited] = " + ".join(texts)
    return Table(sums, intensities, sorted(Table(sums, intensities).parameters, key=_rank))


def check_quote_table(table: Table) -> None:
    """Raise `InputError` unless nothing narrows the minimum spread, and stability is known."""
    if tuple(table.intensities) != EVENT_TYPES:
        raise InputError(
            f"a model of quotes needs the intensities {', '.join(EVENT_TYPES)}, in order"
        )
    for event_type, coefficient, regressor in table.products:
        if (
            event_type not in NARROWING
            and regressor in table.sums
            and table.sums[regressor].adds_level
        ):
            raise InputError(
                f"{event_type} may not read {regressor}, which adds the level: no branching ratio "
                "would show whether the spread then explodes"
            )
        if event_type not in NARROWING or regressor == LEVEL:
            continue
        one = None if regressor == CONSTANT else table.sums[regressor]
        is_reset = one and (one.reset_at_minimum_spread or set(NARROWING) <= set(one.reset_by))
        if not (one and is_reset and set(NARROWING).isdisjoint(one.counts)):
            raise InputError(
                f"{event_type} must have the intensity 0 at the minimum spread, so {coefficient} "
                "must multiply the level, or a sum that narrowing events reset and do not count"
            )


def _sum(
    rate: str, causes: tuple[str, ...], is_reset: bool, resets_always: bool
) -> tuple[str, Sum]:
    """The named sum of the excitation from these causes. Narrowing types read reset sums."""
    name = "_or_".join(causes) + rate.removeprefix("beta")
    if not is_reset:
        return name, Sum(rate, counts=causes)
    is_level = causes[0] in NARROWING
    return f"{'level_after' if is_level else 'recent'}_{name}", Sum(
        rate,
        counts=() if is_level else causes,
        adds_level=causes if is_level else (),
        reset_by=NARROWING if resets_always else (),
        reset_at_minimum_spread=True,
    )


def _rank(name: str) -> tuple[int, str]:
    """A sort key that puts parameters in the paper's order."""
    return ORDER.index(name if name in ORDER else name.rpartition("_")[0]), name
