"""MetaboAnalyst's layout: the classes come straight after the sample names, either way round."""

import re
from dataclasses import replace

import numpy as np

from rocpanel.common.names import fold
from rocpanel.readers.layout import IN_ROWS, Layout
from rocpanel.readers.names import LABEL_HEADING
from rocpanel.readers.request import Account, Request


def set_label_aside(layout: Layout, request: Request, account: Account) -> Layout:
    """The layout with its own label, if it has one. A label of 0 and 1 is then never a marker."""
    after_names = 1 if layout.orientation == IN_ROWS else 0
    if len(layout.names) < 2 or layout.columns[0] != after_names:
        return layout
    name, values = layout.names[0], layout.text(0)
    if fold(name) in map(fold, request.markers + request.measured + request.covariates):
        return layout
    distinct = set(values) - {""}
    numbers, words = layout.cells.census(layout.rows, layout.columns[:1])
    coded = len(distinct) <= 10 and all(re.fullmatch(r"-?\d+(\.0)?", value) for value in distinct)
    asked = request.wants_labels and not request.label
    if LABEL_HEADING.fullmatch(name):
        is_label = coded or words[0] > numbers[0]
    else:
        is_label = 1 < len(distinct) < len(values) and (words[0] > numbers[0] or (coded and asked))
    if not is_label or not name or name in layout.names[1:]:
        return layout
    if asked:
        account.notes.append(f"The classes are from {name!r}, which follows the sample names.")
    return replace(
        layout,
        names=layout.names[1:],
        columns=np.delete(layout.columns, 0),
        annotations=layout.annotations | {name: values},
        own_label=name,
    )
