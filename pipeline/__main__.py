"""The entry point of the `hawkes-study` command."""

import signal
import sys

from hawkes_study.terminal import exit_at_once


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # and not ignored
        signal.signal(signal.SIGINT, exit_at_once)

    from hawkes_study import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
