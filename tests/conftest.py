import subprocess
import sys

import pytest
from cases import SMALL_STUDY
from hypothesis import settings

import hawkes_study as hs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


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
