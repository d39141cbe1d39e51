import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats
from support import chance
from support.cases import SMALL_STUDY

import hawkes_study as hs
from hawkes_study.cli import main

pytestmark = pytest.mark.usefixtures("blank_figures")


def by_cell(folder):
    """Everything but timings, in an order that does not depend on the grid's."""
    results = xr.open_zarr(folder / "estimates.zarr", chunks=None).load()
    order = np.argsort(results["cell_id"].values)
    return {name: results[name].values[order] for name in results.data_vars if name != "seconds"}


@pytest.mark.slow
def test_workers_task_size_and_grid_order_change_nothing(small_study, tmp_path):
    changes = ["cluster.workers=1", "paths_per_task=5", "grid.sample_size=[500,300]"]
    changes += ["grid.estimator=[profile,bfgs]", f"output={tmp_path}"]
    hs.run_study("figure4", [*SMALL_STUDY, *changes])
    np.testing.assert_equal(by_cell(tmp_path), by_cell(small_study))


def test_cells_that_differ_in_start_or_estimator_share_paths(small_study):
    results = hs.open_results(small_study)
    maxima = results["max_log_likelihood"].values[results["sample_size"].values == 300]
    assert len(maxima) == 4
    assert (maxima == maxima[0]).all()
    assert len(set(maxima[0])) == 12


def test_the_store_opens_with_plain_xarray(small_study):
    results = xr.open_zarr(small_study / "estimates.zarr")
    assert results["estimate"].dims == ("cell", "replication", "parameter")
    assert results["estimate"].shape == results["std_error"].shape == (8, 12, 9)
    assert {"beta", "sample_size", "start", "beta0", "estimator"} <= set(results.coords)
    assert results.attrs["format_version"] == 2
    (run,) = json.loads(results.attrs["provenance"])
    assert (run["config"]["replications"], run["versions"]["numpy"]) == (12, np.__version__)


def test_a_data_frame_has_the_axes(small_study):
    results = hs.open_results(small_study)
    chosen = results.sel(sample_size=500, estimator="bfgs")
    converged = chosen.where(chosen.status == 1)
    for data in (chosen, chosen.estimate, chosen.estimate.mean("replication"), converged.estimate):
        axes = data.to_dataframe()[["sample_size", "estimator", "beta0"]].drop_duplicates()
        assert axes.values.tolist() == [[500, "bfgs", 20], [500, "bfgs", 900]]
    assert converged.sel(beta0=20, beta=400).sizes["cell"] == 1


def test_the_tables_follow_from_the_store(small_study):
    cell = hs.open_results(small_study).isel(cell=5)
    estimates, true = cell["estimate"].values, cell["true"].values
    table = pd.read_csv(small_study / "table.csv").query("cell == 5").head(9)
    assert table["bias"].values == pytest.approx(estimates.mean(axis=0) - true)
    assert table["std"].values == pytest.approx(estimates.std(axis=0, ddof=1))
    successes = (np.sqrt((((estimates - true) / true) ** 2).mean(axis=1)) < 0.2).sum()
    interval = stats.binomtest(int(successes), 12).proportion_ci(method="wilson")
    row = pd.read_csv(small_study / "convergence.csv").iloc[5]
    assert 0 < successes < 12
    assert [row["success_rate"], row["success_low"], row["success_high"]] == pytest.approx(
        [successes / 12, *interval]
    )


@pytest.mark.slow
def test_the_saved_config_repeats_the_study(small_study, tmp_path):
    again = [f"output={tmp_path / 'again'}", "cluster.workers=1"]
    assert main(["run", str(small_study / "config.yaml"), *again]) == 0
    np.testing.assert_equal(by_cell(tmp_path / "again"), by_cell(small_study))


def test_another_seed_never_overwrites_a_finished_study(small_study, tmp_path, cluster):
    shutil.copytree(small_study, tmp_path, dirs_exist_ok=True)
    overrides = [*SMALL_STUDY, "seed=1", f"output={tmp_path}"]
    latest = hs.run_study("figure4", overrides, client=cluster.client)
    kept = hs.open_results(tmp_path, all_cells=True).isel(cell=slice(8))
    assert latest["cell"].values.tolist() == list(range(8, 16))
    xr.testing.assert_equal(kept, hs.open_results(small_study))


@pytest.mark.slow
def test_failed_replications_are_counted(tmp_path, capsys):
    low = ["model.bid=0.3", "model.ask=0.32", "model.level_scale=0.1", "grid.sample_size=[600]"]
    low += ["cluster.workers=1", f"output={tmp_path / 'out'}"]
    assert main(["run", "study=table1", "replications=20", *low]) == 0
    failed = (hs.open_results(tmp_path / "out")["status"] == 3).sum("replication").values
    convergence = pd.read_csv(tmp_path / "out" / "convergence.csv")
    assert 0 < failed.sum() < 40
    assert convergence["failed"].tolist() == failed.tolist()
    assert convergence["replications"].tolist() == [20, 20]
    assert f"{failed.sum()} of 40 replications failed" in capsys.readouterr().out
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert re.search(f"<li>{failed.sum()} failed like cell .*bid", page)


@pytest.mark.slow
def test_a_script_needs_no_main_guard(tmp_path):
    overrides = ["model=poisson", "replications=2", "grid.sample_size=[50]", "cluster.workers=1"]
    script = tmp_path / "script.py"
    script.write_text(
        f"import hawkes_study as hs\nhs.run_study('baselines', {overrides})\nprint('end')"
    )
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, timeout=200)
    assert (run.returncode, run.stdout.count(b"end")) == (0, 1)


@pytest.mark.slow
def test_table1_agrees_with_the_paper(tmp_path):
    hs.run_study("table1", [f"output={tmp_path}"])
    table = pd.read_csv(tmp_path / "table.csv").dropna(subset="published_std")
    early_stop = (table["parameter_set"] == "set2") & (table["parameter"] == "beta")
    assert len(table) == 18
    checks, paths = 3 * 18, 500
    reach = chance.reach(checks)
    assert (table["bias"].abs() < reach * table["bias_mcse"]).all()
    assert (table["std"] / table["published_std"])[~early_stop].between(0.7, 1.4).all()
    assert ((table["std"] / table["mean_std_error"] - 1).abs() < reach / (2 * paths) ** 0.5).all()
    covered = (paths * table["coverage"]).round()
    assert covered.between(*stats.binom(paths, 0.95).interval(1 - chance.level(checks))).all()


def test_a_store_with_a_missing_chunk_does_not_open(small_study, tmp_path):
    shutil.copytree(small_study, tmp_path, dirs_exist_ok=True)
    (tmp_path / "estimates.zarr" / "estimate" / "c" / "0" / "0" / "0").unlink()
    with pytest.raises(hs.InputError, match="is missing"):
        hs.open_results(tmp_path)


@pytest.mark.slow
def test_data_with_no_maximum_count_as_not_converged(tmp_path):
    tiny = ["model=ordered_probit", "grid.sample_size=[2]", "replications=3", "cluster.workers=1"]
    assert main(["run", "study=baselines", *tiny, f"output={tmp_path / 'out'}"]) == 0
    assert (hs.open_results(tmp_path / "out")["status"] == 2).all()
