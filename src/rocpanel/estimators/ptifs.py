"""Wang et al.'s method as a classifier."""

from dataclasses import dataclass

import pandas as pd
from sklearn.utils import Tags

from rocpanel.common.arguments import number_above, number_from, whole_number
from rocpanel.estimators.panel import MOST_MARKERS
from rocpanel.estimators.path import KeptPath
from rocpanel.estimators.tgdr import PaperPanel
from rocpanel.fitting import Fit, Task
from rocpanel.methods import PTIFS
from rocpanel.methods.ptifs import EVENTS
from rocpanel.options.classifiers import PTIFSOptions
from rocpanel.options.declaring import documented
from rocpanel.outcomes import Outcome


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class PTIFSClassifier(PTIFSOptions, PaperPanel):
    """Parsimonious threshold-independent feature selection, for two classes.

    From the best single feature, adds the one with the largest smoothed AUC on all samples plus
    lambda times that on the misclassified ones. Any whose weight takes the wrong sign is
    dropped. It stops when the panel's smoothed AUC reaches a threshold (Wang et al. 2007,
    Bioinformatics 23:2788).

    Parameters
    ----------
    {options}

    Attributes
    ----------
    anchor_, auc_threshold_ : the anchor, and the threshold that was used.
    cv_scores_, coef_path_ : by threshold.
    trace_ : a row an event: `stage`, `feature`, `event` (entered, left or stored), `reason`, the
        training `smoothed_auc` after that stage, and whether it came `before_stop`.

    """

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
