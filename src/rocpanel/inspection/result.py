"""The account of a study, and its plain text."""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.names import class_sizes, counted, listing
from rocpanel.inspection.copies import NearCopy
from rocpanel.inspection.leaks import Leak
from rocpanel.inspection.values import Scale
from rocpanel.outcomes import Outcome
from rocpanel.study import Exclusion

_KNOWN = {
    ("log", False): "already logged",
    ("counts", True): "counts",
    ("zero_is_missing", True): "0 means missing",
}


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"


@dataclass(frozen=True)
class Inspection:
    """Everything that `rocpanel inspect` shows; `str()` gives it as text.

    Attributes
    ----------
    n_constant : int
        Features with one value or none, which cannot be markers.
    class_counts : dict
        Samples in each class, the control first. Empty without a label.
    candidate_labels : dict
        Without a label, the columns that could be one, with their counts.
    exclusions : tuple of Exclusion
        What was dropped and why, ids that are in only one of two files among it.
    missing, missing_by_class : float, and dict
        Shares of the values.
    preprocessing : dict
        What the format says about its values.
    near_copies : tuple of NearCopy
        Pairs of samples that no group keeps together.
    leaks : tuple of Leak
        Columns that look like an id, a row counter or the label in another form.
    set_aside : tuple of str
        Columns of numbers that name a patient, plate, site or run, and so are never markers.
    faults, doubts : tuple of str
        Those of the warnings that stop a run, and those that make its verdict conditional.
    notes, warnings : tuple of str
        Those of the reader among them.
    """

    source: str
    format: str
    orientation: str
    n_samples: int
    n_features: int
    n_constant: int
    n_groups: int | None
    n_batches: int | None
    n_cohorts: int | None
    covariates: tuple[str, ...]
    class_counts: dict[str, int]
    outcome: Outcome | None
    candidate_labels: dict[str, dict[str, int]]
    exclusions: tuple[Exclusion, ...]
    missing: float
    missing_by_class: dict[str, float]
    covariate_gaps: dict[str, int]
    scale: Scale
    preprocessing: dict[str, bool]
    near_copies: tuple[NearCopy, ...]
    leaks: tuple[Leak, ...]
    set_aside: tuple[str, ...]
    faults: tuple[str, ...]
    doubts: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        design = [f" in {counted(self.n_groups, 'group')}"] if self.n_groups else []
        design += [f", {self.n_batches:,} batches"] if self.n_batches else []
        design += [f", {counted(self.n_cohorts, 'cohort')}"] if self.n_cohorts else []
        constant = f", of which {self.n_constant:,} constant or empty" if self.n_constant else ""
        by_class = ", ".join(
            f"{name} {_percent(share)}" for name, share in self.missing_by_class.items()
        )
        counts = np.array(list(self.class_counts.values()))
        facts = {
            "File": self.source,
            "Format": f"{self.format}; {self.orientation}",
            "Samples": f"{self.n_samples:,}{''.join(design)}",
            "Features": f"{self.n_features:,}{constant}",
            "Covariates": listing(self.covariates, 12),
            "Not markers": listing(self.set_aside, 12),
            "Classes": self.outcome.tally(counts) if self.outcome else "no label was given",
            "Values": str(self.scale),
            "Known to be": ", ".join(
                _KNOWN[fact] for fact in self.preprocessing.items() if fact in _KNOWN
            ),
            "Missing": (_percent(self.missing) + (f" ({by_class})" if by_class else ""))
            if self.missing
            else "none",
            "Blank": ", ".join(
                f"{name!r} for {counted(count, 'sample')}"
                for name, count in self.covariate_gaps.items()
            ),
            "Near-copies": counted(len(self.near_copies), "pair")
            if self.near_copies
            else "none found",
            "Leaks": listing(leak.column for leak in self.leaks) or "none found",
        }
        sections = {
            "Could be the label": [
                f"{name}: {class_sizes(sizes)}" for name, sizes in self.candidate_labels.items()
            ],
            "Left out": [
                f"{counted(len(left.names), left.kind)} ({left.reason}): {listing(left.names)}"
                for left in self.exclusions
            ],
            "Notes": list(self.notes),
            "Warnings": list(self.warnings),
        }
        lines = [f"{name:<13}{fact}" for name, fact in facts.items() if fact]
        for title, entries in sections.items():
            if entries:
                lines += ["", title, *(f"  {entry}" for entry in entries)]
        return "\n".join(lines)
