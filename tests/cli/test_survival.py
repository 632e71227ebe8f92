import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocpanel.simulate import proportional_hazards

OUTCOME = "--time months --event status"


def write(name, seed, n=150, **options):
    X, y = proportional_hazards(n, 12, random_state=seed, **options)
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(X).add_prefix("m").rename(f"s{seed}_{{}}".format)
    table = table.assign(
        months=np.floor(20 * y["time"]),
        status=np.where(y["event"], "dead", "alive"),
        age=rng.normal(60, 9, n).round(1),
        site=rng.choice(["north", "south", "west"], n),
        sex=rng.choice(["F", "M"], n),
    )
    table.to_csv(name, index_label="sample")
    return table


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def test_the_whole_job(rocpanel, refused):
    table, _ = write("first.csv", 1), write("second.csv", 2)
    n_events = int((table["status"] == "dead").sum())
    assert f"{n_events} events" in rocpanel(f"inspect first.csv {OUTCOME}").out
    design = "--covariate age --batch site --subgroup sex --compare m11"
    status, out, _ = rocpanel(f"run first.csv {OUTCOME} {design} --horizon 24 --out run")
    assert status == 0 and "AUC at 24" in out and "nan" not in out
    run = summary("run")
    assert 0.5 < run["concordance_interval"][0] < run["concordance"] == run["auc"]
    assert (run["n_events"], run["horizon"], run["error"]) == (n_events, 24, None)
    assert run["risk_groups"][0]["observed"] < run["risk_groups"][1]["low"]
    features = pd.read_csv("run/features.csv", index_col=0)
    assert set(features.index[features["q_value"] < 0.01]) == {"m0", "m1", "m2"}
    assert features["auc_high"]["m1"] < 0.5 < features["auc_low"]["m0"]
    assert (pd.read_csv("run/held_out.csv", index_col=0)["time"] == table["months"]).all()
    assert "Number at risk" in Path("run/figures/kaplan_meier.svg").read_text()
    assert "1 - EXP(-EXP(" in Path("run/report.html").read_text()

    light = "assert not {'numba', 'scipy', 'sklearn'} & set(sys.modules)"
    score = "main('score run/model.json second.csv --out scores.csv'.split())"
    code = f"import sys; from rocpanel.cli import main; {score}; {light}"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    evaluate = "evaluate run/model.json second.csv --out new"
    assert rocpanel(f"{evaluate} {OUTCOME} --compare m11").status == 0
    assert summary("new")["concordance"] > 0.7 and summary("new")["hazard_ratio_interval"][0] > 1
    assert summary("new")["comparisons"][0]["low"] > 0.1
    scores, again = pd.read_csv("scores.csv"), pd.read_csv("new/scores.csv")
    pd.testing.assert_frame_equal(again[scores.columns], scores)
    assert "event" in rocpanel("plan run/model.json").out

    assert "--time and --event" in refused(f"{evaluate} --label sex --case F")
    assert "--time and --event" in refused(evaluate)
    assert "keeps the horizon" in refused(f"{evaluate} {OUTCOME} --horizon 12")


def test_cohorts_are_left_out_and_the_panel_moves_to_a_new_assay(rocpanel):
    markers = [f"m{j}" for j in range(12)]
    for seed, name in enumerate(("a", "b", "c", "reference", "new")):
        table = write(f"{name}.csv", seed, 120 if seed < 3 else 300, censored=0.3 * (seed != 1))
        table[markers] = table[markers] * (1 + min(seed, 3)) + 10 * min(seed, 3)
        if seed > 2:  # sicker patients
            table["months"] //= 3
        if name == "reference":
            table.loc[table.index[:50], "status"] = ""
        table.to_csv(f"{name}.csv", index_label="sample")
    assert rocpanel(f"run a.csv b.csv c.csv {OUTCOME} --horizon 8 --out run").status == 0
    assert min(row["auc"] for row in summary("run")["cohorts"]["by_cohort"]) > 0.7

    def error_of_the_mean_risk(options, name):
        assert (
            rocpanel(f"transfer run/model.json reference.csv {options} --out {name}.json")[0] == 0
        )
        assert rocpanel(f"evaluate {name}.json new.csv {OUTCOME} --out {name}").status == 0
        assert summary(name)["concordance"] > 0.7 and summary(name)["horizon"] == 8
        found = summary(name)["calibration"]
        return abs(found["mean_predicted"] - found["mean_observed"])

    assert error_of_the_mean_risk(OUTCOME, "followed") < 0.06 < error_of_the_mean_risk("", "blind")
    assert json.loads(Path("followed.json").read_text())["transfers"][0]["n_unlabelled"] == 50

    table.assign(months=30 * table["months"] + 1).to_csv("days.csv", index_label="sample")
    assert "same unit" in rocpanel(f"evaluate blind.json days.csv {OUTCOME} --out days").err


def test_a_study_with_no_censoring_runs_by_tgdr(rocpanel):
    write("all.csv", 1, 90, censored=0)
    assert rocpanel(f"run all.csv {OUTCOME} --batch site --method tgdr --out run").status == 0
    assert summary("run")["n_events"] == 90 and summary("run")["batches"]["within_auc"] > 0.65
    write("other.csv", 2)
    assert "as much at risk" in rocpanel("transfer run/model.json other.csv --out moved.json").out


@pytest.mark.parametrize("option", ["--method ptifs", "--specificity 0.9", "--cut-off probability"])
def test_options_for_classes_are_refused(refused, option):
    write("first.csv", 1)
    assert "not for a time to an event" in refused(f"run first.csv {OUTCOME} {option} --out run")
