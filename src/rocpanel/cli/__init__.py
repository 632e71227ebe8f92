"""The `rocpanel` command: parse, call the library, print."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from rocpanel.cli import terminal
from rocpanel.cli.parser import parse
from rocpanel.common.errors import InputError

_BAD_INPUT = 2
_STOPPED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_signals_heard: list[int] = []


def program() -> int:
    """The installed command, which has its process to itself."""
    # The libraries' million objects all stay alive. Searching them for garbage as they load, and
    # again at exit, adds half to the time that loading takes.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    return main()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    call = None
    with terminal.session():
        try:
            call = parse(sys.argv[1:] if arguments is None else arguments)
            if call:
                # Each command loads only its own libraries, and `--help` loads none.
                import_module(f"rocpanel.cli.commands.{call.command.name}").execute(call)
        except BaseException as error:
            # Compiled code and imports turn a KeyboardInterrupt into errors of their own.
            if _signals_heard or isinstance(error, KeyboardInterrupt):
                terminal.note(call.command.farewell if call else "Stopped.")
                return _STOPPED
            if not isinstance(error, InputError):
                raise
            terminal.note(f"Error: {error}")
            return _BAD_INPUT
    return 0


def _interrupt(number: int, _: object) -> None:
    _signals_heard.append(number)
    raise KeyboardInterrupt
