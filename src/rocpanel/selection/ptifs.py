"""Wang et al.'s method, from its options to its attributes."""

from dataclasses import dataclass

import pandas as pd

from rocpanel.common.arguments import number_above, number_from, whole_number
from rocpanel.fitting import Fit, Task
from rocpanel.methods import PTIFS
from rocpanel.methods.ptifs import EVENTS
from rocpanel.options.classifiers import PTIFSOptions
from rocpanel.outcomes import Outcome
from rocpanel.selection.path import KeptPath
from rocpanel.selection.sized import MOST_MARKERS
from rocpanel.selection.tgdr import PaperSelector


@dataclass(kw_only=True, repr=False, eq=False)
class PTIFSSelector(PTIFSOptions, PaperSelector):
    path_axis = "Threshold on the smoothed AUC"
    own_figures = ("selection_trace",)

    def _method(self, features: pd.Index, n_included: int) -> PTIFS:
        threshold = self.threshold
        return PTIFS(
            lambda_=number_from("misclassified_weight", self.misclassified_weight, 0),
            window=number_above("window", self.window, 0),
            ridge=number_above("ridge", self.ridge, 0),
            threshold=None if threshold is None else number_from("threshold", threshold, 0.5, 1),
            max_markers=whole_number(
                "max_markers", self.max_markers, max(n_included, 1), MOST_MARKERS
            ),
            screen_size="auto" if self.screen == "auto" else self._screen_size(self.screen),
            paper_cv_score=self._uses_paper_cv_score(),
        )

    def _check_outcome(self, outcome: Outcome) -> None:
        outcome.require_two_classes(
            "PTIFS",
            "Only binary classification is supported by it. For more classes use the default "
            "method or TGDR, or compare the classes in pairs.",
        )

    def _describe(self, fit: Fit, task: Task) -> KeptPath:
        method, details = task.plan.method, fit.path.details
        assert isinstance(method, PTIFS)
        self.chosen_ = self.auc_threshold_ = float(method.thresholds[fit.point])
        aucs, last_stage = details["aucs"].tolist(), int(details["stages"][fit.point])
        names = task.names.labels(fit.problem.columns[details["events"][:, 1]])
        self._trace = [
            (
                stage + 1,
                name,
                *EVENTS[event],
                aucs[stage - (EVENTS[event][0] == "stored")],
                stage <= last_stage,
            )
            for name, (stage, _, event) in zip(names, details["events"].tolist(), strict=True)
        ]
        self.anchor_ = names[fit.problem.n_forced]
        return KeptPath.of(fit, task, "threshold", method.thresholds)

    @property
    def trace_(self) -> pd.DataFrame:
        columns = ["stage", "feature", "event", "reason", "smoothed_auc", "before_stop"]
        return pd.DataFrame(self._trace, columns=columns)
