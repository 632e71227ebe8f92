from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TRAIN = "run table.csv --samples sheet.csv --label label --case case --out out"


def scores(rocpanel, arguments):
    assert rocpanel(f"score out/model.json {arguments} --out scores.csv --force").status == 0
    return pd.read_csv("scores.csv")["score"].to_numpy()


@pytest.fixture
def values(cohort):
    cohort[["sample", "label"]].to_csv("sheet.csv", index=False)
    return cohort.set_index("sample").filter(like="m").T.reset_index(drop=True)


def test_a_renumbered_and_reordered_export_gets_the_same_scores(rocpanel, values):
    def save(name, rows, drift):
        masses, times = 100 + rows // 2 * 50.0, 1 + rows % 2 * 2.0
        table = values.loc[rows].add_suffix(".mzML Peak area")
        table.insert(0, "row retention time", times + 0.03 * drift)
        table.insert(0, "row m/z", masses * (1 + 2e-6 * drift))
        table.set_axis(range(1, 13)).to_csv(name, index_label="row ID")

    save("table.csv", np.arange(12), drift=0)
    save("again.csv", np.random.default_rng(0).permutation(12), drift=1)
    assert rocpanel(TRAIN).status == 0
    np.testing.assert_array_equal(scores(rocpanel, "again.csv"), scores(rocpanel, "table.csv"))


def test_a_joined_file_is_part_of_the_run_and_of_scoring(rocpanel, refused, values):
    values.index = [f"g{j}" for j in values.index]
    values[2:].to_csv("table.csv", index_label="gene")
    values[:2].T[::-1].to_csv("more.csv")
    values.to_csv("whole.csv", index_label="gene")
    assert rocpanel(f"{TRAIN} --join more.csv").status == 0
    joined = scores(rocpanel, "table.csv --join more.csv")
    np.testing.assert_array_equal(joined, scores(rocpanel, "whole.csv"))
    Path("more.csv").write_text(
        Path("more.csv").read_text().replace("1", "2", 1).replace("g2", "h")
    )
    assert "--force" in refused(f"{TRAIN} --join more.csv")


def test_a_name_that_was_ambiguous_is_not_scored_from_its_namesake(rocpanel, refused, values):
    table = values.T.set_axis(["TPM1", *"abcdefghij", "TPM1"], axis=1)
    table.to_csv("table.csv")
    table.iloc[:, 1:].to_csv("second.csv")
    table.iloc[:, :-1].to_csv("first.csv")
    Path("mapping.csv").write_text("TPM1,TPM1\n")
    assert rocpanel(f"{TRAIN} --include TPM1 --n-markers 1").status == 0
    assert "'TPM1' is ambiguous" in refused("score out/model.json second.csv --out scores.csv")
    chosen = scores(rocpanel, "first.csv --mapping mapping.csv")
    np.testing.assert_array_equal(chosen, scores(rocpanel, "table.csv"))


def test_counts_and_intensities_are_joined_each_on_its_own_scale(rocpanel, values):
    place = {"Chr": 1, "Start": 1, "End": 9, "Strand": "+", "Length": 9}
    counts = pd.concat([pd.DataFrame(place, index=values.index), values.round()], axis=1)
    counts[2:].add_prefix("g", axis=0).to_csv("table.csv", index_label="Geneid")
    proteins = values[:2].add_prefix("P", axis=0).add_prefix("Intensity ")
    proteins.to_csv("more.csv", index_label="Protein IDs")
    assert rocpanel(f"{TRAIN} --join more.csv --n-markers 2").status == 0
    assert set(pd.read_csv("out/panel.csv").iloc[:, 0]) == {"P0", "P1"}
    assert np.isfinite(scores(rocpanel, "table.csv --join more.csv")).all()
