import shutil
import subprocess

import pytest

import hawkes_study as hs


@pytest.fixture
def results(small_study):
    return hs.open_results(small_study)


@pytest.fixture
def pdflatex():
    """Compiles a file in its folder, and returns what LaTeX printed."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def run(file):
        line = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", file.name]
        done = subprocess.run(line, cwd=file.parent, capture_output=True, timeout=100)
        assert done.returncode == 0, done.stdout[-1000:]
        return done.stdout.decode(errors="replace")

    return run
