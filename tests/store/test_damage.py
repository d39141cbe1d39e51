"""A store that was damaged, or mixed with another."""

import pickle
import shutil

import pytest
import xarray as xr
import zarr
from support.runs import contents

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.store import snapshot


@pytest.mark.parametrize(
    ("name", "damage", "fits"),
    [
        ("estimate/c/0/0/0", lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], 1000),
        ("std_error/c/0/0/0", None, 1000),
        ("seconds/c/0/0", None, 1000),
        ("checksum/c/0/0", None, 1000),
        ("status/c/0/0", None, 1000),
        ("status/c/0/0", lambda data: b"", 1000),
        ("cell_id/c.0", lambda data: b"", 0),
        ("zarr.json", lambda data: b"", 0),
    ],
)
def test_damage_is_found_and_mended(toy, undisturbed, capsys, name, damage, fits):
    shutil.copytree(undisturbed, toy.out)
    file = toy.store / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert main(["status", str(toy.out)]) == 2
    assert "run the study again" in capsys.readouterr().err
    toy.run()
    assert len(toy.fits()) == fits
    assert contents(toy.out) == contents(undisturbed)


def test_a_store_without_its_run_records_resumes(toy, undisturbed):
    toy.run("replications=100")
    shutil.rmtree(toy.store / "run-records")
    toy.run()
    assert len(toy.fits()) == 1000
    assert contents(toy.out) == contents(undisturbed)


def test_mending_names_the_cells_that_it_cannot_restore(toy, undisturbed, capsys):
    shutil.copytree(undisturbed, toy.out)
    toy.run("seed=1")
    intact = (toy.store / "estimate/c/0/0/0").read_bytes()
    (toy.store / "std_error/c/0/0/0").write_bytes(b"")
    toy.run("seed=1")
    assert "lost 1,000 replications of earlier runs, in cells 0-3" in capsys.readouterr().err
    assert (toy.store / "run-records/damaged/1/estimate/c/0/0/0").read_bytes() == intact


def test_another_study_under_a_copied_folder_never_passes_as_this_one(toy, undisturbed):
    larger = ["replications=600", "grid.mean=[1,2,3,4,5]"]
    toy.run("replications=600", "grid.mean=[11,12,13,14,15]")
    shutil.copytree(undisturbed, toy.out, dirs_exist_ok=True)
    toy.run(*larger)
    toy.run(*larger, f"output={toy.folder / 'at_once'}")
    assert contents(toy.out) == contents(toy.folder / "at_once")


def test_one_chunk_of_another_study_is_refused(toy, undisturbed):
    toy.run("seed=1")
    shutil.copy(undisturbed / "estimates.zarr/estimate/c/0/0/0", toy.store / "estimate/c/0/0/0")
    with pytest.raises(hs.InputError, match="not those computed for their cells"):
        hs.open_results(toy.out)


@pytest.fixture
def large(monkeypatch):
    """Every store counts as too large to be verified on opening."""
    monkeypatch.setattr(snapshot, "VERIFIED_AT_ONCE", 0)


@pytest.mark.parametrize("damage", ["missing", "empty", "foreign"])
def test_a_large_store_refuses_damaged_values_as_they_are_read(toy, undisturbed, large, damage):
    toy.run("seed=1") if damage == "foreign" else shutil.copytree(undisturbed, toy.out)
    shutil.copy(
        undisturbed / "estimates.zarr/estimate/c/0/0/0", file := toy.store / "estimate/c/0/0/0"
    )
    if damage != "foreign":
        file.write_bytes(b"") if damage == "empty" else file.unlink()
    results = hs.open_results(toy.out)
    for lazy in (results, results.chunk(), pickle.loads(pickle.dumps(results))):
        with pytest.raises(hs.InputError, match="run the study again"):
            lazy["estimate"][1, 2].load()


@pytest.mark.parametrize("status", [None, 2])
def test_a_large_store_refuses_damaged_statuses_at_once(undisturbed, tmp_path, large, status):
    store = shutil.copytree(undisturbed / "estimates.zarr", tmp_path / "estimates.zarr")
    if status:
        zarr.open_array(store / "status", mode="r+")[3, 249] = status
    else:
        (store / "status/c/0/0").unlink()
    with pytest.raises(hs.InputError, match="run the study again"):
        hs.open_results(tmp_path)


def test_results_stay_readable_while_their_store_grows(toy, undisturbed, large):
    shutil.copytree(undisturbed, toy.out)
    results, early = hs.open_results(toy.out), snapshot.Snapshot(toy.store)
    toy.run("replications=260", "grid.mean=[1,2,3]")
    assert xr.open_zarr(early)["estimate"].values.shape == (4, 250, 1)
    xr.testing.assert_equal(results, hs.open_results(undisturbed))
