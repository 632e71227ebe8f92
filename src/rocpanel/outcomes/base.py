"""What every kind of outcome must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import class_sizes, listing
from rocpanel.outcomes.calibration import Calibration, CallRule
from rocpanel.outcomes.hazards import RiskSets
from rocpanel.roc.columns import ColumnTests
from rocpanel.roc.intervals import Interval

if TYPE_CHECKING:
    from rocpanel.outcomes.prognosis import Prognosis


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
    weights: Floats | None = None  # where cases stand in for others whose outcome is not known


class Likelihood(NamedTuple):
    """What the lasso fits: logistic regressions, or with `risk_sets` Cox's model."""

    responses: Floats  # scores x samples, from 0 to 1
    risk_sets: RiskSets | None = None


class Risks(NamedTuple):
    """A yes or no, and the probability that it was given. `weights` are as a `Contrast`'s."""

    happened: Flags
    probabilities: Floats
    weights: Floats


class Scored(NamedTuple):
    """`rows` are positions in the study. A classifier may give no `probabilities`."""

    rows: Ints
    scores: Floats
    calls: Ints
    probabilities: Floats | None

    def take(self, kept: Flags) -> "Scored":
        return Scored(*(None if part is None else part[kept] for part in self))  # type: ignore[arg-type]


class Estimate(NamedTuple):
    value: float
    interval: Interval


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
    classes_are_fixed : bool
        Whether a class means the same in any study, so that its samples can mark a site's scale.
    """

    classes: tuple[str, ...]

    kind: ClassVar[str]
    metric: ClassVar[str]
    rates: ClassVar[dict[str, int]] = {}
    calibration_type: ClassVar[type[Calibration]] = Calibration
    classes_are_fixed: ClassVar[bool] = True
    lasso_name: ClassVar[str] = "Lasso"
    risk_name: ClassVar[str] = "share of cases"
    probability_words: ClassVar[str] = (
        "The probability of being a case, at the prevalence given, or that in training."
    )

    # Encoding and strata

    @classmethod
    def restored(cls, classes: tuple[str, ...], horizon: float | None) -> Self:
        """The outcome that a model file describes. ValueError if the fields do not suit it."""
        if horizon is not None:
            raise ValueError("`horizon` does not agree with the rest of the file")
        return cls(classes)

    def for_study(self, y: np.ndarray, horizon: float | None) -> Self:
        """The outcome of the study that several files make up."""
        return self

    @property
    def settings(self) -> dict[str, Any]:
        """What a model file holds of it, beside its kind and classes."""
        return {}

    @abstractmethod
    def encode(self, labels: ArrayLike, n_samples: int) -> np.ndarray:
        """`y` for a new cohort, from its labels as a user gives them."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> Ints:
        """Each sample's position in `classes`. Splits and folds are balanced on it."""

    @property
    def needed(self) -> list[int]:
        """The classes that a set of samples must hold to be trained on or tested."""
        return list(range(len(self.classes)))

    def information(self, counts: Ints) -> Floats:
        """What each row of class counts can show: its size, discounted as it is uneven."""
        sizes = counts.sum(axis=1)
        return sizes - (counts**2).sum(axis=1) / np.maximum(sizes, 1)

    def echoes(self, y: np.ndarray, names: Sequence[str], values: Floats) -> Flags:
        """Which columns of `values` are the outcome in another form, and so are never markers."""
        return np.zeros(len(names), dtype=bool)

    @property
    def case(self) -> str | None:
        """The diseased class, where there is just one."""
        return None

    def label_options(self, pools: list[list[str]]) -> dict[str, Any]:
        """The options with which `read_study` takes these labels for each of `classes`."""
        return {"order": [pool[0] for pool in pools]}

    @property
    def how_to_label(self) -> str:
        """The remedy where a new cohort's labels are not the model's."""
        return "Give the label for each of the model's classes with --order, in the model's order."

    def require_like(self, other: "Outcome") -> None:
        """Refuse a new cohort's outcome unless it has a class for each of these."""
        other.require_classes("The model")
        if len(classes := other.classes) != len(self.classes):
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

    def require_one_direction(self, purpose: str, remedy: str) -> None:
        """Refuse what needs a single number to rise or fall with disease."""
        self.require_two_classes(purpose, remedy)

    def require_classes(self, purpose: str) -> None:  # noqa: B027
        """Refuse what is defined only for classes."""

    # Fitting

    @property
    def score_names(self) -> tuple[str, ...]:
        """What each score is a score for, if there are several."""
        return ("",)

    @abstractmethod
    def targets(self, y: np.ndarray, batches: Ints | None = None) -> Floats:
        """Scores x samples: what each score should rise with. Features are screened against it."""

    @abstractmethod
    def balance(self, y: np.ndarray, weights: Floats) -> Floats:
        """Each row of `weights` (fits x samples), rescaled for screening and to sum to 1."""

    def informative_share(self, y: np.ndarray, shares: Floats) -> float:
        """How much of the balanced samples counts towards the study's size, which sets a ridge."""
        return 1.0

    @abstractmethod
    def chains(self, y: np.ndarray, batches: Ints, sample_weights: Floats) -> Chains:
        """The objective, scaled so that a perfect score reaches 1."""

    def likelihood(self, y: np.ndarray, batches: Ints) -> Likelihood:
        targets = self.targets(y)
        return Likelihood((targets - targets.min()) / np.ptp(targets))

    @abstractmethod
    def calibrate(self, y: np.ndarray, scores: Floats, rule: CallRule) -> Calibration:
        """Probabilities and calls, from the score that each sample got while it was held out."""

    # Scoring

    @property
    def call_names(self) -> tuple[str, ...]:
        return self.classes

    @property
    def has_cut_off(self) -> bool:
        return self.case is not None

    def label_columns(self, y: np.ndarray) -> dict[str, Any]:
        """The truth, under its headings in a table."""
        return {"label": np.array(self.classes, dtype=object)[self.strata(y)]}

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

    def wrong_calls(self, y: np.ndarray, calls: Ints) -> Floats:
        """1 for each call that is wrong and 0 for the rest, or NaN if a call is neither."""
        return (calls != self.strata(y)) * 1.0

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

    def cohort_gain(
        self, y: np.ndarray, scores: Floats, rival: Floats, groups: Ints | None
    ) -> Interval:
        """The 95% interval for the metric of fixed `scores` less that of `rival`."""
        raise NotImplementedError

    @abstractmethod
    def contrasts(self, y: np.ndarray, scores: Floats) -> list[Contrast]:
        """The ROC curves that show how well the scores do."""

    @property
    def against_the_rest(self) -> tuple[int, ...]:
        """The classes that a single feature is tested for, each against all the others."""
        return tuple(range(len(self.classes)))

    @abstractmethod
    def compare_features(
        self,
        y: np.ndarray,
        values: Floats,
        units: Floats,
        batches: Ints | None,
        groups: Ints | None,
    ) -> ColumnTests:
        """The metric and a test of each column of `values` on its own."""

    def prognosis(
        self,
        y: np.ndarray,
        groups: Ints | None,
        test_sets: Sequence[Scored],
        interval: Callable[["Outcome", Floats, Floats], Interval],
        is_new_cohort: bool,
    ) -> "Prognosis | None":
        """What the predictions say of the course over time, if there is one."""
        return None

    def class_pairs(self) -> dict[tuple[int, int], Floats]:
        """Where there are several pairs of classes: for each, the sum of scores that parts it."""
        return {}

    def risks(self, y: np.ndarray, probabilities: Floats) -> Risks | None:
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
    def a_comparison(self) -> str:
        return f"{self.classes_in_a_comparison} classes"

    def too_few_to_compare(self, fewest: int) -> str:
        return f"fewer than {self.a_comparison} of at least {fewest} samples"

    def cautions(self, y: np.ndarray, source: str) -> list[str]:
        """What needs a second look in a cohort's outcomes, beside the others' or the model's."""
        return []

    def too_few(self, counts: Ints, fewest: int, purpose: str, unit: str) -> str:
        """The message where a class that is needed has under `fewest` units."""
        found = ", ".join(f"{n} {name!r}" for n, name in zip(counts, self.classes, strict=True))
        return (
            f"Too few {unit}: {purpose} needs at least {fewest} in each class, and there are "
            f"{found}. Add {unit}, or pool classes."
        )

    @property
    @abstractmethod
    def task(self) -> str:
        """What a good panel does, as in "The panel separates tumour from normal"."""
