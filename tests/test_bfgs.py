import numpy as np
import pytest
from cases import SET1, SET2, reference_path

import hawkes_study as hs
from hawkes_study.estimators.bfgs import Bfgs

MODEL = hs.BidAskHawkes()


@pytest.mark.parametrize("start", [SET1, None])
def test_reaches_the_maximum_from_a_good_start(start):
    path = reference_path("slow.csv")
    fit, exact = MODEL.fit(path, start, "bfgs"), MODEL.fit(path)
    assert fit.converged
    assert fit.params == pytest.approx(exact.params, rel=1e-3)
    assert fit.std_errors == pytest.approx(exact.std_errors, rel=1e-3)


def test_the_first_step_is_steepest_ascent_shrunk_by_fifths():
    path, start = reference_path("fast.csv"), SET2 | {"mu": 1.0}
    fit = MODEL.fit(path, start, Bfgs(max_iterations=2))
    step = MODEL.gradient(start, path) * 0.2 ** (fit.evaluations - 2)
    assert not fit.converged
    assert MODEL.point(fit.params) == pytest.approx(MODEL.point(start) + step, rel=1e-12)


def test_a_start_with_no_likelihood_is_a_failure():
    fit = MODEL.fit(reference_path("slow.csv"), SET1 | {"mu": -1}, "bfgs")
    assert not fit.converged
    assert fit.log_likelihood == -np.inf
