"""One row of each table: many simulated studies of one design."""

import zlib
from collections.abc import Iterator

import numpy as np

from benchmarks.validity.designs import Design
from rocpanel import validate
from rocpanel.validation import ValidationResult

NOISE_SPLITS, PERMUTATIONS, SPLITS_PER_PERMUTATION = 15, 19, 2
COVERAGE_SPLITS = 25
TRUTH_FITS, FRESH_PER_CLASS = 300, 200
SPECIFICITY = 0.9


def generator(design: Design, seed: int, purpose: int) -> np.random.Generator:
    return np.random.default_rng([seed, purpose, zlib.crc32(repr(design).encode())])


def _validations(design: Design, n_sets: int, seed: int, **options) -> Iterator[ValidationResult]:
    rng = generator(design, seed, 0)
    for _ in range(n_sets):
        X, y, groups, batches = design.draw(rng)
        yield validate(
            design.classifier(),
            X,
            y,
            groups=groups,
            batches=batches,
            random_state=rng,
            n_jobs=1,
            progress=False,
            **options,
        )


def _estimate(result: ValidationResult) -> tuple[float, float, float]:
    """The figure that the verdict rests on, and its interval."""
    if result.batches:
        return result.batches.within_auc, *result.batches.within_interval
    return result.auc, *result.auc_interval


def _on_fresh_samples(design: Design, n_fits: int, seed: int, **options) -> np.ndarray:
    """A row a fit to a new study: its AUC on new samples, then the share right in each class."""
    rng, population = generator(design, seed, 1), design.population(FRESH_PER_CLASS)
    rows = []
    for _ in range(n_fits):
        X, y, groups, batches = design.draw(rng)
        model = design.classifier(**options).fit(X, y, groups=groups, batches=batches).lock()
        X, y, _, batches = population.draw(rng)
        scores = model.formula.scores(model.values(X))
        auc = model.outcome.measure(y, scores, batches)
        rows.append([auc, *np.bincount(y, model.calibration.calls(scores) == y) / FRESH_PER_CLASS])
    return np.array(rows)


def on_noise(design: Design, n_sets: int, seed: int) -> dict[str, float]:
    results = _validations(
        design,
        n_sets,
        seed,
        n_splits=NOISE_SPLITS,
        n_permutations=PERMUTATIONS,
        splits_per_permutation=SPLITS_PER_PERMUTATION,
        baselines=design.kind == "covariate",
    )
    rows = [(r.p_value <= 0.05, _estimate(r)[0], r.verdict.level == "evidence") for r in results]
    significant, auc, evidence = np.mean(rows, axis=0)
    return {"significant": significant, "auc": auc, "evidence": evidence}


def coverage(design: Design, n_sets: int, seed: int) -> dict[str, float]:
    truth, *true_rates = _on_fresh_samples(design.at_training_size(), TRUTH_FITS, seed).mean(axis=0)
    estimates, rates_covered = [], []
    for result in _validations(design, n_sets, seed, n_splits=COVERAGE_SPLITS, n_permutations=0):
        estimates.append(_estimate(result))
        if len(design.sizes) == 2:
            bounds = np.array([result.specificity_interval, result.sensitivity_interval])
            rates_covered.append((bounds[:, 0] <= true_rates) & (true_rates <= bounds[:, 1]))
    estimate, low, high = np.transpose(estimates)
    return {
        "truth": truth,
        "estimate": estimate.mean(),
        "coverage": np.mean((low <= truth) & (truth <= high)),
        "too_high": np.mean(low > truth),
        "width": np.mean(high - low),
        "spread": np.ptp(np.quantile(estimate, [0.025, 0.975])),
        "rates": np.mean(rates_covered) if rates_covered else np.nan,
    }


def specificity_reached(design: Design, n_sets: int, seed: int) -> dict[str, float]:
    auc, specificity, sensitivity = _on_fresh_samples(
        design, n_sets, seed, specificity=SPECIFICITY
    ).T
    return {
        "auc": auc.mean(),
        "specificity": specificity.mean(),
        "tenth": np.quantile(specificity, 0.1),
        "sensitivity": sensitivity.mean(),
    }
