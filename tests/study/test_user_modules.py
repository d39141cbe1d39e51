"""A module beside the config, on workers that have never seen its folder."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import zarr
from support.runs import contents

import hawkes_study as hs
from hawkes_study.cli import main


def test_editing_an_imported_module_makes_new_cells(toy, undisturbed, capsys):
    shutil.copytree(undisturbed, toy.out)
    (toy.folder / "conf/toy_shift.py").write_text("SHIFT = 7\n")
    edited = toy.run()
    assert "made with other code" in capsys.readouterr().err
    assert edited["cell"].values.tolist() == [4, 5, 6, 7]
    first = hs.open_results(undisturbed)["estimate"].values
    np.testing.assert_array_equal(edited["estimate"].values, first + 7)

    for cell in ("0", "4"):  # each with the code that made it
        assert main(["replay", str(toy.out), cell, "5"]) == 0
        assert "confirmed exactly: every stored value is identical" in capsys.readouterr().out
    path = pd.read_csv(toy.out / "replays/cell0_replication5.csv")
    assert path.values.mean() == pytest.approx(first[0, 5, 0])


def test_an_edit_during_a_run_changes_nothing_in_it(toy, undisturbed):
    driver = toy.start_held(*toy.on_cluster, "paths_per_task=10")
    shutil.rmtree(toy.folder / "conf")
    toy.release()
    assert driver.wait(timeout=120) == 0
    assert contents(toy.out) == contents(undisturbed)


def test_the_saved_config_brings_its_modules(toy, undisturbed):
    hs.run_study(undisturbed / "config.yaml", [f"output={toy.out}"], client=toy.client)
    assert contents(toy.out) == contents(undisturbed)


def test_a_package_in_a_config_folder(toy):
    conf, package = toy.folder / "conf", toy.folder / "conf/model/lab"
    package.mkdir(parents=True)
    (conf / "study").mkdir()
    study = (conf / "toy.yaml").read_text().replace("toy.Mean", "lab.toy.Mean")
    (conf / "study/mine.yaml").write_text(study)
    (package / "toy.py").write_text((conf / "toy.py").read_text().replace("toy_shift", ".shift"))
    (package / "shift.py").write_bytes("\ufeffSHIFT = 100\r\n".encode())
    results = hs.run_study("mine", [f"output={toy.out}"], conf, client=toy.client)
    assert (results["estimate"] > 90).all()


def test_an_exception_is_recorded_replayed_and_retried(toy, undisturbed, capsys, monkeypatch):
    (toy.control / "raise").touch()
    with pytest.warns(RuntimeWarning, match="500 replications ended in an error"):
        toy.run()
    monkeypatch.setenv("TOY_CONTROL", str(toy.control))
    capsys.readouterr()
    assert main(["replay", str(toy.out), "0", "3"]) == 1
    shown = capsys.readouterr()
    assert "stored cause: ZeroDivisionError: as asked" in shown.out
    assert 'in obey\n    raise ZeroDivisionError("as asked")' in shown.err
    toy.clear()
    toy.run()
    assert len(toy.fits()) == 500
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.parametrize(
    ("factor", "status", "verdict"),
    [(1 + 1e-14, 0, "confirmed within rounding, but not exactly"), (1.0001, 1, "NOT confirmed")],
)
def test_replay_tells_rounding_from_a_change(toy, undisturbed, capsys, factor, status, verdict):
    shutil.copytree(undisturbed, toy.out)
    zarr.open_array(toy.store / "estimate", mode="r+")[1, 2, 0] *= factor
    assert main(["replay", str(toy.out), "1", "2"]) == status
    assert verdict in capsys.readouterr().out
    assert main(["replay", str(toy.out), "4", "2"]) == 2


def test_a_result_folder_does_not_say_where_the_modules_were(toy):
    (run,) = json.loads(toy.run("replications=2").attrs["provenance"])
    assert {module["file"] for module in run["modules"].values()} == {"toy.py", "toy_shift.py"}
    secret = str(toy.folder / "conf").encode()
    assert not [f for f in toy.out.rglob("*") if f.is_file() and secret in f.read_bytes()]


def test_replay_finds_the_data_beside_a_module(toy):
    (toy.folder / "conf/shift.txt").write_text("7")
    (toy.folder / "conf/toy_shift.py").write_text(
        "from pathlib import Path\nSHIFT = int(Path(__file__).with_name('shift.txt').read_text())"
    )
    toy.run("replications=2")
    assert main(["replay", str(toy.out), "0", "1"]) == 0
