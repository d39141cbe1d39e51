import os
import shutil
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from numba.core.errors import NumbaError

from hawkes_study.kernels import jit

PROBE = """
import numpy as np
from hawkes_study.kernels import levels
level, types = levels.Level(1.0, False, 9), np.zeros(1, np.uint8)
bids, asks = np.array([[5, 5], [7, 8]], "{integers}")
print(levels.kinds_and_levels(level, types, bids, asks)[1][1:])
"""
NO_LOCKS = """
import errno, fcntl
def flock(*arguments):
    raise OSError(errno.{error}, "as on a mount without locks")
fcntl.flock = flock
"""
SIGNAL_WHILE_SAVING = """
import os, signal
rename = os.replace
def replace(source, target):
    if target.endswith(".nbc"):
        print("saving", flush=True)
        os.kill(os.getpid(), signal.{signal})
    rename(source, target)
os.replace = replace
"""


@pytest.fixture
def launch(tmp_path):
    """Starts a process that calls one kernel from a copy of the sources, with its own cache."""
    shutil.copytree(files("hawkes_study.kernels"), tmp_path / "hawkes_study" / "kernels")
    (tmp_path / "hawkes_study" / "__init__.py").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    pipes, started = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}, []

    def start(preamble="", integers="int64"):
        line = [sys.executable, "-c", preamble + PROBE.format(integers=integers)]
        started.append(subprocess.Popen(line, cwd=tmp_path, env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def compiles(process):
    output, errors = process.communicate(timeout=50)
    assert output == "[2.]\n", errors
    return "Compiling" in errors


@pytest.mark.slow
def test_one_process_compiles_for_all_until_any_kernel_file_changes(launch, tmp_path):
    assert sorted(map(compiles, [launch(), launch()])) == [False, True]
    with (tmp_path / "hawkes_study" / "kernels" / "decay.py").open("a") as file:
        file.write("# changed\n")
    assert compiles(launch())


@pytest.mark.slow
def test_without_locks_racing_processes_share_a_sound_cache(launch, tmp_path):
    preamble, signatures = NO_LOCKS.format(error="ENOLCK"), ["int64", "int32"]
    assert all(map(compiles, [launch(preamble, integers) for integers in signatures]))
    assert not any(map(compiles, [launch(preamble, integers) for integers in signatures]))
    assert len(list(tmp_path.rglob("*.nbi"))) == 2  # no index that both could write


@pytest.mark.slow
@pytest.mark.parametrize("preamble", ["", NO_LOCKS.format(error="ENOSYS")], ids=["locks", "none"])
def test_a_process_killed_while_saving_blocks_nobody(launch, preamble):
    assert launch(preamble + SIGNAL_WHILE_SAVING.format(signal="SIGKILL")).wait() == -9
    assert [compiles(launch(preamble)), compiles(launch(preamble))] == [True, False]


@pytest.mark.slow
def test_a_suspended_process_is_not_awaited_for_ever(launch):
    assert launch(SIGNAL_WHILE_SAVING.format(signal="SIGSTOP")).stdout.readline() == "saving\n"
    assert compiles(launch("from hawkes_study.kernels import jit; jit.LONGEST_WAIT = 0.2"))


def test_numba_still_lets_a_subroutine_go_without_reference_counts():
    @jit.inlined
    def allocate():
        return np.empty(1)[0]

    with pytest.raises(NumbaError, match="returning of array"):
        allocate.compile(())
