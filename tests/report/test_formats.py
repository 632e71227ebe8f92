import pytest

from rocpanel.report.formats import FILTERS


@pytest.mark.parametrize(
    ("style", "value", "expected"),
    [
        ("p_value", 1 / 201, "0.0050"),
        ("p_value", 1 / 100_001, "0.000010"),
        ("p_value", 0.0513, "0.051"),
        ("signed", -0.0001, "0.000"),
        ("signed", -0.25, "\N{MINUS SIGN}0.250"),
        ("measure", 12345.6, "12,346"),
        ("measure", 0.012345, "0.0123"),
        ("fixed", None, "\N{EN DASH}"),
        ("target", 0.995, "99.5%"),
        ("in_words", ["a"], "a"),
        ("in_words", ["a", "b", "c"], "a, b and c"),
        ("in_words", range(14), "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and 2 more"),
    ],
)
def test_formats(style, value, expected):
    assert FILTERS[style](value) == expected
