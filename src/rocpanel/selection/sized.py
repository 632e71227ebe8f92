"""The default method, and the lasso that it is measured against."""

from dataclasses import dataclass

import pandas as pd

from rocpanel.common.arguments import whole_number
from rocpanel.common.errors import InputError
from rocpanel.fitting import Fit, Task
from rocpanel.methods import Forward, Lasso
from rocpanel.options.classifiers import SizeOptions
from rocpanel.selection.base import Selector
from rocpanel.selection.path import KeptPath

MOST_MARKERS = 200


@dataclass(kw_only=True, repr=False, eq=False)
class _SizedSelector(SizeOptions, Selector):
    path_axis = "Markers"

    def unmet_requests(self) -> list[str]:
        asked, found = self.n_markers or 0, len(self.markers_)
        sentence = f"{asked} markers were asked for, and the search ran out of features at {found}."
        return [sentence] if found < asked else []

    def _size(self, n_included: int) -> tuple[int, bool]:
        """The largest panel, and whether smaller ones are to be tried."""
        tuned = self.n_markers is None
        name = "max_markers" if tuned else "n_markers"
        size = whole_number(name, getattr(self, name), 1, MOST_MARKERS)
        if n_included > size:
            raise InputError(f"include names {n_included} markers, but {name} is {size}. Raise it.")
        return size, tuned

    def _describe(self, fit: Fit, task: Task) -> KeptPath:
        largest = self._size(0)[0]
        sizes = range(largest + 1 - len(fit.tuning.scores), largest + 1)
        self.chosen_ = max(len(self.markers_), sizes[0])
        return KeptPath.of(fit, task, "size", sizes)


@dataclass(kw_only=True, repr=False, eq=False)
class ForwardSelector(_SizedSelector):
    def _method(self, features: pd.Index, n_included: int) -> Forward:
        return Forward(*self._size(n_included))


@dataclass(kw_only=True, repr=False, eq=False)
class LassoSelector(_SizedSelector):
    def _method(self, features: pd.Index, n_included: int) -> Lasso:
        return Lasso(*self._size(n_included))
