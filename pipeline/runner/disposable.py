"""Local workers hold nothing worth saving, so they stop at once, and only when the driver says."""

import os
import signal
import sys
from typing import Any

from distributed import Nanny, Worker


class DisposableWorker(Worker):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group
        super().__init__(*arguments, **options)

    async def close(self, *_: Any, **__: Any) -> None:
        sys.stdout.flush()
        os._exit(0)


class DisposableNanny(Nanny):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["worker_class"] = DisposableWorker
        super().__init__(*arguments, **options)
