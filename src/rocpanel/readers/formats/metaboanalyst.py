"""MetaboAnalyst's layout: the classes come straight after the sample names, either way round."""

import re
from dataclasses import replace

import numpy as np

from rocpanel.common.names import fold
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement
from rocpanel.readers.names import LABEL_HEADING
from rocpanel.readers.request import Account, Request


def set_label_aside(arranged: Arrangement, request: Request, account: Account) -> Arrangement:
    """Set the table's own label aside, if it has one. A label of 0 and 1 is then never a marker."""
    after_names = 1 if arranged.orientation == IN_ROWS else 0
    if len(arranged.names) < 2 or arranged.columns[0] != after_names:
        return arranged
    name, values = arranged.names[0], arranged.text(0)
    if fold(name) in map(fold, request.markers + request.measured + request.covariates):
        return arranged
    distinct = set(values) - {""}
    numbers, words = arranged.cells.census(arranged.rows, arranged.columns[:1])
    coded = len(distinct) <= 10 and all(re.fullmatch(r"-?\d+(\.0)?", value) for value in distinct)
    asked = request.wants_labels and not request.outcome_column
    if LABEL_HEADING.fullmatch(name):
        is_label = coded or words[0] > numbers[0]
    else:
        is_label = 1 < len(distinct) < len(values) and (words[0] > numbers[0] or (coded and asked))
    if not is_label or not name or name in arranged.names[1:]:
        return arranged
    if asked:
        account.notes.append(f"The classes are from {name!r}, which follows the sample names.")
    return replace(
        arranged,
        names=arranged.names[1:],
        columns=np.delete(arranged.columns, 0),
        annotations=arranged.annotations | {name: values},
        own_label=name,
    )
