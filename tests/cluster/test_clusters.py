"""Existing and batch clusters, with real schedulers on loopback."""

import subprocess
import time

import psutil
import pytest
from distributed import Client, Security
from support.runs import Cluster, contents, have_ended, listening, needs_slurm, on_slurm, until

import hawkes_study as hs
from hawkes_study.cli import main
from hawkes_study.cluster.jobs import Jobs


def test_one_block_uses_every_worker(toy, tmp_path):
    cluster = Cluster(tmp_path / "elsewhere", toy.stack)
    for _ in range(2):
        cluster.worker(TOY_CONTROL=str(toy.control))
    with Client(scheduler_file=cluster.file, set_as_default=False) as toy.client:
        toy.client.wait_for_workers(2, timeout=120)
        toy.run("grid.mean=[1]", "grid.sample_size=[20]", "replications=500", "paths_per_task=500")
    assert len(set(toy.fits())) == 2


def test_tls_a_late_worker_and_workers_that_are_unfit(toy, undisturbed, tmp_path):
    keys = Security.temporary()
    (cert := tmp_path / "cert.pem").write_text(keys.tls_ca_file)
    (key := tmp_path / "key.pem").write_text(keys.tls_client_key)
    tls = ["--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key, "--protocol", "tls"]
    cluster = Cluster(tmp_path / "elsewhere", toy.stack, *tls)
    there = ["cluster=existing", f"cluster.scheduler_file={cluster.file}", f"output={toy.out}"]
    there += [f"cluster.tls_ca_file={cert}", f"cluster.tls_cert={cert}", f"cluster.tls_key={key}"]
    for fault, message in [
        ("import sys\nsys.modules['hawkes_study'] = None", "cannot import hawkes-study"),
        (
            "from hawkes_study.study import identity\nidentity.NUMERICAL_PACKAGES = ()",
            "it has hawkes-study source .* and the driver has",
        ),
    ]:
        (tmp_path / "fault.py").write_text(fault)
        worker = cluster.worker("--preload", tmp_path / "fault.py")
        with pytest.raises(hs.InputError, match=message):
            hs.run_study(toy.folder / "conf/toy.yaml", there)
        assert toy.finished() == 0
        worker.kill()
    cluster.worker()
    hs.run_study(toy.folder / "conf/toy.yaml", there)
    assert contents(toy.out) == contents(undisturbed)


def test_a_lost_scheduler_is_a_clear_error_and_fails_no_replication(toy, tmp_path):
    cluster = Cluster(tmp_path / "elsewhere", toy.stack)
    cluster.worker(TOY_CONTROL=str(toy.control))
    there = ["cluster=existing", f"cluster.scheduler_file={cluster.file}", "cluster.timeout=3"]
    driver = toy.start_held(*there)
    cluster.scheduler.kill()
    assert driver.wait(timeout=120) == 2
    said = driver.stderr.read()
    assert "error: lost the connection to the scheduler" in said, said
    assert "Traceback" not in said
    assert 0 < toy.finished() < 1000
    assert not (hs.open_results(toy.out)["status"] == 4).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("slurm", ["#SBATCH -p long", "#SBATCH -A lab", "#SBATCH -t 26:00:00"]),
        ("pbs", ["#PBS -q long", "#PBS -A lab", "#PBS -l walltime=26:00:00"]),
        ("sge", ["#$ -q long", "#$ -P lab", "#$ -l h_rt=26:00:00"]),
        ("lsf", ["#BSUB -q long", '#BSUB -P "lab"', "#BSUB -W 26:00"]),
    ],
)
def test_a_dry_run_prints_the_job_script(system, lines, capsys, tmp_path):
    options = ["queue=long", "account=lab", "walltime=1-02:00:00", "cores=8", "interface=ib0"]
    options += ["job_script_prologue=['module load python']", f"log_directory={tmp_path}"]
    study = ["study=table1", f"output={tmp_path / 'out'}", f"cluster={system}"]
    assert main(["run", "--dry-run", *study, *(f"cluster.{option}" for option in options)]) == 0
    *script, worker = capsys.readouterr().out.strip().splitlines()
    assert {*lines, "module load python"} <= set(script)
    for part in (
        "--nthreads 8",
        "--memory-limit 8.00GiB",
        "--interface ib0",
        "--lifetime 93300s",
        "--tls-key",
    ):
        assert part in worker
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["cluster=slurm", "cluster.walltime=90"], "must be 'HH:MM:SS'"),
        (["cluster=slurm", "cluster.memory=8"], "needs a unit"),
        (["cluster=slurm", "cluster.queue='a; b'"], "goes into a job script"),
        (["cluster=slurm", "+cluster.colour=red"], "colour"),
        (["cluster=slurm", "cluster.cores=12", "cluster.memory=2GiB"], "raise cluster.memory"),
        (["grid.sample_size=2e7", "cluster.memory=1GiB"], "the largest task needs about"),
        (["cluster=existing"], "either cluster.address or"),
        (["cluster=existing", "cluster.scheduler_file=nowhere"], "does not exist"),
    ],
)
def test_bad_cluster_options(overrides, message, capsys):
    assert main(["run", "--dry-run", "study=table1", *overrides]) == 2
    assert message in capsys.readouterr().err


