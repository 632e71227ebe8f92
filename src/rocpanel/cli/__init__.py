"""The `rocpanel` command: parse, call the library, print."""

import sys
from collections.abc import Sequence
from importlib import import_module

from rocpanel.cli import terminal
from rocpanel.cli.parser import parse
from rocpanel.cli.stopping import stoppable
from rocpanel.collector import collect_rarely
from rocpanel.common.errors import InputError

_BAD_INPUT = 2


def program() -> int:
    """The installed command."""
    collect_rarely()
    return main()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    with terminal.session():
        try:
            call = parse(sys.argv[1:] if arguments is None else arguments)
            with stoppable(call.command.farewell):
                # Each command loads only its own libraries, and `--help` loads none.
                import_module(f"rocpanel.cli.commands.{call.command.name}").execute(call)
        except InputError as error:
            terminal.note(f"Error: {error}")
            return _BAD_INPUT
    return 0
