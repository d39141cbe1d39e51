"""A shipped component's results may change only with its revision, and its paths never."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import COMPONENTS, FILE, sample, scenario_of

from hawkes_study.runner.streams import PATH, Streams
from hawkes_study.study.targets import build_cached

PATHS = json.loads(Path(__file__).with_name("paths.json").read_text())
# These stop within a tolerance of the maximum, at a point that depends on the CPU.
BY_SCIPY = {"lbfgsb", "nelder_mead", "trust_region", "u_shaped_poisson", "ordered_probit"}


@pytest.mark.parametrize(("group", "name"), COMPONENTS)
def test_results_are_those_of_the_marked_revision(group, name):
    key, numbers = sample(group, name)
    known = json.loads(FILE.read_text())
    assert key in known, "this revision is new: run tests/study/samples.py"
    np.testing.assert_allclose(
        numbers,
        known[key],
        rtol=2e-3 if name in BY_SCIPY else 1e-5,
        err_msg="the results have changed: raise the number in hawkes_study.study.revisions",
    )


@pytest.mark.parametrize("name", PATHS)
def test_a_seed_gives_the_paths_of_release_0_1_0(name):
    """paths.json has the sum of each array of replication 7, as that release simulated it."""
    scenario = scenario_of(name)
    rng = Streams(scenario.stream).generator(PATH, 7)
    data = build_cached("model", scenario.model).simulate(scenario.truth, 500, rng)
    parts = (data.times, data.types) if hasattr(data, "times") else data
    sums = [np.sum(part) for part in (parts if isinstance(parts, tuple) else [parts])]
    assert sums == pytest.approx(PATHS[name], rel=1e-10)
