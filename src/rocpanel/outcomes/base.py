"""What every kind of outcome must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import class_sizes, listing
from rocpanel.outcomes.calibration import Calibration, CallRule
from rocpanel.roc.intervals import Interval


class Chains(NamedTuple):
    """The comparisons that a score should get right, which are what the solvers maximise.

    A chain is a run of sets of samples, whose scores should rise from each set to the next. For
    the AUC there is one chain for each batch: its controls, and then its cases.
    """

    members: Ints  # the samples of every set, one set after another
    edges: Ints  # chains x (sets + 1): where each set starts and ends in `members`
    weights: Floats  # of one tuple of each chain; chain c is on score c modulo the number of scores


class Contrast(NamedTuple):
    """Cases against controls among some of the samples: what one ROC curve shows."""

    name: str
    is_case: Flags
    scores: Floats


@dataclass(frozen=True)
class Outcome(ABC):
    """One kind of thing to predict. Other code asks it, and never asks which kind it is.

    In every method `y` has one entry a sample, as `encode` gives it, and `scores` is samples x
    scores, rising with disease.

    Attributes
    ----------
    classes : tuple of str
        The names of the strata, from least to most diseased where they have an order.
    kind : str
        Its name in a model file, and that of its section of the report.
    metric : str
        The name of the figure of merit.
    rates : mapping of str to int
        The name for the share of a class that is called rightly, and that class's position.
    """

    classes: tuple[str, ...]

    kind: ClassVar[str]
    metric: ClassVar[str]
    rates: ClassVar[dict[str, int]] = {}

    # Encoding and strata

    @abstractmethod
    def encode(self, labels: ArrayLike, n_samples: int) -> np.ndarray:
        """`y` for a new cohort, from its labels as a user gives them."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> Ints:
        """Each sample's position in `classes`. Splits and folds are balanced on it."""

    @property
    def case(self) -> str | None:
        """The diseased class, where there is just one."""
        return None

    def label_options(self, pools: list[list[str]]) -> dict[str, list[str]]:
        """The options with which `read_study` takes these labels for each of `classes`."""
        return {"order": [pool[0] for pool in pools]}

    @property
    def how_to_label(self) -> str:
        """The remedy where a new cohort's labels are not the model's."""
        return "Give the label for each of the model's classes with --order, in the model's order."

    def require_like(self, classes: tuple[str, ...]) -> None:
        """Refuse a new cohort's classes unless there is one for each of these."""
        if len(classes) != len(self.classes):
            raise InputError(
                f"The model has {len(self.classes)} classes, {listing(self.classes)}, and "
                f"{len(classes)} were given. {self.how_to_label}"
            )

    @property
    def classes_in_a_comparison(self) -> int:
        """How many classes a batch must hold before anything can be compared within it."""
        return 2

    def require_two_classes(self, purpose: str, remedy: str) -> None:
        """Refuse what is defined only for cases and controls."""
        raise InputError(f"{purpose} is for two classes. {remedy}")

    # Fitting

    @property
    def score_names(self) -> tuple[str, ...]:
        """What each score is a score for, if there are several."""
        return ("",)

    @abstractmethod
    def targets(self, y: np.ndarray) -> Floats:
        """Scores x samples: what each score should rise with. Features are screened against it."""

    @abstractmethod
    def balance(self, y: np.ndarray, weights: Floats) -> Floats:
        """Each row of `weights` (fits x samples), rescaled for screening and to sum to 1."""

    @abstractmethod
    def chains(self, y: np.ndarray, batches: Ints, sample_weights: Floats) -> Chains:
        """The objective, scaled so that a perfect score reaches 1."""

    @abstractmethod
    def calibrate(self, y: np.ndarray, scores: Floats, rule: CallRule) -> Calibration:
        """Probabilities and calls, from the score that each sample got while it was held out."""

    # Scoring

    @abstractmethod
    def predictions(self, calibration: Calibration, scores: Floats) -> dict[str, np.ndarray]:
        """The columns that `score` writes: `score`, `call`, `probability`, and any others."""

    def score_columns(self, scores: Floats) -> dict[str, Floats]:
        """Each score under its heading in a table."""
        headings = [f"score_{name}" if name else "score" for name in self.score_names]
        return dict(zip(headings, scores.T, strict=True))

    @abstractmethod
    def probability_columns(self, probabilities: Floats) -> dict[str, Floats]:
        """Those of the calibration's probabilities that a table shows, under their headings."""

    # Measuring

    @property
    def chance(self) -> float:
        """The metric of a score that knows nothing."""
        return 0.5

    @abstractmethod
    def measure(self, y: np.ndarray, scores: Floats, batches: Ints | None = None) -> float:
        """The exact metric. With `batches` it is from comparisons within them, or NaN if none."""

    @abstractmethod
    def interval(
        self, value: float, variance: float, units: Floats | Ints, inflation: float = 1.0
    ) -> Interval:
        """A 95% score interval for the metric, on `units` independent samples of each class.

        It takes the larger of the measured `variance` and `inflation` times the modelled one.
        """

    def cohort_interval(
        self, y: np.ndarray, scores: Floats, groups: Ints | None, units: Floats
    ) -> Interval:
        """The 95% interval for scores that were fixed before these samples were seen."""
        return self.interval(self.measure(y, scores), 0.0, units)

    @abstractmethod
    def contrasts(self, y: np.ndarray, scores: Floats) -> list[Contrast]:
        """The ROC curves that show how well the scores do."""

    @property
    def against_the_rest(self) -> tuple[int, ...]:
        """The classes that a single feature is tested for, each against all the others."""
        return tuple(range(len(self.classes)))

    def class_pairs(self) -> dict[tuple[int, int], Floats]:
        """Where there are several pairs of classes: for each, the sum of scores that parts it."""
        return {}

    def risks(self, y: np.ndarray, probabilities: Floats) -> tuple[Flags, Floats] | None:
        """Who has the disease and the probability given to that, if it is one yes or no."""
        return None

    @abstractmethod
    def describe_markers(self, y: np.ndarray, values: Floats) -> dict[str, Any]:
        """Columns for a table of markers, `direction` among them. `values` is samples x markers."""

    # Words

    def facts(self, counts: Ints) -> dict[str, Any]:
        """What summary.json says of the outcome, given the number of samples in each class."""
        return {
            **dict.fromkeys(("case", "control", "n_cases", "n_controls")),
            "n_samples": counts.sum(),
            "class_counts": dict(zip(self.classes, counts, strict=True)),
            "ordered": False,
        }

    def tally(self, counts: Ints) -> str:
        """The classes and their sizes, in a line."""
        return class_sizes(dict(zip(self.classes, counts, strict=True)))

    @property
    @abstractmethod
    def task(self) -> str:
        """What a good panel does, as in "The panel separates tumour from normal"."""
