"""The docs' examples run, and their links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import hawkes_study as hs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")))
    run = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_the_example_study(tmp_path, monkeypatch, blank_figures):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(blocks(ROOT / "docs" / "configuration.md", "yaml")[0])
    status = hs.run_study("mine.yaml", ["replications=4", "cluster.workers=1"])["status"]
    assert status.size == 96
    assert status.isin([1, 2]).all()
    assert (status == 1).mean() > 0.9


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
