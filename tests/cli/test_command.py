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
