"""Each method as a user sets it up: its options are checked, and its fit is described.

Nothing here loads scikit-learn, which would add a fifth to the time of a small run.
"""

from rocpanel.selection.base import Selector
from rocpanel.selection.ptifs import PTIFSSelector
from rocpanel.selection.sized import ForwardSelector, LassoSelector
from rocpanel.selection.tgdr import TGDRSelector

__all__ = ["ForwardSelector", "LassoSelector", "PTIFSSelector", "Selector", "TGDRSelector"]
