"""Ma and Huang's method, from its options to its attributes."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from rocpanel.common.arguments import number_above, number_from, whole_number
from rocpanel.common.errors import InputError
from rocpanel.fitting import Fit, Task
from rocpanel.methods import TGDR
from rocpanel.methods.sigma import SigmaRule
from rocpanel.options.classifiers import PaperOptions, TGDROptions
from rocpanel.selection.base import Selector
from rocpanel.selection.columns import locate
from rocpanel.selection.path import KeptPath

_MOST_CHECKPOINTS = 10_000


@dataclass(kw_only=True, repr=False, eq=False)
class PaperSelector(PaperOptions, Selector):
    """What the methods of both papers share."""

    @staticmethod
    def _screen_size(screen: object) -> int | None:
        return None if screen is None else whole_number("screen", screen, 1, 10**7)

    def _uses_paper_cv_score(self) -> bool:
        if self.cv_score not in ("held_out", "paper"):
            raise InputError(f"cv_score must be 'held_out' or 'paper', not {self.cv_score!r}.")
        return self.cv_score == "paper"


@dataclass(kw_only=True, repr=False, eq=False)
class TGDRSelector(TGDROptions, PaperSelector):
    path_axis = "Step"
    own_figures = ("largest_gradient",)
    feature_lists = (*PaperSelector.feature_lists, "anchor")

    def _method(self, features: pd.Index, n_included: int) -> TGDR:
        taus = tuple(number_from("tau", tau, 0, 1) for tau in np.ravel(self.tau).tolist())
        if not taus:
            raise InputError("tau must be a number from 0 to 1, or a list of at least one.")
        max_steps, kept = whole_number("max_steps", self.max_steps, 1, 10**6), self.n_checkpoints
        if kept is not None:
            kept = whole_number("n_checkpoints", kept, 2, _MOST_CHECKPOINTS)
        elif max_steps > _MOST_CHECKPOINTS:
            raise InputError(
                f"At most {_MOST_CHECKPOINTS:,} steps can be kept. Give n_checkpoints, or lower "
                "max_steps."
            )
        return TGDR(
            taus=taus,
            sigma=self.sigma
            if self.sigma in get_args(SigmaRule)
            else number_above("sigma", self.sigma, 0),
            step="auto" if self.step == "auto" else number_above("step", self.step, 0),
            max_steps=max_steps,
            n_checkpoints=kept,
            screen_size=self._screen_size(self.screen),
            anchor=None if self.anchor is None else int(locate(features, self.anchor, "anchor")[0]),
            paper_cv_score=self._uses_paper_cv_score(),
        )

    def _describe(self, fit: Fit, task: Task) -> KeptPath:
        method, details = task.plan.method, fit.path.details
        assert isinstance(method, TGDR)
        steps, names = method.steps, task.names.labels(fit.problem.columns[details["anchors"]])
        run, checkpoint = divmod(fit.point, len(steps))
        self.anchor_ = names[0] if len(names) == 1 else names
        self.tau_, self.n_steps_ = method.taus[run], int(steps[checkpoint])
        self.chosen_ = self.n_steps_
        self.sigma_, self.step_ = fit.path.sigma, float(details["step"][run])
        self._largest_gradients = details["largest_gradient"][run]
        best = method.best_points(fit.tuning.scores, fit.problem.z.shape[1])
        self._by_tau = {
            "tau": method.taus,
            "steps": steps[best % len(steps)],
            "markers": fit.path.sizes(fit.problem.n_covariates)[best],
            "cv_score": fit.tuning.scores[best],
        }
        return KeptPath.of(fit, task, "step", steps, run * len(steps))

    @property
    def max_gradient_(self) -> pd.Series:
        return pd.Series(self._largest_gradients, name="max_gradient").rename_axis("step")

    @property
    def tau_table_(self) -> pd.DataFrame:
        return pd.DataFrame(self._by_tau).set_index("tau")
