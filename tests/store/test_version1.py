"""Result folders of format version 1, which release 0.1.0 wrote."""

import json
import shutil
from pathlib import Path

import numpy as np
import xarray as xr

import hawkes_study as hs
from hawkes_study.cli import main


def test_version_1_opens_reports_and_grows(toy, report):
    shutil.unpack_archive(Path(__file__).parent / "version1.zip", toy.out)
    plain = xr.open_zarr(toy.store).load()
    results = hs.open_results(toy.out).sel(mean=2, sample_size=20)
    np.testing.assert_allclose(
        results["estimate"].values.ravel(), [2.003749298, 1.699522266, 2.273606036]
    )
    assert main(["report", str(toy.out)]) == 0
    toy.run("replications=3", "seed=1")
    grown = hs.open_results(toy.out, all_cells=True)
    assert (grown.attrs["format_version"], grown.sizes["cell"]) == (2, 8)
    for name in plain.data_vars:
        np.testing.assert_array_equal(grown[name][:4], plain[name])


def test_a_shipped_study_of_version_1_resumes_where_it_lies(tmp_path, cluster, report, capsys):
    """The folder holds two of Table 1's cells, with 12 paths of 300 events, as 0.1.0 left it."""
    old, new = tmp_path / "renamed", tmp_path / "new"
    shutil.unpack_archive(Path(__file__).parent / "version1_table1.zip", old)
    before = hs.open_results(old).load()
    assert main(["replay", str(old), "1", "5"]) == 0
    grown = hs.run_study(old / "config.yaml", ["replications=20"], client=cluster.client)
    assert "16 to compute" in capsys.readouterr().err
    assert len(json.loads(grown.attrs["provenance"])) == 2
    np.testing.assert_array_equal(grown["seconds"][:, :12], before["seconds"])
    anew = hs.run_study(old / "config.yaml", {"output": new}, client=cluster.client)
    np.testing.assert_allclose(grown["estimate"], anew["estimate"], rtol=1e-7)
    assert not list(old.glob("*.new.*"))
