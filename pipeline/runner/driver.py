"""The driver's loop: keep the cluster busy with a backlog, and hand on the results."""

from collections.abc import Callable
from functools import partial

from hawkes_study.cluster.progress import Progress
from hawkes_study.cluster.signals import raise_if_interrupted
from hawkes_study.cluster.window import Window
from hawkes_study.cluster.workers import Workers
from hawkes_study.runner.backlog import Backlog
from hawkes_study.runner.supervisor import perform, require_compatible_worker
from hawkes_study.runner.tasks import Outcome, Setup


def work_through(
    backlog: Backlog, setup: Setup, workers: Workers, keep: Callable[[list[Outcome]], None]
) -> None:
    """`keep` is called several times a second with the results that have arrived, if any."""
    with (
        Window(workers, partial(perform, setup)) as window,
        Progress(backlog.fits, "fits") as progress,
    ):
        # One that joins later is checked with its first call.
        window.check_workers(partial(require_compatible_worker, setup))
        while backlog:
            raise_if_interrupted()
            window.fill(lambda: backlog.next_call(workers.expected_cores()))
            finished = window.collect()
            fits = sum(backlog.finish(call, outcomes) for call, outcomes in finished)
            keep([outcome for _, outcomes in finished for outcome in outcomes])
            progress.advance(fits, backlog.seconds_left(), workers.cores())
