import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.model import match_markers


def sources(columns, needed=("3896.64",), **options):
    """The column that each needed name is read from."""
    table = match_markers(pd.DataFrame([columns], columns=columns), needed, **options).table
    return [table[name].iloc[0] for name in needed]


@pytest.mark.parametrize("peak", ["3897.1", "mz_3897.1", "m/z 3897.1", "X3897.1", 3897.1])
def test_a_peak_within_the_tolerance_is_matched(peak):
    assert sources(["age", "3910", peak], ppm=200) == [peak]


def test_a_match_is_reported():
    match = match_markers(pd.DataFrame({"3897.1": [1]}), ["3896.64"], ppm=200)
    assert match.notes == ("Marker 3896.64 was read from column 3897.1.",)


def test_a_peak_beyond_it_is_unmatched():
    with pytest.raises(InputError, match=r"3896.64 is unmatched.*nearest is 3910, 3,429 ppm"):
        sources(["3910", "5000"], ppm=200)


def test_two_close_peaks_are_ambiguous_unless_one_is_chosen():
    peaks = ["3896.3", "3897.1"]
    with pytest.raises(InputError, match=r"ambiguous: peaks 3896.3, 3897.1"):
        sources(peaks, ppm=200)
    assert sources(peaks, ppm=200, mapping={"3896.64": "3897.1"}) == ["3897.1"]
    assert sources([*peaks, "3896.64"], ppm=200) == ["3896.64"]


def test_a_mapping_may_swap_names():
    assert sources(["a", "b", "c"], ["a", "b", "c"], mapping={"a": "b", "b": "a"}) == [
        "b",
        "a",
        "c",
    ]


@pytest.mark.parametrize(
    ("needed", "options", "message"),
    [
        (["a"], {"mapping": {"a": "z"}}, "the table lacks: 'z'"),
        (["a", "b"], {"mapping": {"a": "b"}}, "'b' matches more than one"),
        (["100.01", "99.99"], {"ppm": 200}, "'100' matches more than one"),
        (["a"], {"ppm": 0}, "ppm must be above 0"),
    ],
)
def test_what_cannot_be_matched_is_named(needed, options, message):
    with pytest.raises(InputError, match=message):
        sources(["b", "100"], needed, **options)
