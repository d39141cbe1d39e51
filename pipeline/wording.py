"""Numbers and lists as plain text, for messages and for the report."""

import math
from collections.abc import Iterable


def exact(value: str | float) -> str:
    """Text as it is, and a number such as 10,000 or 0.25 without rounding."""
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else f"{value:,.10g}"


def significant(value: float, digits: int = 3) -> str:
    """A number to this many significant digits, with no exponent unless it is extreme."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    return f"{value:.{max(0, digits - 1 - power)}f}" if -6 <= power < 7 else scientific


def percent(share: float) -> str:
    """A share in percent. Only 0 and 1 themselves show as 0.0% and 100.0%."""
    if math.isnan(share):
        return ""
    if 0 < abs(share) < 5e-4 or abs(share) > 1e3:
        return f"{significant(100 * share, 1 if abs(share) < 1 else 2)}%"
    return "99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def number_with_error(value: float, error: float) -> str:
    """Such as "18.72 ± 0.59": the value has as many decimals as two digits of its error need."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return significant(value, 4)
    shown = significant(error, 2)
    if "e" in shown or abs(value) >= 1e7:
        return f"{significant(value, 4)} ± {shown}"
    return f"{value:.{len(shown.partition('.')[2])}f} ± {shown}"


def percent_with_error(share: float, error: float) -> str:
    return percent(share) if math.isnan(share + error) else f"{percent(share)} ± {percent(error)}"


def percentage_points(gap: float, error: float) -> str:
    """A difference of two shares, such as "0.35 ± 0.08 percentage points"."""
    return f"{number_with_error(100 * gap, 100 * error)} percentage points"


def level(confidence: float) -> str:
    """A round share in percent, such as "95%"."""
    return f"{100 * confidence:g}%"


def counted(count: int, noun: str) -> str:
    """Such as "1 cell" or "3 cells"."""
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def span(low: str, high: str) -> str:
    """Such as "2 to 5", or one value if they are equal."""
    return low if low == high else f"{low} to {high}"


def listed(items: Iterable[str], limit: int = 4, conjunction: str = "and") -> str:
    """Such as "a, b and c", or past the limit "a, b and 5 others". Repeats are left out."""
    names = list(dict.fromkeys(items))
    if len(names) > limit:
        names[limit - 1 :] = [f"{len(names) - limit + 1:,} others"]
    *firsts, last = names or [""]
    comma = "; " if any(", " in name for name in names) else ", "
    return f"{comma.join(firsts)} {conjunction} {last}" if firsts else last


def verb(count: int, plural: str) -> str:
    """The form of a regular verb that agrees with so many."""
    return plural + "s" * (int(count) == 1)
