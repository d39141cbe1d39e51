"""The entry point of the `hawkes-study` command."""

import atexit
import gc
import signal
import sys

from hawkes_study.terminal import exit_at_once


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # and not ignored
        signal.signal(signal.SIGINT, exit_at_once)
    # Searching the imports' objects for garbage would slow every command, and its exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

    from hawkes_study import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
