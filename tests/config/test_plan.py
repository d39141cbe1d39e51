from pathlib import Path

import numpy as np
import pytest

import hawkes_study as hs
from hawkes_study.config.overrides import jobs
from hawkes_study.config.plan import load_plan
from hawkes_study.store.variables import RESERVED


def plan(*overrides, config_dir=None):
    return load_plan("laptop", overrides, config_dir).study


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "cells"),
    {
        "laptop": 66,
        "table1": 2,
        "figure4": 176,
        "figure4_eta0": 176,
        "initial_values": 144,
        "sample_size": 16,
    }.items(),
)
def test_shipped_studies(study, cells):
    assert len(plan(f"study={study}").cells) == cells


def test_the_docs_list_every_shipped_study():
    root = Path(__file__).parents[2]
    page = (root / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [f.stem for f in root.glob("conf/study/*.yaml") if f"| `{f.stem}`" not in page] == []


def test_multiples_follow_the_cells_beta():
    cells = plan("study=figure4_eta0", "grid.alpha_m=['0.1 * beta']").cells
    found = {
        tuple(c.scenario.truth[name] for name in ("beta", "xi", "alpha_m", "eta")) for c in cells
    }
    assert found == {(400, 40, 40, 0), (1600, 160, 160, 0)}


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("{from:1,to:1e3,count:4,scale:log}", [1, 10, 100, 1000]),
        ("{from:10,to:30,count:3}", [10, 20, 30]),
        ("7", [7]),
    ],
)
def test_beta0_ranges(given, values):
    cells = plan("study=figure4", f"grid.beta0={given}").cells
    assert sorted({cell.method.start["beta0"] for cell in cells}) == values


def test_an_option_is_an_axis_only_where_it_applies():
    cells = plan("study=table1", "grid.start=[paper,truth]", "grid.beta0=[1,2,3]").cells
    assert len(cells) == 2 * (3 + 1)


def test_the_options_of_the_start_inside_a_multistart_are_axes():
    axes = ["start=multistart", "around=[paper,perturbed]", "beta0=[1,2]", "factor=[3,4,5]"]
    cells = plan("study=table1", "grid.parameter_set=set1", *(f"grid.{a}" for a in axes)).cells
    inside = [cell.method.start["around"] for cell in cells]
    assert [start.get("beta0") or start["factor"] for start in inside] == [1, 2, 3, 4, 5]
    assert [cell.axes["uses_truth"] for cell in cells] == ["no"] * 2 + ["yes"] * 3


def test_a_multistart_by_name_shows_its_beta0():
    given = ["starts.multistart.around=paper", "starts.paper.beta0=7", "grid.start=multistart"]
    axes = plan("study=table1", *given).cells[0].axes
    assert axes["beta0"] == 7
    assert "uses_truth" not in axes


def test_options_of_a_fitted_model():
    named = plan("study=table1", "grid.fit_model=classical", "models.classical.dimension=2")
    swept = plan("study=table1", "grid.fit_model=[classical,bid_ask]", "grid.dimension=[2,4]")
    assert [(cell.method.fit_model or {}).get("dimension") for cell in swept.cells] == [
        2,
        4,
        2,
        4,
        None,
        None,
    ]
    assert named.cells[0].key == swept.cells[0].key


class Awkward(hs.Model):
    """Its parameters are named like a store's arrays, an estimator's option and a grid's axis."""

    parameters = ("status", "true", "a/b c", "tolerance", "duration")

    def simulate(self, params, size, seed=None):
        return np.random.default_rng(seed).normal(list(params.values()), 1e-3)

    def log_likelihood(self, params, data):
        return -((data - list(params.values())) ** 2).sum()


def test_a_parameter_may_have_any_name(tmp_path):
    (tmp_path / "awkward.yaml").write_text(
        f"model: {{_target_: {__name__}.Awkward}}\nparameter_sets: {{one: {{duration: 9}}}}\n"
        "grid: {status: 1, 'true': 2, a/b c: 3, tolerance: -4, sample_size: 1}"
    )
    (cell,) = load_plan(tmp_path / "awkward.yaml").study.cells
    assert list(cell.scenario.truth.values()) == [1, 2, 3, -4, 9]
    assert {"grid.status", "grid.true", "grid.a%2Fb%20c", "tolerance"} < set(cell.axes)
    assert cell.method.estimator["tolerance"] > 0


