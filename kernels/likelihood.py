"""The log-likelihood with its gradient and information, in one pass that stores nothing.

The information is minus the Hessian.
"""

import numpy as np

from hawkes_study.kernels.arrays import Floats
from hawkes_study.kernels.blocks import add_score_products, sum_log_intensities
from hawkes_study.kernels.design import BASES, Design, Rules
from hawkes_study.kernels.jit import inlined, kernel, subroutine
from hawkes_study.kernels.lanes import WIDTH, fma, load, repeat, store, total
from hawkes_study.kernels.references import keep_alive, refer_to
from hawkes_study.kernels.regressors import has_base_rates, sweep
from hawkes_study.kernels.workspace import Workspace, workspace_for


@kernel
def log_likelihood(
    rules: Rules,
    design: Design,
    point: Floats,
    order: int,
    gradients: Floats,
    information: Floats,
) -> float:
    """The value, which is -inf unless every scored event's intensity is positive.

    `gradients` has one row, or one for each chunk. Its last column receives the value, and from
    order 1 the others receive the gradient.
    At order 2 it adds to `information`.
    """
    rules, design = refer_to(rules), refer_to(design)
    work = workspace_for(rules, design, len(point), None)
    value = evaluate(rules, design, refer_to(work), point, order, gradients, information)
    keep_alive(work)
    return value


@subroutine
def evaluate(
    rules: Rules,
    design: Design,
    work: Workspace,
    point: Floats,
    order: int,
    gradients: Floats,
    information: Floats,
) -> float:
    """As `log_likelihood`, for other kernels."""
    value, floored = 0.0, has_base_rates(rules, point)
    for chunk in range(len(design.cuts)):
        gradient, first_term, before = gradients[min(chunk, len(gradients) - 1)], 0, value
        for bundle in range(BASES, len(rules.rates)):
            rate = 0.0 if bundle == BASES else point[rules.rates[bundle]]
            sweep(rules, design, work, chunk, bundle, rate, order, floored, work.rows)
            while (
                first_term < len(rules.integrated) and rules.integrated[first_term].bundle == bundle
            ):
                term = rules.integrated[first_term]
                value -= point[term.coefficient] * work.integrals[0, term.lane]
                if order >= 1:
                    sums = work.integrals[:, term.lane]
                    _add_term(rules, term, point, order, -1.0, sums, gradient, information)
                first_term += 1
        for block in range(len(rules.terms)):
            begin = design.cuts[chunk, 0, block] - design.shifts[chunk, block]
            count = design.cuts[chunk, -1, block] - design.cuts[chunk, 0, block]
            if count and rules.widths[block]:
                value += sum_log_intensities(rules, work, block, point, work.rows[0], begin, count)
                if order >= 1:
                    _add_block(
                        rules, work, block, point, order, begin, count, gradient, information
                    )
        gradient[-1] += value - before
    return value


@inlined
def _add_block(
    rules: Rules,
    work: Workspace,
    block: int,
    point: Floats,
    order: int,
    begin: int,
    count: int,
    gradient: Floats,
    information: Floats,
) -> None:
    """Add the derivatives of a block's log-intensities. Its rates get rows after its terms'."""
    rows, weights, size, sums = work.rows, work.weights, rules.widths[block], work.history
    for j in range(rules.widths[block]):
        term = rules.terms[block, j]
        work.indices[j] = term.coefficient
        highest = 0 if term.bundle == BASES else order
        plain = aged = aged_twice = repeat(0.0)  # side by side, three sums take the time of one
        for column in range(0, count, WIDTH):
            weight, at = load(weights, column), begin + column
            plain = fma(load(rows, (0, j, at)), weight, plain)
            aged = fma(load(rows, (min(highest, 1), j, at)), weight, aged)
            aged_twice = fma(load(rows, (highest, j, at)), weight, aged_twice)
        sums[0], sums[1], sums[2] = total(plain), total(aged), total(aged_twice)
        _add_term(rules, term, point, order, 1.0, sums, gradient, information)
        if highest == 2:
            rate = rules.rates[term.bundle]
            is_new = size == rules.widths[block] or work.indices[size - 1] != rate
            size += is_new
            work.indices[size - 1], factor = rate, -point[term.coefficient]
            for at in range(begin, begin + count, WIDTH):
                so_far = repeat(0.0) if is_new else load(rows, (0, size - 1, at))
                store(rows, (0, size - 1, at), fma(load(rows, (1, j, at)), factor, so_far))
    if order == 2:
        add_score_products(work, rows[0], size, begin, count, information)


@inlined
def _add_term(
    rules: Rules,
    term: np.record,
    point: Floats,
    order: int,
    sign: float,
    sums: Floats,
    gradient: Floats,
    information: Floats,
) -> None:
    """Add the derivatives of sign * coefficient * s, given s and its derivatives in -rate."""
    coefficient = term.coefficient
    gradient[coefficient] += sign * sums[0]
    if term.bundle != BASES:
        rate = rules.rates[term.bundle]
        gradient[rate] -= sign * point[coefficient] * sums[1]
        if order == 2:
            information[coefficient, rate] += sign * sums[1]
            information[rate, coefficient] += sign * sums[1]
            information[rate, rate] -= sign * point[coefficient] * sums[2]


@inlined
def rounding(design: Design) -> float:
    """Log-likelihoods of this path that differ by less than this may differ by rounding alone."""
    return 1e-9 + 1e-11 * len(design.intervals.gaps)
