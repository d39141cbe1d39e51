"""No command harms a user's file, or runs the code in a stranger's folder unasked."""

import os
import shutil
import subprocess
import sys

import pytest
from support.runs import contents

import hawkes_study as hs
from hawkes_study import terminal
from hawkes_study.cli import main

MINE = ["table.tex", "rmse.png", "paired.csv", "report.html", "replays/cell0_replication1.csv"]


def test_files_that_we_did_not_write_stay_as_they_are(toy, report, monkeypatch, capsys):
    monkeypatch.chdir(home := toy.folder / "conf")
    (home / "replays").mkdir()
    (home / "toy.yaml").rename("config.yaml")
    for name in MINE:
        (home / name).write_text("mine")
    before = {name: (home / name).read_bytes() for name in [*MINE, "config.yaml"]}
    for seed in (0, 0, 1):
        assert main(["run", "config.yaml", "output=.", f"seed={seed}", *toy.on_cluster]) == 0
    assert main(["report", "."]) == main(["replay", ".", "0", "1"]) == 0
    assert {name: (home / name).read_bytes() for name in before} == before
    assert "start with report.new.html" in capsys.readouterr().out
    assert "\\toprule" in (home / "table.new.tex").read_text()
    assert not list(home.glob("*.new2.*"))


def test_an_edited_output_stays_and_an_unedited_one_is_replaced(undisturbed, report, tmp_path):
    assert main(["report", str(undisturbed), "--output", str(tmp_path)]) == 0
    first = (tmp_path / "table.csv").read_text()
    (tmp_path / "table.tex").write_text(edited := (tmp_path / "table.tex").read_text() + "%")
    assert main(["report", str(undisturbed), "--output", str(tmp_path), "--confidence", "0.5"]) == 0
    assert (tmp_path / "table.tex").read_text() == edited
    assert "50\\%" in (tmp_path / "table.new.tex").read_text()
    assert (tmp_path / "table.csv").read_text() != first


def test_a_renamed_folder_resumes_where_it_lies(toy, undisturbed):
    toy.run("replications=100")
    moved = toy.out.rename(toy.folder / "résultats ${1}")
    hs.run_study(moved / "config.yaml", ["replications=200"], client=toy.client)
    hs.run_study(moved / "config.yaml", ["replications=250"], client=toy.client)
    assert len(toy.fits()) == 1000
    assert not toy.out.exists()
    assert contents(moved) == contents(undisturbed)


@pytest.fixture
def received(toy, monkeypatch):
    """A result folder from another account, whose module leaves a mark when it is imported."""
    mark = toy.folder / "mark"
    (toy.folder / "conf/toy_shift.py").write_text(f"SHIFT = 0\nopen({str(mark)!r}, 'w').close()")
    toy.run("replications=2")
    mark.unlink()
    monkeypatch.setenv("XDG_STATE_HOME", str(toy.folder / "another account"))
    return toy.out, mark


@pytest.mark.parametrize("line", ["replay {} 0 0", "run {}/config.yaml --dry-run"])
def test_a_strangers_modules_need_trust(report, received, capsys, line):
    folder, mark = received
    arguments = line.format(folder).split()
    assert main(arguments) == 2
    said = capsys.readouterr().err
    assert all(word in said for word in ("toy.py", "toy_shift.py", "--trust"))
    assert main(["report", str(folder)]) == main(["status", str(folder)]) == 0
    assert not mark.exists()
    assert main([*arguments, "--trust"]) == 0
    assert mark.exists()


def test_an_earlier_config_belongs_to_its_result_folder(toy, capsys, monkeypatch):
    toy.run("replications=2"), toy.run("replications=3")
    moved = toy.out.rename(toy.folder / "moved")
    assert main(line := ["run", str(moved / "earlier/1/config.yaml"), "--dry-run"]) == 0
    assert f"into {moved}" in capsys.readouterr().err
    monkeypatch.setenv("XDG_STATE_HOME", str(toy.folder / "another account"))
    shutil.copy(moved / "user_modules/toy.py", moved / "earlier/1")
    assert main(line) == 2
    assert "earlier/1/toy.py" in capsys.readouterr().err


def test_a_module_that_came_back_changed_needs_trust(toy, undisturbed):
    shutil.copytree(undisturbed, toy.out)
    assert main(["run", str(toy.out / "config.yaml"), "--dry-run"]) == 0
    (toy.out / "user_modules/toy_shift.py").write_text("raise SystemExit")
    with pytest.raises(hs.InputError, match=r"toy_shift\.py\nIf you trust it"):
        hs.run_study(toy.out / "config.yaml")


def test_a_strangers_job_script_needs_trust(small_study, tmp_path, capsys, monkeypatch):
    shutil.copytree(small_study, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another account"))
    line = ["run", str(config := tmp_path / "config.yaml"), "--dry-run"]
    assert main(line) == 0
    config.write_text(config.read_text().replace("local.Local", "batch.Batch"))
    assert main(line) == 2
    assert "the cluster in its config" in capsys.readouterr().err
    assert main([*line, "cluster=local"]) == 0


def test_output_that_cannot_hold_a_character_is_no_error(toy):
    toy.run("replications=2", "name=†é")
    line = [sys.executable, "-m", "hawkes_study", "status", toy.out]
    run = subprocess.run(line, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_what_windows_does_otherwise(toy, report, monkeypatch):
    def other_drive(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", other_drive)
        assert (toy.run("replications=2")["status"] == 1).all()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = terminal.command_line("replay", r"C:\my res", 1)
    assert line == r'hawkes-study replay "C:\my res" 1'
