"""Two designs that make noise look like a panel, and how `groups` and `batches` expose them.

No feature here has anything to do with the disease, so an honest AUC is near 0.5.
"""

import numpy as np

from rocpanel import PanelClassifier, validate

rng = np.random.default_rng(0)
classifier = PanelClassifier(n_markers=10)

# Each of 40 patients is measured three times.
patient = np.repeat(np.arange(40), 3)
X = rng.normal(size=(40, 300))[patient] + 0.1 * rng.normal(size=(120, 300))
y = patient % 2
by_sample = validate(classifier, X, y, n_permutations=0)
by_patient = validate(classifier, X, y, groups=patient, n_permutations=0)
print(f"Replicates on both sides of a split: AUC {by_sample.auc:.2f}")
print(f"Each patient on one side only:       AUC {by_patient.auc:.2f}", end="\n\n")

# One site saw most of the cases, and its instrument reads 20 features high.
y = np.repeat([0, 1], 100)
site = np.where(rng.random(200) < 0.85, y, 1 - y)
X = rng.normal(size=(200, 300))
X[:, :20] += 2 * site[:, None]
unaware = validate(classifier, X, y, n_permutations=0)
aware = validate(classifier, X, y, batches=site, n_permutations=0)
print(f"Site ignored:     AUC {unaware.auc:.2f}")
print(f"Site alone:       AUC {aware.batches.batch_auc:.2f}")
low, high = aware.batches.within_interval
print(f"Within each site: AUC {aware.batches.within_auc:.2f} ({low:.2f} to {high:.2f})")
