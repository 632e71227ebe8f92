import datetime

import numpy as np
import openpyxl
import pytest
import xlwt

from rocpanel import InputError
from rocpanel.readers import read_study

LABELLED = {"label": "label", "case": "case"}
HEADER = ["sample", "label", "A", 1689.49]
BODY = [[1, "case", 1.234, 4], ["002", "case", 2.5, 5], ["s3", "control", 3, 6]]
AS_TEXT = [[str(cell).replace(".", ",") for cell in row] for row in BODY]


@pytest.fixture
def book(tmp_path):
    def book(merge=(), **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cells in merge:
                sheet.merge_cells(cells)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return book


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": [HEADER, *BODY]},
        {"data": [["Serum study"], ["Exported", "today"], [], HEADER, *BODY]},
        {"data": [[], *([None, None, *row] for row in [HEADER, *BODY])]},
        {"data": [HEADER, BODY[0], [], *BODY[1:], ["* all fasting"]]},
        {"data": [HEADER, *AS_TEXT]},
        {"data": [HEADER, BODY[0], *AS_TEXT[1:]]},
        {"data": list(zip(HEADER, *BODY, strict=True))},
        {"notes": [["Made in", 2024]], "data": [HEADER, *BODY], "empty": []},
        {"data": [HEADER, *BODY], "merge": ["B2:B3"]},
        {"data": list(zip(HEADER, *BODY, strict=True)), "merge": ["B2:C2"]},
        {
            "data": [["sample", "label", "Markers"], HEADER, *BODY],
            "merge": ["A1:A2", "B1:B2", "C1:D1"],
        },
    ],
)
def test_every_ordinary_variant_gives_the_clean_result(book, sheets):
    study = read_study(book(**sheets), **LABELLED)
    assert study.X.to_dict("list") == {"A": [1.234, 2.5, 3], "1689.49": [4, 5, 6]}
    assert study.y.to_dict() == {"1": 1, "002": 1, "s3": 0}


def test_a_gene_turned_into_a_date_is_reported_and_not_guessed(book):
    study = read_study(book(data=[["gene", "a", "b"], [datetime.date(2024, 9, 2), 1, 2]]))
    assert list(study.X) == ["2024-09-02"]
    assert "dates for the names of 1 feature: '2024-09-02'" in study.warnings[0]


def test_a_value_turned_into_a_date_is_refused(book):
    path = book(data=[HEADER, *BODY, ["s4", "case", datetime.date(2024, 5, 1), 7]])
    with pytest.raises(InputError, match="sample 's4', feature 'A': '2024-05-01'"):
        read_study(path, **LABELLED)


def test_error_cells_are_missing_and_counted(book):
    study = read_study(book(data=[HEADER, *BODY, ["s4", "case", "#NUM!", 7]]), **LABELLED)
    assert np.isnan(study.X.loc["s4", "A"])
    assert "Read as missing: '#NUM!' (1)." in study.notes


def test_two_sheets_that_could_be_the_study_are_asked_about(book):
    path = book(train=[HEADER, *BODY], test=[HEADER, *BODY[1:]])
    with pytest.raises(InputError, match=r"'train', 'test'\. Name one with --sheet"):
        read_study(path, **LABELLED)
    assert len(read_study(path, sheet="TEST", **LABELLED).X) == 2
    with pytest.raises(InputError, match="no sheet 'other'"):
        read_study(path, sheet="other")


def test_one_workbook_can_hold_the_values_and_the_sample_sheet(book):
    path = book(
        people=[["id", "label", "age"], ["b", "control", 50], ["a", "case", 60]],
        values=[["gene", "a", "b"], *([f"G{i}", i, 2] for i in range(5))],
    )
    with pytest.raises(InputError, match="give the workbook as --samples too"):
        read_study(path, **LABELLED)
    study = read_study(path, samples=path, **LABELLED)
    assert study.X.shape == (2, 5)
    assert study.y.tolist() == [1, 0]


def save_with_stray_cell(path, place):
    workbook = openpyxl.Workbook()
    for row in [HEADER, *BODY]:
        workbook.active.append(row)
    workbook.active[place] = "x"
    workbook.save(path)
    return path


@pytest.mark.parametrize("place", ["XFD1048576", "CL1000000", "XFD500", "C1048576"])
def test_one_far_off_cell_is_refused_before_the_sheet_is_laid_out(tmp_path, monkeypatch, place):
    monkeypatch.delattr("rocpanel.readers.files.workbook.CalamineWorkbook")
    with pytest.raises(InputError, match=f"reaches row {int(place.lstrip('XFDCL')):,} .* stray"):
        read_study(save_with_stray_cell(tmp_path / "book.xlsx", place))


def test_a_stray_cell_that_costs_little_is_read(tmp_path):
    study = read_study(save_with_stray_cell(tmp_path / "book.xlsx", "Z5000"))
    assert study.X.to_numpy().tolist() == [[1.234, 4], [2.5, 5], [3, 6]]


def test_the_older_format_is_read_whatever_the_file_is_called(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for i, row in enumerate([["Serum study"], HEADER, *BODY]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    workbook.save(str(tmp_path / "book.csv"))
    assert read_study(tmp_path / "book.csv", **LABELLED).X["A"].tolist() == [1.234, 2.5, 3]
