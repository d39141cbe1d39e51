"""Finished work survives whatever leaves its numbers alone, and nothing else."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.runs import WITHOUT_REPORT, contents

import hawkes_study as hs


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_comments_layout_names_and_unused_code_keep_every_cell(toy, undisturbed):
    shutil.copytree(undisturbed, toy.out)
    module = (toy.folder / "conf/toy.py").rename(toy.folder / "conf/renamed.py")
    edit(toy.folder / "conf/toy.yaml", "toy.Mean", "renamed.Mean")
    edit(module, 'parameters = ("mean",)', '"""New."""\n\n    parameters = (\n"mean",  # why\n)')
    edit(module, "import os\n", "import os\nimport json\n\nLAGS = 3\ndef other(): json, LAGS\n")
    toy.run()
    assert not toy.fits()
    assert contents(toy.out) == contents(undisturbed)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("data.mean()", "np.median(data)"),
        ("from toy_shift import SHIFT", "SHIFT = 1"),
        ("def obey(control, data):", "time.sleep(0)\ndef obey(control, data):"),
    ],
)
def test_an_edit_to_code_in_use_makes_new_cells_on_the_same_paths(toy, undisturbed, old, new):
    shutil.copytree(undisturbed, toy.out)
    edit(toy.folder / "conf/toy.py", old, new)
    results = toy.run("replications=50")
    assert results["cell"].values.tolist() == [4, 5, 6, 7]
    first = hs.open_results(undisturbed)["estimate"].values[:, :50]
    assert np.corrcoef(results["estimate"].values[0, :, 0], first[0, :, 0])[0, 1] > 0.6


def test_changed_data_makes_new_cells(toy, capsys):
    (toy.folder / "conf/toy_shift.py").write_text(
        "from pathlib import Path\nSHIFT = int(Path(__file__).with_name('shift.txt').read_text())"
    )
    for shift in (0, 5, 0):
        (toy.folder / "conf/shift.txt").write_text(str(shift))
        results = toy.run("replications=30")
        assert abs((results["estimate"] - results["true"]).mean() - shift) < 0.2
    assert "4 cells of the last run, made with other code or data" in capsys.readouterr().err
    assert results["cell"].values.tolist() == [0, 1, 2, 3]


@pytest.fixture
def shifts(toy):
    """The file from which the toy's fit reads its shift, each time."""
    module = toy.folder / "conf/toy.py"
    edit(module, "class Mean", "SHIFTS = Path(__file__).with_name('shift.txt')\nclass Mean")
    edit(module, "+ SHIFT", "+ np.loadtxt(SHIFTS)[0]")
    (file := toy.folder / "conf/shift.txt").write_text("0 0")
    return file


def test_a_file_that_a_fit_reads_is_never_mixed_with_its_new_version(toy, shifts):
    toy.run("replications=20")
    shifts.write_text("0 0")
    assert toy.run("replications=30")["cell"].values.tolist() == [0, 1, 2, 3]
    assert len(toy.fits()) == 4 * 30

    copy = shutil.copytree(toy.folder, toy.folder.with_name(f"{toy.folder.name} copy"))
    (copy / "conf/shift.txt").write_text("0 9")  # which ten replications would not show
    results = hs.run_study(
        copy / "conf/toy.yaml", {"output": copy / "out", "replications": 40}, client=toy.client
    )
    assert results["cell"].values.tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize(("text", "first_cell"), [("0 0", 0), ("5 0", 4)])
def test_cells_whose_file_is_gone_are_judged_by_their_numbers(toy, shifts, text, first_cell):
    toy.run("replications=20")
    moved = shifts.parent.rename(toy.folder / "moved")
    (moved / shifts.name).write_text(text)
    results = hs.run_study(
        moved / "toy.yaml", {"output": toy.out, "replications": 30}, client=toy.client
    )
    assert results["cell"][0] == first_cell


def test_a_file_that_changes_during_a_run_is_an_error(toy, shifts):
    driver = toy.start_held(*toy.on_cluster)
    shifts.write_text("5 0")
    toy.release()
    assert "shift.txt changed while the study was reading it" in driver.stderr.read()
    assert driver.wait() == 2
    shifts.write_text("0 0")
    results = toy.run()
    assert (results["estimate"] - results["true"] < 2).all()


@pytest.mark.parametrize(
    ("change", "fits"), [("", 40), ("numpy.random.SFC64 = numpy.random.PCG64", 1000)]
)
def test_an_upgraded_library_is_judged_by_its_numbers(toy, undisturbed, change, fits):
    shutil.copytree(undisturbed, toy.out)
    (metadata := toy.folder / "site/scipy-9.9.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: scipy\nVersion: 9.9\n")
    (metadata.parent / "sitecustomize.py").write_text(f"import numpy.random\n{change}")
    environment = os.environ | {"PYTHONPATH": str(metadata.parent)}
    line = [sys.executable, "-P", WITHOUT_REPORT, "run", "conf/toy.yaml", "replications=260"]
    line.append("cluster.workers=1")
    for expected in [f"{fits + 40 * bool(change):,} to compute", " 0 to compute"]:
        run = subprocess.run(line, cwd=toy.folder, env=environment, capture_output=True, text=True)
        assert expected in run.stderr
    assert "checking" not in run.stderr
    stored = hs.open_results(toy.out, all_cells=True)["estimate"][:4, :250]
    np.testing.assert_array_equal(stored, hs.open_results(undisturbed)["estimate"])
