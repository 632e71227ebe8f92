"""`rocpanel inspect`: what was read, what was dropped, what looks wrong."""

from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.inspection import inspect_study
from rocpanel.readers.purposes import read_for_inspection


def execute(call: Call) -> None:
    terminal.result(inspect_study(read_for_inspection(call.paths, **call.values)))
