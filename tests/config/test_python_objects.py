"""Faults in how objects given in Python, and mistyped names, reach a plan."""

import functools
from dataclasses import dataclass

import pytest

import hawkes_study as hs
from hawkes_study.components import build
from hawkes_study.config.plan import load_plan
from hawkes_study.study.targets import build_cached


@dataclass
class Shifted:
    """A start with a tuple among its options."""

    factors: tuple = (1, 2)
    shift: float = 0.0

    def __call__(self, model, path, truth, rng, shift=None):
        return dict.fromkeys(model.parameters, self.shift if shift is None else shift)


def starts_in(**grid):
    grid |= {"parameter_set": "set1", "estimator": "bfgs"}
    cells = load_plan("table1", {"grid": grid}).study.cells
    return [build_cached("start", cell.method.start) for cell in cells]


@pytest.mark.parametrize("factors", [(1, 2), (), (3, (4, 5))])
def test_an_object_with_a_tuple_keeps_the_tuple_and_its_axes(factors):
    starts = starts_in(start=[Shifted(factors)], shift=[1, 2])
    assert starts == [Shifted(factors, 1), Shifted(factors, 2)]


def test_a_shipped_object_with_a_tuple_gives_the_cells_of_its_config():
    as_object = load_plan("table1", {"model": hs.BidAskHawkes(jumps=(7, 2, 1))})
    as_text = load_plan("table1", ["model.jumps=[7,2,1]"])
    assert [c.key for c in as_object.study.cells] == [c.key for c in as_text.study.cells]


def test_a_partial_of_a_callable_object_keeps_its_keywords():
    (start,) = starts_in(start=[functools.partial(Shifted(), shift=9)])
    assert start(hs.BidAskHawkes(), None, None, None)["mu"] == 9


def test_a_target_that_is_an_object_refuses_options():
    with pytest.raises(hs.InputError, match="takes no options, such as window"):
        build({"_target_": "hawkes_study.baselines.compound_cox.COUNT_MODEL", "window": 2})


def test_a_parameter_that_has_scales_is_pointed_to_its_copies():
    with pytest.raises(hs.InputError, match=r"Did you mean 'beta_1' or 'beta_2'\?"):
        load_plan("two_scales", ["grid.beta=[50]"])
