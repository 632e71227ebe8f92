"""What a cell holds, and the words that stand in for a value."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rocpanel.common.arrays import Floats
from rocpanel.readers.cells.numbers import Marks, as_cells, matches, parse_numbers

# A number; one like 1.234 or 1,234; and then the words, of which the first is a number that keeps
# its spelling, such as the id 001.
NUMBER, DOUBTFUL_POINT, DOUBTFUL_COMMA, SPELLED, MISSING, BELOW, ABOVE, TEXT = range(8)
DOUBTFUL = {".": DOUBTFUL_POINT, ",": DOUBTFUL_COMMA}

# A dash is not among these, since a label or a stain may be + or -.
NO_VALUE = re.compile(
    r"|na|n/a|n\.a\.?|-?nan|<na>|null|missing|[.?]+|#(n/a|num!|value!|div/0!|ref!|name\?|null!)",
    re.IGNORECASE,
)
_LIMIT = r"(l?lo[dq]|dl|ql|detection( limit)?|range|min|oor)"
_STATED_LIMIT = r"^[<>\x{2264}\x{2265}]=?\s*([-+]?[\d.,]*\d([eE][-+]?\d+)?)$"
_PATTERNS = {
    BELOW: rf"[<\x{{2264}}]=? ?{_LIMIT}|below {_LIMIT}|l?lo[dq]|oor ?<|n[./]?[dfq]\.?"
    r"|b(dl|lq|ql|lo[dq])|filtered|undetected|undetectable|not (detected|found)",
    ABOVE: rf"[>\x{{2265}}]=? ?(u?lo[dq]|max)|oor ?>|above ({_LIMIT}|ulo[dq])|alq|ulo[dq]",
    # Undetermined is a high cycle number in one qPCR export, and a low quantity in another.
    MISSING: rf"{NO_VALUE.pattern}|[-.?\x{{2013}}\x{{2014}}]+|{_LIMIT}|none|undetermined"
    r"|not (measured|done|tested|available)",
}


def classify(words: pa.Array, is_number: np.ndarray) -> np.ndarray:
    """What each word stands for."""
    limit = matches(words, _STATED_LIMIT)
    meanings = {content: matches(words, f"(?i)^({text})$") for content, text in _PATTERNS.items()}
    meanings[BELOW] |= limit & matches(words, r"^[<\x{2264}]")
    meanings[ABOVE] |= limit
    return np.select([is_number, *meanings.values()], [SPELLED, *meanings], TEXT).astype(np.int8)


def word_values(words: np.ndarray | list[str], marks: Marks) -> Floats:
    """The number that each word spells, or the limit that it states, as `<0.5` does; or NaN."""
    return parse_numbers(pc.replace_substring_regex(as_cells(words), _STATED_LIMIT, r"\1"), marks)
