"""A locked panel written out in the functions that every spreadsheet has."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats
from rocpanel.model import LockedPanel
from rocpanel.model.formula import PER_MILLION, Formula

_DIGITS = 8
_NO_LIMIT = 1e99  # a spreadsheet has no infinity


class Step(NamedTuple):
    scope: str
    words: str
    expressions: list[str]


@dataclass(frozen=True)
class PrintedFormula:
    """The steps, the table of constants that they name, and a sample to check a copy against."""

    steps: list[Step]
    headings: list[str]
    n_word_columns: int
    rows: list[list[str]]
    example: dict[str, str]


def print_formula(model: LockedPanel) -> PrintedFormula:
    formula = model.formula
    values = _example_values(model)
    columns = {"name": [term.name for term in model.terms]}
    if not formula.measured.all():
        columns["kind"] = [
            "marker" if measured else "covariate" if term.level is None else "category"
            for term, measured in zip(model.terms, formula.measured, strict=True)
        ]
    if any(term.level is not None for term in model.terms):
        columns["level"] = [term.level or "" for term in model.terms]
    n_word_columns = len(columns)
    columns |= _transform_columns(formula)
    columns["centre"] = list(map(_centre, formula.centres, formula.spreads))
    columns["spread"] = list(map(_number, formula.spreads))
    if not _squashes_alike(model):
        columns["squash"] = ["1" if squashed else "0" for squashed in formula.squashed]
    for suffix, weights in zip(_suffixes(len(formula.weights)), formula.weights, strict=True):
        columns[f"weight{suffix}"] = list(map(_number, weights))
    chosen = {t.name: t.level for t, v in zip(model.terms, values, strict=True) if v and t.level}
    columns["example"] = [
        chosen.get(term.name) or _number(value)
        for term, value in zip(model.terms, values, strict=True)
    ]
    return PrintedFormula(
        [*_term_steps(model), *_score_steps(model)],
        list(columns),
        n_word_columns,
        [list(row) for row in zip(*columns.values(), strict=True)],
        _example_results(model, values),
    )


def _transform_columns(formula: Formula) -> dict[str, list[str]]:
    """The constants of those steps that some term needs."""
    knees, undetected, limits, blank_is_low = formula.transforms
    columns: dict[str, Floats] = {}
    if len(formula.levels) > 1 or (
        formula.levels and (formula.level_of[formula.measured] < 0).any()
    ):
        columns["block"] = formula.level_of + 1.0
    if knees.any():
        columns["knee"] = knees
    if np.isfinite(limits).any():
        columns["limit"] = np.maximum(limits, -_NO_LIMIT)
    if blank_is_low.any():
        columns["blank_is_low"] = blank_is_low * 1.0
    if columns.keys() & {"limit", "blank_is_low"}:
        columns["low"] = undetected
    return {heading: list(map(_number, values)) for heading, values in columns.items()}


def _term_steps(model: LockedPanel) -> Iterator[Step]:
    formula = model.formula
    has_levels = any(term.level is not None for term in model.terms)
    yield Step(
        "markers and covariates" if has_levels else "all rows",
        "Take the sample\u2019s value, as measured. A blank is missing.",
        ["x = IF(ISNUMBER(value), value, NA())"],
    )
    if has_levels:
        yield Step(
            "categories",
            "A category has a row for each level, which is 1 for the sample\u2019s own.",
            ['x = IF(TRIM(value) = "", NA(), IF(LOWER(TRIM(value)) = level, 1, 0))'],
        )
    markers = "all rows" if formula.measured.all() else "markers"
    yield from _reading_steps(formula, markers)
    yield from _transform_steps(_transform_columns(formula))
    yield Step("all rows", "Centre and scale.", ["u = (x - centre) / spread"])
    squash = "Squash to between \N{MINUS SIGN}1 and 1, so that no outlier can carry the score."
    if not _squashes_alike(model):
        yield Step("all rows", squash, ["u = IF(squash = 1, u / SQRT(1 + u^2), u)"])
    elif formula.squashed.any():
        yield Step(markers, squash, ["u = u / SQRT(1 + u^2)"])
    yield Step("all rows", "A missing value counts as the centre.", ["u = IFNA(u, 0)"])


def _reading_steps(formula: Formula, markers: str) -> Iterator[Step]:
    zero_is_missing, floor, ceiling = formula.reading
    scope = "markers and references" if formula.levels else markers
    if zero_is_missing:
        yield Step(scope, "A zero is missing too.", ["x = IF(x = 0, NA(), x)"])
    if floor > -np.inf:
        yield Step(scope, "Raise low values to the floor.", [f"x = MAX(x, {_number(floor)})"])
    if ceiling < np.inf:
        yield Step(scope, "Lower high values to the ceiling.", [f"x = MIN(x, {_number(ceiling)})"])
    in_blocks = "block" in _transform_columns(formula)
    for number, level in enumerate(formula.levels, 1):
        name, sign = (
            f"sample_level{f'_{number}' * in_blocks}",
            "-" if level.rule == "difference" else "/",
        )
        if level.rule == "total":
            words, found = "Its total, in millions.", f"SUM(reference) / {PER_MILLION:.0f}"
        else:
            words = (
                "A reference that was not detected counts as the lowest of the others. With fewer "
                f"than {level.fewest_detected} detected, the sample gets no call."
            )
            each, share = f"reference {sign} typical", level.quantile
            found = f"MEDIAN({each})" if share == 0.5 else f"PERCENTILE({each}, {share})"
        yield Step(
            "the sample", f"Work out the sample\u2019s level. {words}", [f"{name} = {found}"]
        )
        removed = f"IF(block = {number}, x {sign} {name}, x)" if in_blocks else f"x {sign} {name}"
        yield Step(markers, "Remove that level.", [f"x = {removed}"])


def _transform_steps(columns: dict[str, list[str]]) -> Iterator[Step]:
    if "knee" in columns:
        words = "Where there is a knee, take a log that is defined at zero and below."
        yield Step("all rows", words, ["x = IF(knee > 0, ASINH(x / knee), x)"])
    if "limit" in columns:
        yield Step(
            "all rows", "Values up to the limit count alike.", ["x = IF(x <= limit, low, x)"]
        )
    if "blank_is_low" in columns:
        words = "Where a blank means that nothing was detected, it is low."
        yield Step("all rows", words, ["x = IF(blank_is_low = 1, IFNA(x, low), x)"])


def _score_steps(model: LockedPanel) -> Iterator[Step]:
    slopes, intercepts = model.calibration.slopes, model.calibration.intercepts
    scores = _suffixes(len(model.formula.weights))
    yield Step(
        "the sample",
        "Multiply each row by its weight, and add them up.",
        [f"score{suffix} = SUMPRODUCT(weight{suffix}, u)" for suffix in scores],
    )
    if model.calibration.cut_off is not None:
        logit = _linear(intercepts[1] - intercepts[0], slopes[1] - slopes[0])
        control, case = map(_quoted, model.outcome.call_names)
        call = f"call = IF(score > {_number(model.calibration.cut_off)}, {case}, {control})"
        yield Step("the sample", "Compare the score with the cut-off.", [call])
        probability = f"probability = {model.calibration.spreadsheet.format(logit)}"
        yield Step("the sample", model.outcome.probability_words, [probability])
        return
    classes = _suffixes(len(model.classes))
    odds = [f"odds{suffix}" for suffix in classes]
    yield Step(
        "the sample",
        "Work out each class\u2019s relative odds.",
        [f"{o} = EXP({_linear(a, b)})" for o, a, b in zip(odds, intercepts, slopes, strict=True)],
    )
    yield Step(
        "the sample",
        "The probabilities, at the classes\u2019 shares in training. Call the most probable class.",
        [f"probability{suffix} = odds{suffix} / SUM({', '.join(odds)})" for suffix in classes],
    )


def _example_values(model: LockedPanel) -> Floats:
    """An invented sample, half an SD above the training means, in each category's first level."""
    logged = np.array([term.mean + term.sd / 2 for term in model.terms])
    values = model.formula.transforms.unlog(logged)
    seen = set()
    for position, term in enumerate(model.terms):
        if term.level is not None:
            values[position] = term.name not in seen
            seen.add(term.name)
    return np.array([float(f"{value:.4g}") for value in values])


