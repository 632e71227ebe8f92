"""From a table to a report and a locked model, and from the model to scores for new samples.

Uses the breast cancer cohort that scikit-learn ships, and writes the folder `panel-example`.
"""

from pathlib import Path

from sklearn.datasets import load_breast_cancer

from rocpanel import PanelClassifier, analyse, evaluate, load_model, read_study
from rocpanel.report import write_run

folder = Path("panel-example")
folder.mkdir(exist_ok=True)

source = load_breast_cancer(as_frame=True)
table = source.data.assign(diagnosis=source.target_names[source.target])
new = table.sample(frac=1 / 3, random_state=0)
table.drop(new.index).to_csv(folder / "cohort.csv", index_label="sample")

study = read_study(folder / "cohort.csv", label="diagnosis", case="malignant")
analysis = analyse(study, PanelClassifier(n_markers=3))
write_run(analysis, folder)
print(analysis, end="\n\n")

model = load_model(folder / "model.json")
print(model.score(new).head(), end="\n\n")
print(evaluate(model, new, new["diagnosis"]), end="\n\n")
print(f"Report: {folder / 'report.html'}")
