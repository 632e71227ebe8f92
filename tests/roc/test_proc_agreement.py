"""Agreement with R's pROC on the aSAH study."""

import json

import pandas as pd
import pytest

from rocpanel import roc


def close(expected):
    return pytest.approx(expected, abs=1e-10, rel=0)


@pytest.fixture(scope="module")
def asah(public_data):
    table = pd.read_csv(public_data / "sets" / "asah.csv.gz")
    reference = json.loads((public_data / "reference" / "proc-asah.json").read_text())
    return table["label"] == "Poor", table, reference["values"]


@pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])
def test_one_marker(asah, marker):
    y, table, reference = asah
    scores, expected = table[marker], reference[marker]
    interval = roc.delong_interval(y, scores, method="wald")
    assert interval.auc == close(expected["auc"])
    assert interval.variance == close(expected["delong_variance"])
    assert [interval.low, interval.high] == close(expected["delong_ci95_wald"])
    area = "partial_auc_specificity_80_100"
    assert roc.partial_auc(y, scores, 0.8) == close(expected[area])
    assert roc.partial_auc(y, scores, 0.8, mcclish=True) == close(expected[f"{area}_mcclish"])
    point = vars(roc.youden_cutoff(y, scores)).copy()
    point["threshold"] = point.pop("cutoff")
    assert point == close(expected["youden"])


def test_the_paired_test(asah):
    y, table, reference = asah
    test = roc.delong_test(y, table["wfns"], table["s100b"])
    assert {"z": test.z, "p": test.p_value} == close(reference["paired_wfns_minus_s100b"])
