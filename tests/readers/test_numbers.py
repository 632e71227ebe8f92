import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rocpanel.readers.cells.numbers import Marks, parse_numbers

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(FINITE, min_size=1), st.sampled_from(".,"), st.sampled_from(["", " "]))
def test_every_float_is_read_back_exactly(numbers, mark, padding):
    cells = [padding + repr(number).replace(".", mark) for number in numbers]
    assert parse_numbers(cells, Marks(mark)).tolist() == numbers


@given(st.lists(st.text("0123456789.eE+-/x", max_size=5), min_size=1))
def test_a_cell_is_a_number_where_python_says_so(cells):
    def literal(cell):
        try:
            return float(cell)
        except ValueError:
            return np.nan

    np.testing.assert_array_equal(parse_numbers(cells, Marks()), [*map(literal, cells)])