def test_every_name_in_a_store_is_kept_from_axes(small_study):
    axes = plan("study=figure4").cells[0].axes
    assert set(hs.open_results(small_study).variables) - set(axes) <= RESERVED


def test_how_a_number_is_written_does_not_matter():
    one = plan("study=table1", "grid.beta=[2000]", "grid.sample_size=[1000]")
    other = plan("study=table1", "grid.beta=[2e3]", "grid.sample_size=[1e3]", "model.bid=160")
    assert [cell.key for cell in one.cells] == [cell.key for cell in other.cells]


@pytest.mark.slow
@pytest.mark.parametrize("header", ["# @package _global_\n", "", "\ufeff# @package _global_\r\n"])
def test_a_users_own_study(tmp_path, header):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "mine.yaml").write_text(
        header + "replications: 7\nmodel: {jumps: unit}\n"
        "grid: {mu: 1, eta: 1, alpha_s1: 1, alpha_s2: 1, alpha_m: 1, alpha_w1: 1, alpha_w2: 1,"
        " beta: [5, 6], xi: 1, sample_size: 1e2}"
    )
    mine = plan("study=mine", "seed=3", config_dir=tmp_path)
    assert (mine.name, mine.replications, len(mine.cells)) == ("mine", 7, 2)
    assert (mine.cells[0].scenario.model["jumps"], mine.cells[0].scenario.seed) == ("unit", 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["replicatons=5"], "unknown key 'replicatons'. Did you mean 'replications'"),
        (["+replicatons=5"], "Did you mean 'replications'"),
        (["cluster.worker=5"], "Did you mean 'cluster.workers'"),
        (["study=tabel1"], "Did you mean 'table1'"),
        (["grid.estimator=[bgfs]"], "Did you mean 'bfgs'"),
        (["estimators.bfsg.max_iterations=5"], "Did you mean 'bfgs'"),
        (["parts.table1.beta0=[20]"], "unknown grid axis 'beta0'"),
        (["study=classical", "grid.fit_model=[classical]"], "under models.classical"),
        (["grid.betta=[3]"], "Did you mean 'beta'"),
        (["model.method=ogata"], "exact, thinning"),
        (["grid.beta=[10]"], "35 must be below beta = 10 .in parameter_set = set1"),
        (["grid.eta=[-1]"], "eta must be at least 0, not -1"),
        (["grid.xi=[gamma/2]"], "xi = 'gamma/2' must be a number"),
        (["grid.beta0=[]"], "the grid is empty"),
        (["grid.beta0=[0]"], "beta0 must be positive"),
        (["grid.start=multistart", "grid.around=papre"], "Did you mean 'paper'"),
        (["grid.start=[paper,multistart]", "grid.around=multistart"], "not another multistart"),
        (["grid.start=multistart", "grid.around=paper", "grid.best_of=0"], "at least 1"),
        (["grid.start=[paper,perturbed]", "grid.factor=0.5"], "factor must be at least 1"),
        (["grid.start=[paper,uniform]", "grid.beta0_low=1e9"], "beta0_high must be at least"),
        (["grid.start=[paper,fixed]", "grid.point={mu:1}"], "no value for eta.*fixed start"),
        (["grid.estimator=lbfgsb", "grid.coordinates=ln"], "Valid: raw, log"),
        (["study=table1", "grid.tolerance=1"], "unknown grid axis 'tolerance'"),
        (["study=misspecified", "grid.start=truth", "grid.estimator=bfgs"], "needs true values"),
        (["seed=1.5"], "seed must be a whole number, not 1.5"),
        (["seed=abc"], "seed must be a whole number"),
        (["seed=1,2"], "--multirun"),
        (["paths_per_task=0"], "paths_per_task must be at least 1"),
        (["cluster.workers=0"], "cluster.workers must be at least 1"),
        (["replications=1e9"], "too large to store"),
        (["grid.beta0={from:1,to:2,count:99999}"], "a study can store 100,000"),
        (["grid.beta=[1"], "cannot read the config"),
    ],
)
def test_bad_configs(overrides, message):
    with pytest.raises(hs.InputError, match=message):
        plan(*overrides)


def test_sweep_folders_are_distinct_and_safe():
    folders = list(jobs(["name=../a,../A,.._a", "seed=range(2)", "replications=3"]))
    assert len({folder.lower() for folder in folders}) == 6
    assert not any("/" in folder for folder in folders)


def test_grid_may_replace_the_start_of_a_part_that_sweeps_beta0():
    assert len(plan("grid.start=truth").cells) == 2 + 8
