"""The result in plain words: a list of checks, and the one headline that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

SIGNIFICANCE = 0.05

# From the weakest claim to the strongest.
LEVELS = {
    "no_evidence": "No evidence",
    "diffuse": "No small panel",
    "no_added_value": "No added value",
    "not_across_batches": "Not across batches",
    "untested": "Not confirmed",
    "ranking_only": "Ranking only",
    "partial": "Some classes only",
    "conditional": "Conditional",
    "evidence": "Evidence",
}
Result = Literal["passed", "failed", "not_tested"]


@dataclass(frozen=True)
class Check:
    """One question that was put to the result. `name` is for a script, `claim` for a reader."""

    name: str
    claim: str
    result: Result
    detail: str


class Finding(NamedTuple):
    """A check, with what follows from it: a lower `level`, and its headline.

    Without a level, `words` are a caveat that the headline ends with.
    """

    check: Check
    level: str = "evidence"
    words: str = ""


@dataclass(frozen=True)
class Verdict:
    """What may be claimed.

    Attributes
    ----------
    level : str
        One of `LEVELS`. It is "evidence" only where the claim holds without a condition.
    headline : str
    details : tuple of str
        The reason for each check that did not pass.
    checks : tuple of Check
    """

    level: str
    headline: str
    details: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()

    @property
    def lines(self) -> list[str]:
        """For a terminal."""
        listed = [f"  {c.result.replace('_', ' '):<11}{c.claim}? {c.detail}" for c in self.checks]
        return [self.headline, *(listed or self.details)]


def conclude(claim: str, findings: Iterable[Finding | None]) -> Verdict:
    """The weakest level that any finding leaves. `claim` stands where none lowers it."""
    found = [finding for finding in findings if finding]
    weakest = min(found, key=lambda finding: list(LEVELS).index(finding.level))
    headline = weakest.words
    if weakest.level == "evidence":
        caveats = " and ".join(finding.words for finding in found if finding.words)
        headline = f"{claim}, but {caveats}." if caveats else f"{claim}."
    checks = tuple(finding.check for finding in found)
    details = tuple(check.detail for check in checks if check.result != "passed")
    return Verdict(weakest.level, headline, details, checks)


def fewest_permutations(n_tests: int) -> int:
    """With fewer, no p-value can be significant once it is adjusted for this many tests."""
    return round(n_tests / SIGNIFICANCE) - 1
