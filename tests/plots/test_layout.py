"""Whatever the names, a figure's text is literal, inside the figure, and clear of other text."""

from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from rocpanel import InputError, plots
from rocpanel.plots.text import any_glyphs, fitted, width
from tests.report.results import HOSTILE_MARKERS, result

# Each figure, on the results that give it the most awkward text.
FIGURES = {
    "signal": "roc_curve permutation_test split_aucs auc_by_size calibration selection_frequency "
    "markers_by_class scores_by_class coefficient_path cv_curve",
    "multiclass": "roc_curve baselines auc_by_size markers_by_class scores_by_class",
    "ordered": "roc_curve scores_by_class",
    "clinical": "permutation_test baselines batches",
    "tgdr": "coefficient_path largest_gradient",
    "ptifs": "cv_curve selection_trace",
    "evaluate": "marker_shifts",
    "pairwise": "pairs",
}


def visible_texts(chart):
    (axes,) = chart.axes
    texts = [*axes.texts, axes.xaxis.label, axes.yaxis.label]
    texts += [text for legend in chart.legends for text in legend.get_texts()]
    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
        texts += [label for place, label in ticks if low - 1e-9 <= place <= high + 1e-9]
    return [text for text in texts if text.get_text()]


def svg_texts(chart):
    tree = ElementTree.fromstring(chart.to_svg())
    return [element.text for element in tree.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("kind", FIGURES)
def test_no_text_is_cut_off_or_overlaps(kind):
    for name in FIGURES[kind].split():
        chart = getattr(plots, name)(result(kind))
        canvas = FigureCanvasAgg(chart)
        with any_glyphs():
            canvas.draw()
            boxes = [(text.get_text(), text.get_window_extent()) for text in visible_texts(chart)]
        for text, box in boxes:
            assert chart.bbox.padded(0.5).count_contains(box.corners()) == 4, (name, text)
        for (first, a), (second, b) in combinations(boxes, 2):
            assert not a.padded(-0.5).overlaps(b), (name, first, second)


def test_names_stay_literal_on_an_axis_and_in_a_legend():
    analysis = result("signal")
    short = [name for name in HOSTILE_MARKERS if len(name) < 35 and name.isprintable()]
    assert set(short) <= set(svg_texts(plots.markers_by_class(analysis)))
    assert analysis.model.classes[0] in svg_texts(plots.markers_by_class(analysis))
    named = set(analysis.model.markers[:6]) & set(short)
    assert named and named <= set(svg_texts(plots.coefficient_path(analysis)))


@given(st.text(max_size=300), st.floats(0.5, 3))
def test_any_name_is_made_to_fit(name, inches):
    label = fitted(name, inches)
    assert width(label) <= inches and label.isprintable()


def test_long_names_that_differ_at_the_end_stay_apart():
    stem = "Inter-alpha-trypsin inhibitor heavy chain H4 precursor, isoform "
    assert fitted(stem + "1", 2) != fitted(stem + "2", 2)


def test_a_figure_is_free_of_pyplot_and_changes_no_setting(tmp_path):
    before = dict(dict.items(matplotlib.rcParams))
    chart = plots.roc_curve(result("noise").validation)
    chart.savefig(tmp_path / "roc.pdf")
    assert "<svg" in chart._repr_svg_()
    assert isinstance(chart, Figure) and chart.canvas.manager is None
    assert dict(dict.items(matplotlib.rcParams)) == before


@pytest.mark.parametrize(
    ("draw", "kind", "need"),
    [
        (plots.permutation_test, "tgdr", "permutations"),
        (plots.auc_by_size, "tgdr", "PanelClassifier"),
        (plots.calibration, "multiclass", "two classes"),
        (plots.batches, "signal", "batches"),
        (plots.largest_gradient, "signal", "TGDRClassifier"),
        (plots.selection_trace, "signal", "PTIFSClassifier"),
    ],
)
def test_a_figure_that_does_not_apply_says_what_it_needs(draw, kind, need):
    with pytest.raises(InputError, match=need):
        draw(result(kind))
