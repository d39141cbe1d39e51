"""Show how far a study has come, and why replications failed. It works during a run."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the study's output")


def main(options: argparse.Namespace) -> int:
    import numpy as np

    from hawkes_study.folder import is_running
    from hawkes_study.store.read import (
        commonest_causes,
        open_results,
        statuses_of,
        store_in,
        study_of,
    )
    from hawkes_study.store.variables import Status, is_final

    store = store_in(options.folder)
    running = is_running(store.parent)
    results = open_results(store)
    status = results["status"].values
    counts = {kind: int(np.count_nonzero(status == kind)) for kind in Status}
    left = ~np.all([is_final(results[name].values) for name in statuses_of(results)], axis=0)
    state = (
        "running" if running else "stopped: run it again to finish" if left.any() else "finished"
    )
    cells = len(status)
    print(f"{study_of(results)['name']}: {state}")
    print(f"{status.size - counts[Status.PENDING]:,} of {status.size:,} replications computed")
    print(f"{np.count_nonzero(~left.any(axis=1)):,} of {cells:,} cells complete")
    for kind, count in counts.items():
        print(f"{count:>13,} {kind.name.lower().replace('_', ' ')}")
    if others := results.attrs["stored"][0] - cells:
        print(f"The store also holds {others:,} cells of earlier runs.")
    for cause in commonest_causes(results):
        print(cause)
    return 0
