"""Show how far a study has come, and why replications failed. It works during a run."""

import argparse
from pathlib import Path

from hawkes_study.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the study's output")


def main(options: argparse.Namespace) -> int:
    import numpy as np

    from hawkes_study.folder import is_running
    from hawkes_study.store.snapshot import Snapshot, causes_in, commonest, store_in
    from hawkes_study.store.variables import FIT, Status, is_failure, is_final

    store = store_in(options.folder)
    running = is_running(store.parent)
    snapshot = Snapshot(store)
    study, statuses = snapshot.catalogue.study, snapshot.latest_statuses()
    status, cells = statuses[FIT], len(study["cells"])
    counts = {kind: int(np.count_nonzero(status == kind)) for kind in Status}
    left = ~np.all([is_final(own) for own in statuses.values()], axis=0)
    state = (
        "running" if running else "stopped: run it again to finish" if left.any() else "finished"
    )
    print(f"{study['name']}: {state}")
    computed = status.size - counts[Status.PENDING]
    print(f"{computed:,} of {counted(status.size, 'replication')} computed")
    print(f"{np.count_nonzero(~left.any(axis=1)):,} of {counted(cells, 'cell')} complete")
    for kind, count in counts.items():
        print(f"{count:>13,} {kind.name.lower().replace('_', ' ')}")
    if others := len(snapshot.catalogue.cells) - cells:
        print(f"The store also holds {counted(others, 'cell')} of earlier runs.")
    failed = [snapshot.sections[name] for name, own in statuses.items() if is_failure(own).any()]
    for cause in commonest(causes_in(failed, study["cells"], range(study["replications"]))):
        print(cause)
    return 0
