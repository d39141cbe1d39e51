import gc
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client
from hypothesis import settings
from support.cases import SMALL_STUDY
from support.runs import TOY, Cluster, Toy

import hawkes_study as hs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# The tests' processes fill the cores already, and BLAS's idle threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """A test that needs the shared cluster or a browser is slow without saying so."""
    for item in items:
        if {"cluster", "browser"} & set(item.fixturenames):
            item.add_marker("slow")


def pytest_collection_finish():
    """The libraries' objects stay, so searching them for garbage is wasted time."""
    gc.freeze()
    gc.set_threshold(100_000)  # as the command does


@pytest.fixture(scope="session", autouse=True)
def own_account(tmp_path_factory):
    """The tests leave no notes of trusted code in the real account."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def command(tmp_path):
    """Runs `hawkes-study` as a user would, in an empty folder."""

    def run(*arguments):
        line = [sys.executable, "-m", "hawkes_study", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def blank_figures(monkeypatch):
    """Figures are made but saved blank, since drawing them takes most of a small run's time."""
    from matplotlib.figure import Figure

    save = Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda _, *a, **k: save(Figure((0.1, 0.1)), *a, **k))


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """The folder of a finished, reduced Figure 4. Tests must not change it."""
    folder = tmp_path_factory.mktemp("small_study")
    hs.run_study("figure4", [*SMALL_STUDY, f"output={folder}"])
    return folder


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """It has one worker, since every run starts a new process on each."""
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.first_worker = cluster.worker()
        with Client(scheduler_file=cluster.file, set_as_default=False) as cluster.client:
            cluster.client.wait_for_workers(1, timeout=120)
            yield cluster


@pytest.fixture(autouse=True)
def no_report(request, monkeypatch):
    """A run on the shared cluster ends with its store, unless the test asks for `report`."""
    if "cluster" in request.fixturenames and "report" not in request.fixturenames:
        monkeypatch.setattr("hawkes_study.report.files.write_report", lambda *_: "")


@pytest.fixture
def report(blank_figures):
    """Runs write their tables and page."""


@pytest.fixture
def toy(tmp_path, cluster):
    with ExitStack() as stack:
        toy = Toy(tmp_path, cluster, cluster.client, stack)
        yield toy
        (toy.control / "hold").unlink(missing_ok=True)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, cluster):
    """The folder of the finished toy study. Tests must not change it."""
    out = tmp_path_factory.mktemp("undisturbed")
    hs.run_study(TOY / "toy.yaml", [f"output={out}"], client=cluster.client)
    return out
