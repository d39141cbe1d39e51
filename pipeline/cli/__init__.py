"""The `hawkes-study` command. Each subcommand is a module with `configure` and `main`.

They import the pipeline only when they run, so that `--help` is quick.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from hawkes_study.checks import InputError
from hawkes_study.cluster.signals import Interrupted
from hawkes_study.terminal import say

COMMANDS = {m.name: import_module(f"{__name__}.{m.name}") for m in iter_modules(__path__)}


class PrintVersion(argparse.Action):
    """Unlike argparse's own action, it looks the version up only when asked, as that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("hawkes-study"))
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a "†" or a user's name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="hawkes-study",
        description="Monte Carlo studies of Hawkes models of bid and ask prices.",
    )
    parser.add_argument("--version", action=PrintVersion, nargs=0, help="show the version and exit")
    subcommands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        formatter = argparse.RawDescriptionHelpFormatter
        module.configure(
            subcommands.add_parser(
                name, help=summary, description=module.__doc__, formatter_class=formatter
            )
        )
    if not arguments or arguments[0] not in COMMANDS:
        parser.parse_args(arguments)  # prints the help, the version or the error, and exits
    options = subcommands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
    try:
        return int(COMMANDS[arguments[0]].main(options))
    except (InputError, OSError) as error:
        say(f"error: {error}")
        return 2
    except Interrupted as stop:
        say("stopped: finished work is kept, and the same command goes on")
        return 128 + int(stop.args[0])