def test_lsf_may_fail_to_say_that_there_are_no_jobs(tmp_path):
    jobs = Jobs.__new__(Jobs)
    for message, expected in [("No unfinished job found", set()), ("LSF is down", None)]:
        (tmp_path / "bjobs").write_text(f"echo {message} >&2; exit 255")
        jobs.listing = f"sh {tmp_path / 'bjobs'}"
        assert jobs.list_jobs() == expected


def test_no_work_outlives_a_driver_on_an_existing_cluster(toy):
    driver = toy.start_held(*toy.on_cluster)
    held = toy.sandboxes()
    assert held
    driver.kill()
    until(lambda: have_ended(held), seconds=30)


def jobs(folder):
    line = ["squeue", "--noheader", "--format=%i", f"--name={folder.name}"]
    return subprocess.check_output(line, text=True).split()


@needs_slurm
def test_a_cancelled_job_is_replaced(toy, undisturbed):
    driver = toy.start_held(*on_slurm(toy.folder, "cores=2"))
    worker = psutil.Process(toy.held_workers()[0])
    worker = worker.parent()
    assert "tls" in worker.parent().cmdline()
    assert {a.ip for a in listening([psutil.Process(driver.pid), worker])} == {"127.0.0.1"}
    (key,) = toy.folder.glob("keys/*/key.pem")
    assert key.stat().st_mode & 0o077 == key.parent.stat().st_mode & 0o077 == 0
    (job,) = jobs(toy.folder)
    subprocess.run(["scancel", job], check=True)
    until(lambda: set(jobs(toy.folder)) - {job})
    toy.release()
    said = driver.stderr.read()
    assert driver.wait() == 0, said
    assert "waiting in the batch queue" in said
    assert contents(toy.out) == contents(undisturbed)
    until(lambda: not jobs(toy.folder))
    assert not list(toy.folder.glob("keys/*"))


@needs_slurm
def test_the_scheduler_may_use_another_interface_than_the_workers(toy):
    options = ["interface=only-on-nodes", "job_extra_directives=['--hold']", "dashboard=false"]
    overrides = [*on_slurm(toy.folder, *options), f"output={toy.out}"]
    with pytest.raises(hs.InputError, match=r"set cluster\.scheduler_interface"):
        hs.run_study(toy.folder / "conf/toy.yaml", overrides)
    driver = toy.start(*overrides, "cluster.scheduler_interface=lo")
    until(lambda: jobs(toy.folder))
    assert {address.ip for address in listening([psutil.Process(driver.pid)])} == {"127.0.0.1"}
    driver.terminate()
    assert driver.wait(timeout=60) == 128 + 15


@needs_slurm
def test_a_queued_job_is_replaced_and_then_released_when_the_driver_is_killed(toy):
    driver = toy.start(*on_slurm(toy.folder, "job_extra_directives=['--hold']", "dashboard=false"))
    (job,) = until(lambda: jobs(toy.folder))
    subprocess.run(["scancel", job], check=True)
    until(lambda: set(jobs(toy.folder)) - {job})
    time.sleep(0.5)  # for sbatch to tell the driver the job's number
    driver.kill()
    until(lambda: not jobs(toy.folder) and not list(toy.folder.glob("keys/*")))


@needs_slurm
def test_a_worker_retires_before_its_wall_time(toy, undisturbed):
    driver = toy.start_held(*on_slurm(toy.folder, "walltime=00:00:15", "dashboard=false"))
    (job,) = jobs(toy.folder)
    (log,) = toy.folder.glob(f"logs/*-{job}.err")
    until(lambda: "worker-lifetime-reached" in log.read_text())
    toy.release()
    assert driver.wait(timeout=120) == 0
    assert contents(toy.out) == contents(undisturbed)


@needs_slurm
@pytest.mark.parametrize(
    ("option", "message"),
    [("queue=none", "nvalid partition"), ("job_script_prologue=[exit]", "3 jobs in a row ended")],
)
def test_jobs_that_cannot_run_are_a_clear_error(toy, option, message):
    with pytest.raises(hs.InputError, match=message):
        hs.run_study(
            toy.folder / "conf/toy.yaml",
            [*on_slurm(toy.folder, option, "dashboard=false"), f"output={toy.out}"],
        )
