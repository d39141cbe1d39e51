from contextlib import ExitStack

import pytest
from distributed import Client
from runs import TOY, Cluster, Toy

import hawkes_study as hs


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
    """A run ends with its store, unless the test asks for `report`."""
    if "report" not in request.fixturenames:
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
