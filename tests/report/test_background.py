from concurrent.futures import wait

import pandas as pd
import pytest

from rocpanel.report import background
from rocpanel.report.figures import draw_run
from tests.report.results import result


@pytest.mark.parametrize("drawn_by", ["the other process", "this one"])
def test_figures_are_the_same_and_in_order_whoever_draws_them(drawn_by):
    analyses = [result("signal"), result("noise")]
    with background.BackgroundFigures(2) as drawing:
        for analysis in analyses:
            drawing.start(analysis)
        if drawn_by == "the other process":
            assert not wait([future for _, future in drawing._started], 120).not_done
        found = drawing.finish()
    for figures, expected in zip(found, map(draw_run, analyses), strict=True):
        assert list(figures) == list(expected)
        for name, picture in figures.items():
            assert picture.svg == expected[name].svg
            pd.testing.assert_frame_equal(picture.data, expected[name].data)
