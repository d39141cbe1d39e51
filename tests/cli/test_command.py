from importlib.metadata import version

import pytest
import yaml

import hawkes_study as hs
from hawkes_study.cli import main


def test_help_lists_the_studies(command):
    assert "figure4_eta0" in command("run", "--help").stdout


@pytest.mark.slow
def test_cfg_prints_the_resolved_config_and_runs_nothing(command, tmp_path):
    config = yaml.safe_load(command("run", "study=table1", "--cfg", "job", "seed=7").stdout)
    assert (config["seed"], config["output"]) == (7, "results/table1")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_bad_config_leaves_one_message_and_no_files(command, tmp_path):
    run = command("run", "--multirun", "seed=1,x")
    assert (run.returncode, run.stderr) == (2, "error: seed must be a whole number, not 'x'\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_multirun_jobs_have_folders_of_their_own(tmp_path, blank_figures):
    small = ["study=baselines", "model=poisson", "replications=2", "grid.sample_size=[50]"]
    small += ["cluster.workers=1", f"output={tmp_path / 'out'}"]
    assert main(["run", "-m", *small, "seed=1,2"]) == 0
    one, two = (hs.open_results(tmp_path / "out" / f"seed={seed}") for seed in (1, 2))
    assert (one["log_likelihood"].values != two["log_likelihood"].values).all()


def test_version(command):
    run = command("--version")
    assert (run.returncode, run.stdout) == (0, f"hawkes-study {version('hawkes-study')}\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.yml", "there is no file missing.yml"),
        ("cluster.jobs=2", "it needs cluster=lsf, cluster=pbs, cluster=sge or cluster=slurm"),
        ("cluster=slurm cluster.workers=2", "it needs cluster=local"),
        ("cluster.wrkers=2", "Did you mean 'cluster.workers'?"),
    ],
)
def test_a_slip_is_named(arguments, message, capsys):
    assert main(["run", "--dry-run", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_one_of_a_thing_is_singular(capsys):
    arguments = ["study=table1", "grid.parameter_set=set1", "replications=1"]
    assert main(["run", "--dry-run", *arguments]) == 0
    assert "table1: 1 cell x 1 replication, into" in capsys.readouterr().err
