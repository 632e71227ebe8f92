import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError, PanelClassifier, load_model
from rocpanel.model import save_model
from tests.model.cohorts import counts, intensities, with_covariates

SCORE = """
import sys, pandas, rocpanel
model, table = rocpanel.load_model("model.json"), pandas.read_pickle("new.pickle")
model.score(table.iloc[:, ::-1]).to_pickle("all.pickle")
model.score(table.iloc[[7]]).to_pickle("one.pickle")
assert not {"numba", "sklearn"} & set(sys.modules)
"""


@pytest.fixture
def path(tmp_path):
    PanelClassifier(n_markers=3).fit(*intensities()).save(tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (intensities(), {"case": 0, "specificity": 0.9}),
        (intensities(), {"floor": np.int64(300), "ceiling": 9000, "zero_is_missing": True}),
        (intensities(n_classes=3), {}),
        (intensities(n_classes=3), {"order": [2, 1, 0]}),
        (counts(), {}),
        ((with_covariates(*intensities()), intensities()[1]), {"covariates": ["age", "centre"]}),
    ],
)
def test_a_loaded_model_scores_exactly_as_the_saved_one(tmp_path, data, options):
    X, y = data
    model = PanelClassifier(**options).fit(X, y).lock()
    save_model(model, tmp_path / "a.json")
    loaded = load_model(tmp_path / "a.json")
    pd.testing.assert_frame_equal(loaded.score(X), model.score(X), check_exact=True)
    save_model(loaded, tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def test_a_new_process_gives_the_same_scores_without_the_compiler(path):
    new = intensities(seed=1)[0]
    new.to_pickle(path.parent / "new.pickle")
    subprocess.run([sys.executable, "-c", SCORE], cwd=path.parent, check=True)
    expected = PanelClassifier(n_markers=3).fit(*intensities()).lock().score(new)
    assert pd.read_pickle(path.parent / "all.pickle").equals(expected)
    assert pd.read_pickle(path.parent / "one.pickle").iloc[0].tolist() == expected.iloc[7].tolist()


def test_the_file_alone_is_enough_to_score_by_hand(path):
    file, new = json.loads(path.read_text()), intensities(seed=1)[0]
    score = 0
    for term, weight in zip(file["terms"], file["weights"][0], strict=True):
        logged = math.asinh(new.loc["s0", term["name"]] / term["log_knee"])
        u = (logged - term["centre"]) / term["spread"]
        score += weight * (u / math.sqrt(1 + u * u) if term["squash"] else u)
    logit = file["logit_slopes"][1][0] * score + file["logit_intercepts"][1]
    found = load_model(path).score(new).iloc[0]
    assert [found["score"], found["probability"]] == pytest.approx(
        [score, 1 / (1 + np.exp(-logit))]
    )


def test_a_newer_file_asks_for_an_upgrade(path):
    path.write_text('{"format_version": 99, "something": "else"}')
    with pytest.raises(InputError, match=r"model\.json has format version 99.*Upgrade"):
        load_model(path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.pop("weights"), "weights"),
        (lambda file: file["weights"][0].pop(), "weights"),
        (lambda file: file["logit_slopes"].pop(), "logit_slopes"),
        (lambda file: file["terms"][0].update(spread=0), "spread"),
        (lambda file: file["terms"][0].update(centre="1"), "centre"),
        (lambda file: file["terms"][0].update(level="a"), "level"),
        (lambda file: file["terms"][0].update(name="other"), "markers"),
        (lambda file: file["terms"][0].update(file["terms"][1]), "terms"),
        (lambda file: file["classes"].reverse(), "case"),
        (lambda file: file.update(classes=["1", "1"]), "classes"),
        (lambda file: file.update(cut_off=None), "cut_off"),
        (lambda file: file.update(cut_off=math.nan), "malformed"),
        (lambda file: file.update(floor=2, ceiling=1), "floor"),
        (lambda file: file.update(library=["other"]), "library"),
        (lambda file: file.update(cutoff=1), "cutoff"),
    ],
)
def test_a_damaged_field_is_named(path, damage, cause):
    file = json.loads(path.read_text())
    damage(file)
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match=rf"model\.json is damaged.*{cause}"):
        load_model(path)


def test_what_is_no_model_is_refused(path):
    whole = path.read_bytes()
    for content in (b"", whole[:300], b"\x80\x04\x95", b"a,b\n1,2", b"[1]", b'{"auc": 0.9}'):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged or is not a model file"):
            load_model(path)
    for other in (path.parent, path.parent / "absent.json"):
        with pytest.raises(InputError, match="Cannot read"):
            load_model(other)


def test_a_file_saved_again_by_a_windows_editor_loads(path):
    markers = load_model(path).markers
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_model(path).markers == markers
