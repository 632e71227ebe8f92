"""The solvers: standardised candidates in, a path of coefficients out."""

from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.methods.forward import Forward
from rocpanel.methods.lasso import Lasso
from rocpanel.methods.ptifs import PTIFS
from rocpanel.methods.ridge import Ridge
from rocpanel.methods.tgdr import TGDR

__all__ = ["PTIFS", "TGDR", "Forward", "Lasso", "Method", "Problem", "Ridge", "SolutionPath"]
