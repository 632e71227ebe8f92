"""The `rocpanel` command: parse, call the library, print."""

import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from rocpanel.cli import terminal
from rocpanel.cli.faults import machine_fault, require_room_for_a_fit
from rocpanel.cli.parser import parse
from rocpanel.common.errors import InputError
from rocpanel.common.processes import collect_garbage_seldom

_REFUSED = 2
_STOPPED = 130
_RESUME = " Finished splits are kept: run the same command again to resume."
_signals_heard: list[int] = []


def program() -> int:
    """The installed command, which has its process to itself."""
    collect_garbage_seldom()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    threading.excepthook = _end_on_a_fault
    return main()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    resume = ""
    with terminal.session():
        try:
            call = parse(sys.argv[1:] if arguments is None else arguments)
            if call:
                if call.command.resumes:
                    resume = _RESUME
                    require_room_for_a_fit()
                # Each command loads only its own libraries, and `--help` loads none.
                import_module(f"rocpanel.cli.commands.{call.command.name}").execute(call)
        except BaseException as error:
            # Compiled code and imports turn a KeyboardInterrupt into errors of their own.
            if _signals_heard or isinstance(error, KeyboardInterrupt):
                terminal.note(f"Stopped.{resume}")
                return _STOPPED
            if isinstance(error, InputError):
                terminal.note(f"Error: {error}")
            elif fault := machine_fault(error):
                terminal.note(f"Error: {fault}{resume}")
            else:
                raise
            return _REFUSED
    return 0


def _end_on_a_fault(death: threading.ExceptHookArgs) -> None:
    """If the thread that feeds the workers dies, joblib waits for ever."""
    if fault := machine_fault(death.exc_value):
        terminal.note(f"Error: {fault}{_RESUME}")
        os._exit(_REFUSED)
    threading.__excepthook__(death)


def _interrupt(number: int, _: object) -> None:
    _signals_heard.append(number)
    raise KeyboardInterrupt
