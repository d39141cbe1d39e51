"""Linear equalities among parameters: read from text, and solved for some of the parameters.

An equality is a row: a weight for each parameter, and then what their weighted sum equals.
"""

import ast
import re
import reprlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hawkes_study.checks import InputError, unknown
from hawkes_study.kernels.arrays import Flags, Floats

MAX_LENGTH = 2000  # characters in one side of an equality
ROUNDING = 1e-12  # relative to the terms of a sum
EXAMPLE = "such as 'beta = 50' or '2 * alpha_s1 = alpha_s2 + 1'"


def read_equalities(text: str, parameters: Sequence[str], truth: Floats | None) -> list[Floats]:
    """The rows of `a = b`, `a = b = c` or `a = b, c = d`. The text is never run as code."""
    rows = []
    for chain in text.split(","):
        first, *others = re.split("==?", chain)
        if not others:
            raise InputError(f"{reprlib.repr(text)} must consist of equalities, {EXAMPLE}")
        sides = [_Reader(parameters, chain, None).read(first)]
        true_value = None if truth is None else float(sides[0] @ np.append(truth, 1))
        sides += [_Reader(parameters, chain, true_value).read(side) for side in others]
        for left, right in pairwise(sides):
            row = difference(left, right)
            if not row[:-1].any():
                raise InputError(f"{chain.strip()!r} restricts no parameter")
            rows.append(np.append(row[:-1], -row[-1]))
    return rows


class _Reader:
    """Turns one side of an equality into a weight for each parameter, and then a constant."""

    def __init__(self, parameters: Sequence[str], equality: str, truth: float | None) -> None:
        self.parameters, self.truth = parameters, truth
        self.equality = repr(equality.strip()[:200])

    def read(self, side: str) -> Floats:
        if len(side) > MAX_LENGTH:
            raise InputError(f"each side of an equality may have up to {MAX_LENGTH:,} characters")
        # Names give way to placeholders, since one such as lambda or ar.L1 is no Python name.
        known = "|".join(map(re.escape, sorted(self.parameters, key=len, reverse=True)))
        source = re.sub(rf"(?<![\w.])(?:{known}|[^\W\d]\w*)(?!\w)", self._placeholder, side)
        try:
            with np.errstate(all="ignore"):
                terms = self._terms(ast.parse(" ".join(source.split()), mode="eval").body)
        except (SyntaxError, RecursionError, OverflowError):
            raise self._unreadable() from None
        if not np.isfinite(terms).all():
            raise InputError(f"{self.equality} has a number that is not finite")
        return terms

    def _placeholder(self, name: re.Match[str]) -> str:
        if name[0] in self.parameters:
            return f"_{self.parameters.index(name[0])}"
        if name[0] != "truth":
            raise unknown("parameter", name[0], self.parameters)
        if self.truth is None:
            raise InputError(
                f"truth has no value in {self.equality}: it belongs on the right, in a study "
                "that fits the model that it simulates"
            )
        return f"({self.truth!r})"

    def _terms(self, node: ast.expr) -> Floats:
        terms = np.zeros(len(self.parameters) + 1)
        match node:
            case ast.Name(placeholder) if re.fullmatch(r"_\d+", placeholder):
                terms[int(placeholder[1:])] = 1
            case ast.Constant(int() | float() as value):
                terms[-1] = value
            case ast.UnaryOp(ast.UAdd(), operand):
                terms = self._terms(operand)
            case ast.UnaryOp(ast.USub(), operand):
                terms = -self._terms(operand)
            case ast.BinOp(left, operator, right):
                terms = self._combined(self._terms(left), operator, self._terms(right))
            case _:
                raise self._unreadable()
        return terms

    def _combined(self, left: Floats, operator: ast.operator, right: Floats) -> Floats:
        match operator:
            case ast.Add():
                return left + right
            case ast.Sub():
                return left - right
            case ast.Mult() if not left[:-1].any():
                return float(left[-1]) * right
            case ast.Mult() if not right[:-1].any():
                return left * float(right[-1])
            case ast.Div() if not right[:-1].any():
                return left / float(right[-1])
        raise InputError(
            f"{self.equality} must be linear in the parameters: write a = 0.5 * b for a / b = 0.5"
        )

    def _unreadable(self) -> InputError:
        return InputError(f"cannot read {self.equality}: give an equality {EXAMPLE}")


def solve_equalities(rows: Sequence[Floats], limits: Floats) -> dict[int, Floats] | None:
    """Solve the equalities for some of the parameters, by Gauss-Jordan elimination.

    Returns independent rows by the position of the parameter that each determines, which has the
    weight 1 in its own row and 0 in the others. Returns None if the equalities contradict.
    """
    solved: dict[int, Floats] = {}
    for row in rows:
        for j, known in solved.items():
            row = difference(row, row[j] * known)
        if row[:-1].any():
            pivot = _pivot(row.tolist(), limits)
            row = row / row[pivot]
            solved = {j: difference(known, known[pivot] * row) for j, known in solved.items()}
            solved[pivot] = row
        elif row[-1]:
            return None
    return solved


def _pivot(row: list[float], limits: Floats) -> int:
    """The parameter to solve for: if possible, one that the others keep within its bounds.

    In a + b = c and in c - a = 5 that is c, because it alone has its sign.
    Otherwise it is the last.
    """
    signs = {j: weight > 0 for j, weight in enumerate(row[:-1]) if weight}
    every = [*signs.values(), *[row[-1] < 0] * (row[-1] != 0)]

    def preference(j: int) -> tuple[bool, bool, int]:
        return bool(np.isinf(limits[:, j]).all()), every.count(signs[j]) == 1, j

    return max(signs, key=preference)


def difference(left: Floats, right: Floats) -> Floats:
    """left - right, which is exactly 0 where they agree to rounding."""
    result = left - right
    result[abs(result) <= ROUNDING * abs(left)] = 0
    return result


def involves(weights: Floats | Flags) -> Flags:
    """Whether each row has any weight that is not 0."""
    return np.asarray(weights.any(axis=1))