def _example_results(model: LockedPanel, values: Floats) -> dict[str, str]:
    formula = model.formula
    normalised = np.where(formula.measured, formula.reading.apply(values), values)
    scores = formula.scores(normalised[None])
    shown = model.outcome.probability_columns(model.calibration.probabilities(scores))
    probabilities = np.concatenate(list(shown.values()))
    return {
        f"{name}{suffix}": f"{number:.4f}"
        for name, numbers in (("score", scores[0]), ("probability", probabilities))
        for suffix, number in zip(_suffixes(len(numbers)), numbers, strict=True)
    }


def _squashes_alike(model: LockedPanel) -> bool:
    """Whether the markers are all squashed or all not, as in any model that a fit locked."""
    squashed = model.formula.squashed
    return not squashed.any() or bool((squashed == model.formula.measured).all())


def _suffixes(count: int) -> list[str]:
    return [""] if count == 1 else [f"_{number}" for number in range(1, count + 1)]


def _linear(intercept: float, slopes: Floats) -> str:
    terms = [
        f" {'-' if slope < 0 else '+'} {_number(abs(slope))} * score{suffix}"
        for slope, suffix in zip(slopes, _suffixes(len(slopes)), strict=True)
        if slope
    ]
    return _number(intercept) + "".join(terms)


def _number(value: float, digits: int = _DIGITS) -> str:
    return f"{value + 0.0:.{digits}g}"


def _centre(centre: float, spread: float) -> str:
    """A centre far larger than its spread needs more digits, for the difference to keep any."""
    return _number(centre, min(_DIGITS + int(math.log10(max(abs(centre) / spread, 1))), 17))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
