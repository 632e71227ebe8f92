"""What a model file says about the run that made it."""

from typing import Annotated

import msgspec

from rocpanel.model.fingerprint import Fingerprint
from rocpanel.outcomes import Outcome

_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Expected(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A held-out figure, with its 95% interval."""

    value: _Share
    low: _Share
    high: _Share


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Nothing here plays a part in a score.

    Attributes
    ----------
    class_counts : tuple of int
        The training samples of each class.
    prevalence : float or None
        The one that the probabilities are for, if it was stated.
    verdict, headline : str or None
        The level and the words, if the model was validated.
    expected : dict of str to Expected
        Its `auc`, and with two classes its `sensitivity` and `specificity`.
    """

    class_counts: tuple[Annotated[int, msgspec.Meta(ge=0)], ...]
    prevalence: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None
    verdict: str | None
    headline: str | None
    expected: dict[str, Expected]
    fingerprint: Fingerprint

    @property
    def sentence(self) -> str:
        if self.headline is None:
            return "This model was not validated."
        return f"The run that made this model concluded: {self.headline}"

    @property
    def is_doubtful(self) -> bool:
        return self.verdict not in (None, "untested", "evidence")

    def suits(self, outcome: Outcome) -> bool:
        whole = set(self.expected) in (set(), {"auc", *outcome.rates})
        counts = self.class_counts
        return (
            whole and len(counts) == len(outcome.classes) and all(counts[c] for c in outcome.needed)
        )
