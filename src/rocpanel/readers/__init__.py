"""People's files as they are, read into one kind of study."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from rocpanel.common.errors import InputError
from rocpanel.readers.assembly import assemble
from rocpanel.readers.recognition import read_layout
from rocpanel.readers.request import Account, Request
from rocpanel.study import Study

__all__ = ["read_study"]

Values = str | int | Iterable[str | int] | None


def _as_texts(values: Values) -> tuple[str, ...]:
    if values is None:
        return ()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (str(values),)
    return tuple(str(value) for value in values)


def _conditions(where: Values | Mapping[str, Values]) -> dict[str, tuple[str, ...]]:
    if isinstance(where, Mapping):
        return {str(column): _as_texts(values) for column, values in where.items()}
    conditions: dict[str, tuple[str, ...]] = {}
    for condition in _as_texts(where):
        column, equals, value = (part.strip() for part in condition.partition("="))
        if not column or not equals:
            raise InputError(f"--where takes COLUMN=VALUE, not {condition!r}.")
        conditions[column] = (*conditions.get(column, ()), value)
    return conditions


def read_study(
    path: str | PathLike[str],
    *,
    label: str | None = None,
    case: Values = None,
    control: Values = None,
    multiclass: bool = False,
    order: Values = None,
    samples: str | PathLike[str] | None = None,
    id: str | None = None,
    where: Values | Mapping[str, Values] = None,
    exclude: Values = (),
    group: str | None = None,
    batch: str | None = None,
    covariates: Values = (),
    measured: Values = (),
    markers: Values = (),
    orientation: str | None = None,
    long: Values = None,
    sheet: str | None = None,
    layer: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Study:
    """Read a study from a file in any supported format, which is recognised from its content.

    Parameters
    ----------
    label : the column, or row, that holds the classes. With no label and no classes named,
        `y` is None. A CLS file and a MetaboAnalyst table have their own.
    case, control : the values of `label` in each class; several are pooled. 0/1 and true/false
        need neither. With more than two values both are needed.
    multiclass, order : keep every class; or these, from least to most diseased.
    samples : a sample sheet, joined by id, or a CLS file.
    id : the column of sample ids, in the table or the sheet, where it is not found unasked.
    where : "COLUMN=VALUE", or a mapping. A sample must have one of the values of each column.
    exclude : names or glob patterns of columns that are never markers.
    group, batch : the column of patients or matched pairs, and that of sites or runs.
    covariates : clinical columns, numbers or text, which become the last columns of `X`.
    measured : columns that are real measurements although they look like an id or the label.
    markers : the names that a locked model needs. Only a hint: they need not be in the file.
    orientation : "rows" or "columns", for where the samples are, if the file leaves it open.
    long : the sample, feature and value columns of a table that has a row for each value.
    sheet : the sheet of a workbook, where more than one could hold the study.
    layer : a layer of an h5ad file (or "raw"), or a block of MaxQuant intensities.
    decimal : "." or ",", where no number in the file settles it.
    encoding : the text encoding, where it is not found unasked.

    Raises
    ------
    InputError : with the file, the row or column, and the remedy.
    """
    request = Request(
        label=label,
        case=_as_texts(case),
        control=_as_texts(control),
        multiclass=multiclass,
        order=_as_texts(order),
        samples=None if samples is None else Path(samples).expanduser(),
        id=id,
        where=_conditions(where),
        exclude=_as_texts(exclude),
        group=group,
        batch=batch,
        covariates=_as_texts(covariates),
        measured=_as_texts(measured),
        markers=_as_texts(markers),
        orientation=orientation,
        long=_as_texts(long),
        sheet=sheet,
        layer=layer,
        decimal=decimal,
        encoding=encoding,
    )
    account = Account()
    layout, sample_sheet = read_layout(Path(path).expanduser(), request, account)
    return assemble(layout, request, sample_sheet, account)
