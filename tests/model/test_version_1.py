"""Files that release 0.1.0 wrote, each with samples and the scores that it gave them."""

from pathlib import Path

import pandas as pd
import pytest

from rocpanel import load_model
from rocpanel.model import save_model

FILES = sorted(Path(__file__).with_name("version_1").glob("*.json"))


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_released_file_gives_the_scores_that_it_always_gave(file, saved_again, tmp_path):
    model = load_model(file)
    table = pd.read_csv(file.with_suffix(".csv"), dtype={"expected_call": str})
    if saved_again:
        save_model(model, tmp_path / "model.json")
        model = load_model(tmp_path / "model.json")
    scores = model.score(table).drop(columns=["sample", "warning"]).add_prefix("expected_")
    expected = table.filter(like="expected_")
    pd.testing.assert_frame_equal(scores, expected, check_dtype=False, rtol=1e-12, atol=1e-12)
