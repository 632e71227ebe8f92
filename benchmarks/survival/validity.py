"""The p-value and the intervals, on simulated follow-ups."""

import numpy as np

from rocpanel import SurvivalPanel, roc, validate
from rocpanel.simulate import proportional_hazards

N_SAMPLES, N_FEATURES, N_SPLITS, PERMUTATIONS = 120, 100, 15, 19
TRUTH_FITS, FRESH_SAMPLES = 200, 1000
EFFECTS = {"noise": (), "weak": (0.5, -0.5), "strong": (0.8, -0.8, 0.8)}


def row(effect: str, censored: float, n_studies: int) -> dict[str, float]:
    rng = np.random.default_rng([list(EFFECTS).index(effect), round(100 * censored)])

    def draw(n: int) -> tuple[np.ndarray, np.ndarray]:
        design = {"effects": EFFECTS[effect], "censored": censored, "random_state": rng}
        return proportional_hazards(n, N_FEATURES, **design)

    def on_fresh_samples() -> float:
        panel, (X, y) = SurvivalPanel().fit(*draw(N_SAMPLES * 2 // 3)), draw(FRESH_SAMPLES)
        return roc.concordance(y["event"], y["time"], panel.predict(X))

    is_noise = not EFFECTS[effect]
    truth = 0.5 if is_noise else float(np.mean([on_fresh_samples() for _ in range(TRUTH_FITS)]))
    options = {"n_splits": N_SPLITS, "n_permutations": PERMUTATIONS * is_noise, "n_jobs": 1}
    options |= {"splits_per_permutation": 1, "random_state": rng, "progress": False}
    results = (validate(SurvivalPanel(), *draw(N_SAMPLES), **options) for _ in range(n_studies))
    value, low, high, p = np.array([(r.auc, *r.auc_interval, r.p_value or 1) for r in results]).T
    return {
        "truth": truth,
        "mean estimate": value.mean(),
        "covered": np.mean((low <= truth) & (truth <= high)),
        "p ≤ 0.05": np.mean(p <= 0.05) if is_noise else np.nan,
    }
