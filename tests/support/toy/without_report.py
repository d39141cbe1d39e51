"""The `hawkes-study` command without its last stage, which takes most of a toy run's time."""

import sys
from types import SimpleNamespace

from hawkes_study.__main__ import main

sys.modules["hawkes_study.report.files"] = SimpleNamespace(write_report=lambda *_: "")

if __name__ == "__main__":
    sys.exit(main())
