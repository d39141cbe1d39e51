"""The docs' examples work, the output that they show is real, and their links lead somewhere.

A page's examples run in order, in one empty folder. Its text says what each block is:

- After a sentence that ends in "as `NAME`:", the block is a file to save.
- A block that opens with "# Not run by the tests:" and a reason is left out.
- So is a block of `make` commands, which would start these tests again.
- A `text` block right after an example is what that example prints.
- Any other `sh` or `python` block is run.
"""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

import hawkes_study as hs
from hawkes_study import cli
from hawkes_study.store.variables import Status

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOR_SPHINX = ("{toctree}", "{eval-rst}")
EXEMPT = r"# Not run by the tests: \w|make "
FEW_REPLICATIONS = "replications=3"


@dataclass
class Example:
    language: str
    code: str
    file: str | None
    output: str | None = None


def examples_of(page):
    examples = []
    blocks = re.findall(r"(.*?)^```(.*?)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)
    for prose, language, code in blocks:
        if language == "text" and not prose.strip():
            examples[-1].output = code
        elif language not in ("text", *FOR_SPHINX):
            saved = re.search(r"as\s`(\S+)`:\s*$", prose)
            examples.append(Example(language, code, saved and saved[1]))
    return [example for example in examples if not re.match(EXEMPT, example.code)]


def page_name(page):
    return str(page.relative_to(ROOT))


def arguments_of(line):
    """What bash would pass to `hawkes-study`, after its quoting and expansions."""
    script = f'hawkes-study() {{ printf "%s\\0" "$@"; }}; {line}'
    return subprocess.check_output(["bash", "-c", script], text=True).split("\0")[:-1]


def run_shell_line(line, shorten):
    program = line.split()[0]
    if program != "hawkes-study":
        if not shutil.which(program):
            pytest.skip(f"the rest of the page needs {program}")
        subprocess.run(["bash", "-c", line], stdin=subprocess.DEVNULL, check=True)
        return
    arguments = arguments_of(line)
    submits_jobs = "cluster=slurm" in arguments and "--dry-run" not in arguments
    if submits_jobs and "SLURM_CONF" not in os.environ:
        pytest.skip("the rest of the page needs SLURM_CONF: .ci/slurm starts a SLURM")
    if submits_jobs:  # the tests' SLURM is on loopback, and its files stay out of the home folder
        arguments += ["cluster.interface=lo", "cluster.dashboard=false"]
        arguments += [f"cluster.{kind}_directory={Path.cwd() / kind}" for kind in ("log", "key")]
    if shorten and arguments[0] == "run":
        arguments.append(FEW_REPLICATIONS)
    assert cli.main(arguments) == 0, line  # in this process, which saves seconds of imports
    require_good_fits()


def require_good_fits():
    """A run exits with 0 even if no fit converges, so look at what it stored."""
    for store in Path().rglob("estimates.zarr"):
        results = hs.open_results(store.parent)
        for name in results.data_vars:
            if name.partition(".")[0] == "status":  # of the fits, or of a test or statistic
                status = results[name].values
                assert set(status.flat) <= {Status.CONVERGED, Status.NOT_CONVERGED}, (store, name)
                assert (status == Status.CONVERGED).mean() > 0.9, (store, name)
    for summary in Path().rglob("summary.txt"):  # of a calibration
        assert pd.read_csv(summary.with_name("estimates.csv"))["converged"].eq(True).all(), summary


def without_timings(output):
    """Its words, since the length of a timing moves the line breaks too."""
    return re.sub(r"takes [\d.]+ m?s a fit", "takes some time", " ".join(output.split()))


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=page_name)
def test_examples(page, tmp_path, monkeypatch, capsys, blank_figures):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dask.system.CPU_COUNT", 1)  # each worker takes seconds to start
    examples = examples_of(page)
    shorten = not any(example.output for example in examples)
    variables = {"__name__": "__main__"}
    for example in examples:
        if example.file:
            Path(example.file).parent.mkdir(parents=True, exist_ok=True)
            Path(example.file).write_text(example.code)
        elif example.language == "python":
            with monkeypatch.context() as patch:
                patch.setattr(sys, "path", [str(tmp_path), *sys.path])  # as in a user's session
                exec(example.code, variables)
            require_good_fits()
        else:
            assert example.language == "sh", f"neither saved, run nor exempt:\n{example.code}"
            for line in example.code.replace("\\\n", "").splitlines():
                run_shell_line(line, shorten)
        printed = capsys.readouterr().out
        if example.output:
            assert without_timings(printed) == without_timings(example.output), printed


def test_the_api_reference_has_every_public_name():
    page = (ROOT / "docs" / "reference" / "api.md").read_text("utf-8")
    listed = set(re.findall(r"^\.\. auto\w+:: (\S+)", page, re.M))
    public = {f"hawkes_study.{name}" for name in hs.__all__}
    for group in ("model", "start", "estimator"):
        for file in (ROOT / "conf" / group).glob("*.yaml"):
            public.update(re.findall(r"^_target_: (\S+)", file.read_text("utf-8"), re.M))
    assert public - listed == set()


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\((docs/[^)#]*)", (ROOT / "README.md").read_text("utf-8"))
    assert set(map(page_name, PAGES)) - set(linked) == {"README.md", "docs/index.md"}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
