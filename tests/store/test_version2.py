"""A result folder of format version 2, which every later release must open, report and extend.

version2.zip is what release 0.2.0 left in its output folder, without the tables, figures and
page. The config.yaml in it is the whole study: four cells of eight replications, with a test, two
kinds of interval, a user's statistic, and a bid so low that ten simulations fail.

version2.csv has some of the stored values, as `zarr.open_group` read them. Those that go by
parameter are of mu. Never make the two files anew: a new format gets files of its own.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import hawkes_study as hs
from hawkes_study.cli import main

HERE = Path(__file__).parent
RECORDED = pd.read_csv(HERE / "version2.csv", engine="pyarrow")  # which reads floats exactly


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(HERE / "version2.zip", tmp_path / "received")
    return tmp_path / "received"


def by_plain_xarray(folder):
    return xr.open_zarr(folder / "estimates.zarr", chunks=None).load()


def test_it_opens_whole(folder):
    results, plain = hs.open_results(folder), by_plain_xarray(folder)
    assert results.attrs["format_version"] == 2
    for name in plain.variables:
        if not name.startswith("checksum"):
            np.testing.assert_array_equal(results[name], plain[name], err_msg=name)
    rows = results.sel(parameter="mu", quantity="branching_ratio").to_dataframe().reset_index()
    pd.testing.assert_frame_equal(
        rows[list(RECORDED)], RECORDED, check_dtype=False, check_exact=True
    )


def test_its_failures_keep_their_cause(folder, capsys):
    assert main(["status", str(folder)]) == 0
    cause = "10 failed like cell 0, replication 0: SimulationError: the bid reached zero"
    assert cause in capsys.readouterr().out


@pytest.mark.slow
def test_its_report_follows_from_the_recorded_values(folder, blank_figures):
    def assert_cell_means(table, rows, column, values):
        found = pd.read_csv(folder / f"{table}.csv").query(rows)[column]
        assert found.tolist() == pytest.approx(values.groupby(fits["cell"]).mean().tolist())

    assert main(["report", str(folder)]) == 0
    fits = RECORDED.query("status == 1")
    lengths = fits["interval_profile.upper"] - fits["interval_profile.lower"]
    assert_cell_means("table", "parameter == 'mu'", "mean", fits["estimate"])
    assert_cell_means("tests", "method == 'lr'", "rejection_rate", fits["test_symmetric_lr"] < 0.05)
    assert_cell_means(
        "intervals", "parameter == 'mu' & method == 'profile'", "mean_length", lengths
    )
    assert_cell_means("statistics", "statistic == 'last.bid'", "mean", fits["last.bid"])
    assert pd.read_csv(folder / "convergence.csv")["failed"].tolist() == [1, 1, 4, 4]


def test_a_new_run_adds_to_it_and_keeps_what_is_finished(folder, cluster, capsys):
    """If the code has changed since, the run first checks that the stored fits still agree."""
    before = by_plain_xarray(folder)
    more = ["replications=10", "grid.sample_size=[300,600,100]"]
    grown = hs.run_study(folder / "config.yaml", more, client=cluster.client, trust=True)
    assert f", {6 * 10 - 4 * 8} to compute" in capsys.readouterr().err
    assert grown["cell"].values.tolist() == [0, 1, 2, 3, 4, 5]
    assert grown["status"].isin([1, 3]).all()
    assert len(json.loads(grown.attrs["provenance"])) == 2
    after = by_plain_xarray(folder).isel(cell=slice(4), replication=slice(8))
    # No second computation would repeat the timings. Only `spec` changes, to note the check.
    for name in before.variables.keys() - {"spec"}:
        np.testing.assert_array_equal(after[name], before[name], err_msg=name)
