"""`rocpanel plan`: the size of a study that would validate a locked model."""

from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.model import load_model
from rocpanel.model.planning import plan_study
from rocpanel.options.validation import PlanOptions


def execute(call: Call) -> None:
    terminal.result(plan_study(load_model(call.files["model"]), **call.keywords(PlanOptions)))
