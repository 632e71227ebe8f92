"""A panel for each pair of classes, judged together."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from rocpanel.analysis.whole import Analysis, analyse, with_findings
from rocpanel.common.names import counted
from rocpanel.inspection import inspect_study, require_no_faults
from rocpanel.outcomes import outcome_of
from rocpanel.selection import Selector
from rocpanel.study import Exclusion, Study
from rocpanel.study.cohorts import comparable
from rocpanel.validation import Verdict
from rocpanel.validation.results.display import Summarised, figure_line, p_value_text
from rocpanel.validation.results.verdict import LEVELS, fewest_permutations


@dataclass(frozen=True, repr=False)
class PairwiseAnalysis(Summarised):
    """The analysis of each pair of classes, with a verdict that allows for the number of pairs."""

    analyses: tuple[Analysis, ...]

    @classmethod
    def of(cls, analyses: Iterable[Analysis]) -> Self:
        """Adjust the p-values of analyses that were made one at a time, by Holm's method."""
        given = list(analyses)
        ascending = pd.Series(
            [each.validation.p_value for each in given], dtype=float
        ).sort_values()
        holm = (ascending * np.arange(len(given), 0, -1)).cummax().clip(upper=1)
        for position, p in holm.items():
            result = given[position].validation
            adjusted = replace(result, n_tests=len(given), adjusted_p=result.p_value and float(p))
            model = with_findings(given[position].model, adjusted)
            given[position] = replace(given[position], validation=adjusted, model=model)
        return cls(tuple(given))

    def __iter__(self) -> Iterator[Analysis]:
        return iter(self.analyses)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(warning for pair in self for warning in pair.warnings))

    @property
    def table(self) -> pd.DataFrame:
        """A row a pair."""
        return pd.DataFrame(map(_row, self))

    @property
    def verdict(self) -> Verdict:
        levels = [pair.validation.verdict.level for pair in self]
        pairs, allowed = counted(len(levels), "pair"), "That allows for the number of pairs tested."
        if n_usable := levels.count("evidence"):
            headline = (
                f"A panel does better than chance in held-out samples for {n_usable} of {pairs}."
            )
            limit = (
                "Only new samples from elsewhere can show that a panel holds outside this study."
            )
            return Verdict("evidence", headline, (allowed, limit))
        if "untested" in levels:
            headline = f"No pair is confirmed: there were too few permutations for {pairs}."
            remedy = f"Run it with at least {fewest_permutations(len(levels))} permutations."
            return Verdict("untested", headline, (remedy,))
        if "conditional" in levels:
            headline = "No pair has a panel that holds without a condition."
            return Verdict("conditional", headline, ("Each pair's report names its condition.",))
        headline = "There is no evidence of a usable panel for any pair."
        return Verdict("no_evidence", headline, (allowed, "Do not rely on the markers listed."))

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        rows = []
        for pair in self:
            result = pair.validation
            name, auc = figure_line(
                " vs ".join(result.classes[::-1]), result.auc, result.auc_interval
            )
            p, markers = p_value_text(result.adjusted_p, False), len(pair.model.markers)
            level = LEVELS[result.verdict.level].lower()
            rows.append((name, f"{level}: AUC {auc}, p (Holm) {p}, {counted(markers, 'marker')}"))
        return self.verdict.lines, rows


def analyse_pairs(
    study: Study,
    classifier: Selector,
    *,
    announce: Callable[[str], None] = lambda sentence: None,
    finished: Callable[[Analysis], None] = lambda analysis: None,
    **validation_options: Any,
) -> PairwiseAnalysis:
    """`analyse` every pair of classes. What would stop any of them does so before the first fit.

    Parameters
    ----------
    study, classifier, **validation_options
        As for `analyse`. The later class of a pair is its case.
    announce, finished : callable, optional
        The first is told, in a sentence, as each pair starts. The second is given its analysis,
        before any allowance for the number of pairs.

    Returns
    -------
    PairwiseAnalysis
    """
    pairs = [(pair, inspect_study(pair)) for pair in map(comparable, class_pairs(study))]
    for _, inspection in pairs:
        require_no_faults(inspection)
    analyses = []
    for number, (pair, inspection) in enumerate(pairs, 1):
        announce(f"Pair {number} of {len(pairs)}: {pair.classes[1]} against {pair.classes[0]}.")
        analyses.append(analyse(pair, classifier, inspection=inspection, **validation_options))
        finished(analyses[-1])
    return PairwiseAnalysis.of(analyses)


def class_pairs(study: Study) -> Iterator[Study]:
    """A two-class study for every pair of classes; the later class of a pair is its case."""
    strata, ids = study.strata, study.X.index.map(str)
    for control, case in combinations(range(len(study.classes)), 2):
        rows = np.isin(strata, (control, case))
        others = [
            Exclusion("sample", f"class {name!r} is not in this pair", tuple(ids[strata == code]))
            for code, name in enumerate(study.classes)
            if code not in (control, case)
        ]
        yield replace(
            study.take(rows),
            y=pd.Series((strata[rows] == case).astype(int), study.X.index[rows]),
            outcome=outcome_of((study.classes[control], study.classes[case])),
            exclusions=(*study.exclusions, *others),
        )


def _row(pair: Analysis) -> dict[str, Any]:
    result, markers = pair.validation, pair.model.markers
    n_controls, n_cases = np.bincount(pair.study.strata)
    return {
        "case": result.classes[1],
        "control": result.classes[0],
        "n_cases": n_cases,
        "n_controls": n_controls,
        "auc": result.auc,
        "auc_low": result.auc_interval[0],
        "auc_high": result.auc_interval[1],
        "error": result.error,
        "p_value": result.p_value or np.nan,
        "p_holm": result.adjusted_p or np.nan,
        "verdict": result.verdict.level,
        "n_markers": len(markers),
        "markers": "; ".join(markers),
    }
