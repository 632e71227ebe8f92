import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.model import match_markers
from rocpanel.study import Schema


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


def test_a_peak_is_matched_by_mass_and_time_together():
    peaks = ["150.12780@3.190", "150.12800@1.080", "150.14000@1.052", "150.12775@1.220"]
    assert sources(peaks, ["150.12773@1.052"]) == ["150.12800@1.080"]
    assert sources(["150.128_1.08", "150.128_3.2"], ["150.1277_1.05"]) == ["150.128_1.08"]
    with pytest.raises(InputError, match=r"unmatched.*10 ppm and 0.2 min.*--rt-window"):
        sources(peaks[:1], ["150.12773@1.052"])
    assert sources(peaks[:1], ["150.12773@1.052"], rt_window=3) == peaks[:1]
    with pytest.raises(InputError, match="ambiguous"):
        sources(["150.12773@1.000", "150.12773@1.100"], ["150.12773@1.052"])


@pytest.mark.parametrize(
    ("marker", "column"),
    [
        ("IL-6", "IL.6"),
        ("X1007_s_at", "1007_s_at"),
        ("ENSG00000141510.16", "ENSG00000141510.18"),
        ("ENSG00000141510", "ENSG00000141510.18"),
        ("P1;P2", "P1;P3"),
    ],
)
def test_a_near_name_is_offered_and_taken_only_on_request(marker, column):
    with pytest.raises(InputError, match=f"{marker} may be {column}.*--near-names"):
        sources(["other", column], [marker])
    assert sources(["other", column], [marker], near_names=True) == [column]


def test_two_near_names_are_no_match():
    table = pd.DataFrame(columns=["IL.6", "IL 6"])
    assert "IL-6" not in match_markers(table, ["IL-6"], near_names=True).table


@pytest.mark.parametrize("marker", ["TPM1", "TPM1.1"])
def test_a_name_that_was_ambiguous_needs_its_namesake_or_a_mapping(marker):
    schema = Schema(ambiguous=frozenset([marker]))
    with pytest.raises(InputError, match="'TPM1' is ambiguous"):
        sources(["TPM1", "A"], [marker], schema=schema)
    assert sources(["TPM1", "TPM1.1"], [marker], schema=schema) == [marker]
    assert sources(["TPM1"], [marker], schema=schema, mapping={marker: "TPM1"}) == ["TPM1"]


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
