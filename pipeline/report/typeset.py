"""Plain words in each format: names such as alpha_s1 become symbols, and the rest stays text."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from markupsafe import Markup, escape

DAGGER = "†"
GREEK = "alpha|beta|gamma|delta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|omega"
# Unicode spells one of them lamda.
LETTERS = {
    name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}")
    for name in GREEK.split("|")
}
SYMBOL = re.compile(rf"(?<![\w\\])({GREEK}|n(?= = |$))(\d+|(?:_[a-z0-9]{{1,2}})+)?(?!\w)")
NUMBER = re.compile(r"-?\d[\d.]*(?:e[-+]\d+)?")
LATEX_ESCAPES = {c: rf"\{c}" for c in "&%$#_{}"} | {
    **{c: f"{{{c}}}" for c in "[]*"},  # after \\, these would be read as its arguments
    **{letter: f"$\\{name}$" for name, letter in LETTERS.items()},
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    DAGGER: r"\dag{}",
    "±": r"$\pm$",
}
LATEX_PRINTS = re.compile("[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")  # with no extra package or font


def _typeset(text: str, plain: Callable[[str], str], symbol: Callable[[str, str], str]) -> str:
    first, *rest = SYMBOL.split(" ".join(text.split()))
    pieces = [plain(first)]
    for name, index, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [symbol(name, (index or "").strip("_").replace("_", ",")), plain(after)]
    return "".join(pieces)


def _math(name: str, index: str) -> str:
    letter = name if name == "n" else f"\\{name}"
    return f"${letter}_{{{index}}}$" if index else f"${letter}$"


def mathtext(text: str) -> str:
    """The text typeset for matplotlib, and cut to a length that a figure can hold."""
    short = text if len(text) <= 90 else f"{text[:60]} ... {text[-25:]}"
    return _typeset(short, lambda plain: plain.replace("\\", "∖").replace("$", r"\$"), _math)


@lru_cache(maxsize=1024)
def latex(text: str) -> str:
    def character(c: str) -> str:
        return LATEX_ESCAPES.get(c) or (c if LATEX_PRINTS.match(c) else f"(U+{ord(c):04X})")

    return _typeset(text, lambda plain: "".join(map(character, plain)), _math)


def latex_numbers(text: str) -> str:
    """A table entry in LaTeX. It must hold only our own numbers, since nothing is escaped."""

    def number(match: re.Match[str]) -> str:
        digits, _, power = match[0].partition("e")
        return rf"${digits}\cdot10^{{{int(power)}}}$" if power else f"${digits}$"

    typeset = NUMBER.sub(number, text) if "-" in text or "e" in text else text
    return typeset.replace("%", r"\%").replace("±", LATEX_ESCAPES["±"])


@lru_cache(maxsize=4096)
def html(text: str) -> Markup:
    def symbol(name: str, index: str) -> str:
        lowered = f"<sub>{index}</sub>" if index else ""
        return f'<span title="{name} {index}"><i>{LETTERS.get(name, name)}</i>{lowered}</span>'

    return Markup(_typeset(text, escape, symbol))


@lru_cache(maxsize=1024)
def markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def spaced(name: str) -> str:
    """A parameter's name in words, unless it is a symbol."""
    return name if SYMBOL.fullmatch(name) else name.replace("_", " ")
