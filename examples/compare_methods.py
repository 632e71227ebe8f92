"""The three methods, and any scikit-learn classifier, on the same splits of simulated data."""

import pandas as pd
from sklearn.linear_model import LogisticRegression

from rocpanel import PanelClassifier, PTIFSClassifier, TGDRClassifier, simulate, validate

X, y, shifted = simulate.shifted_normal(50, 50, 500, fraction=0.01, shift=1.0, random_state=0)

classifiers = {
    "Default": PanelClassifier(),
    "TGDR": TGDRClassifier(),
    "PTIFS": PTIFSClassifier(),
    "Ridge on every feature": LogisticRegression(),
}
# One seed gives every classifier the same splits.
results = {
    name: validate(classifier, X, y, n_splits=100, n_permutations=0, random_state=0)
    for name, classifier in classifiers.items()
}

table = pd.DataFrame(
    [(result.auc, *result.auc_interval, result.error) for result in results.values()],
    index=list(results),
    columns=["held-out AUC", "low", "high", "error"],
)
print(table.round(3), end="\n\n")
print("Truly shifted:", *(f"x{position}" for position in shifted))
print("Share of splits in which the default method chose each feature:")
print(results["Default"].selection_frequency.head(8).round(2).to_string())
