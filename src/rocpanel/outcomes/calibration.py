"""From scores to probabilities and calls."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints

# Where cross-validation finds no signal, probabilities flatten; they never run backwards.
LEAST_SLOPE = 0.01
MOST_NEWTON_STEPS = 100
CONVERGED = 1e-5  # the error after a Newton step is about the square of its length


class CallRule(NamedTuple):
    """How to turn scores into calls and probabilities. The fields are the classifiers' options."""

    cut_off: str = "balanced"
    specificity: float | None = None
    sensitivity: float | None = None
    prevalence: float | None = None


@dataclass(frozen=True)
class Calibration:
    """Class probabilities are the softmax of `slopes @ scores + intercepts`.

    A sample is called a case where its score is above `cut_off`. Without a cut-off, the most
    probable class is called. `rule` says in words how that was set.
    """

    slopes: Floats  # classes x scores
    intercepts: Floats
    cut_off: float | None
    rule: str

    # The second class's probability in a spreadsheet, given its logit less the first's.
    spreadsheet: ClassVar[str] = "1 / (1 + EXP(-({})))"

    def logits(self, scores: Floats) -> Floats:
        return np.einsum("is,cs->ic", scores, self.slopes) + self.intercepts

    def probabilities(self, scores: Floats) -> Floats:
        return _softmax(self.logits(scores).T).T

    def decisions(self, scores: Floats) -> Floats:
        """The score less the cut-off, or without one a logit for each class."""
        return self.logits(scores) if self.cut_off is None else scores[:, 0] - self.cut_off

    def calls(self, scores: Floats) -> Ints:
        decisions = self.decisions(scores)
        return decisions.argmax(axis=1) if self.cut_off is None else (decisions > 0).astype(np.intp)

    def at_prevalence(self, old: float, new: float) -> "Calibration":
        """The same calls, with probabilities for where a share `new` are cases and not `old`."""
        return replace(
            self, intercepts=self.intercepts + np.log([(1 - new) / (1 - old), new / old])
        )

    def unstandardised(self, means: Floats, sds: Floats) -> "Calibration":
        """The same calls for raw scores, where this was fitted on (score - mean) / SD."""
        slopes = self.slopes / sds
        cut_off = None if self.cut_off is None else float(self.cut_off * sds[0] + means[0])
        intercepts = self.intercepts - slopes @ means
        return replace(self, slopes=slopes, intercepts=intercepts, cut_off=cut_off)


def _softmax(logits: Floats) -> Floats:
    """Over the first axis."""
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)
