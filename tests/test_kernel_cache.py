import os
import shutil
import subprocess
import sys
from importlib.resources import files

PROBE = """
import numpy as np
from hawkes_study.kernels import bid_ask
level, one = bid_ask.Level(1.0, False, 9), np.ones(1)
print(bid_ask.levels(level, one, 1.0, np.zeros(1, np.uint8), np.array([5, 5]), np.array([7, 8]))[1])
"""


def test_a_change_to_any_kernel_file_recompiles(tmp_path):
    kernels = tmp_path / "hawkes_study" / "kernels"
    shutil.copytree(files("hawkes_study.kernels"), kernels)
    (kernels.parent / "__init__.py").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def compiles():
        line = [sys.executable, "-c", PROBE]
        run = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert run.stdout == "[2.]\n"
        return "Compiling" in run.stderr

    assert [compiles(), compiles()] == [True, False]
    with (kernels / "arrivals.py").open("a") as file:
        file.write("# changed\n")
    assert compiles()
