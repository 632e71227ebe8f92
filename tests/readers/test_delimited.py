import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.readers.files import delimited
from tests.readers.writers import random_study

CLEAN = """\
sample,label,IL-6 µg,Größe
s1,case,1.5,1200.25
s2,control,-2.25,30
s3,case,0.004,4
s4,control,7,5000
"""
HEADER, BODY = CLEAN.split("\n", 1)
LABELLED = {"label": "label", "case": "case"}


def zipped(data, *names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


def european(text):
    return text.replace(",", ";").replace(".", ",")


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": european(CLEAN),
    "decimal commas and tabs": european(CLEAN).replace(";", "\t"),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"').replace("5000", '"5,000"'),
    "thousands points": european(CLEAN).replace("1200", "1.200").replace("5000", "5.000"),
    "thousands spaces": CLEAN.replace("1200", "1\u00a0200").replace("5000", "5 000"),
    "exponents": CLEAN.replace("0.004", "4E-03").replace("5000", "+5e3"),
    "minus sign": CLEAN.replace("-2", "\u22122"),
    "sep line": "sep=;\n" + european(CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on header": HEADER + ",\n" + BODY,
    "empty rows": "\n\n" + CLEAN.replace("\ns3", "\n,,,\n  \ns3") + "\n\n",
    "title": "Serum study, 2024\n\n" + CLEAN,
    "padded title": "Serum study,,,\nExported,today,,\n,,,\n" + CLEAN,
    "full-width title": "Serum,study,draft,two\n" + CLEAN,
    "comments": "# made by a, b, c and d\n# twice\n" + CLEAN + "# the end\n",
    "merged headings": ",,Markers,\n" + CLEAN,
    "units": HEADER + "\n,,ng/l,cm\n" + BODY,
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "total and footnote": CLEAN + "Total,,6.254,6234.25\n* measured twice,,,\n",
    "header again": CLEAN.replace("s3", HEADER + "\ns3"),
    "heading case": CLEAN.replace("sample,label", "SAMPLE , Label"),
    "accents apart": CLEAN.replace("ö", "o\u0308"),
    "pandas index": ","
    + HEADER
    + "\n"
    + "".join(f"{i},{row}\n" for i, row in enumerate(BODY.split())),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN, "table.csv", "__MACOSX/._table.csv"),
}


@pytest.mark.parametrize("options", [LABELLED, {}], ids=["labelled", "unlabelled"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_ordinary_variant_gives_the_clean_result(read, variant, options):
    study = read(VARIANTS[variant], **options)
    assert list(study.X.index) == ["s1", "s2", "s3", "s4"]
    assert study.X.to_dict("list") == {
        "IL-6 µg": [1.5, -2.25, 0.004, 7],
        "Größe": [1200.25, 30, 4, 5000],
    }
    assert study.y.tolist() == [1, 0, 1, 0] if options else study.y is None


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_the_short_header_of_write_table_shifts_nothing(read, separator):
    text = '"label"_"a b"_"c"\n"s 1"_"case"_1.5_2\n"s 2"_"healthy, old"_3_NA\n"s 3"_"case"_5_6\n'
    study = read(text.replace("_", separator), **LABELLED)
    assert list(study.X.index) == ["s 1", "s 2", "s 3"]
    assert study.classes == ("healthy, old", "case")
    assert list(study.X) == ["a b", "c"]
    np.testing.assert_array_equal(study.X, [[1.5, 2], [3, np.nan], [5, 6]])


def test_spaces_separate_where_every_comma_is_a_decimal_mark(read):
    study = read("label A B\ns1 case 1,5 2,5\ns2 x 3,5 4,5\n", **LABELLED)
    assert study.X.to_numpy().tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_quoted_cells_may_hold_separators_quotes_and_line_ends(read):
    study = read('id,"a,""b""",note,c\ns1,1,"two\nlines",2\ns2,3,5" disc,4\n')
    assert study.X.to_dict("list") == {'a,"b"': [1, 3], "c": [2, 4]}
    assert study.metadata["note"].tolist() == ["two lines", '5" disc']


@pytest.mark.parametrize("separator", ",\t")
def test_ditto_marks_do_not_swallow_rows(read, separator):
    text = 'id,A,note\ns1,1,ok\ns2,2,"\ns3,3,ok\ns4,4,"\ns5,5,ok\n'
    with pytest.raises(InputError, match=r"line 3, has a quote.*ditto"):
        read(text.replace(",", separator))


def test_lists_in_cells_do_not_pass_for_the_separator(read):
    study = read("gene,s1,s2\nP1;P2;P3;P4,1,2\nP5;P6;P7;P8,3,4\n")
    assert list(study.X) == ["P1;P2;P3;P4", "P5;P6;P7;P8"]


@pytest.mark.parametrize(
    "text",
    [
        "id;a\ns1;1,234\ns2;12\n",
        "id;a\ns1;1.234\ns2;12\n",
        "id\ta\ns1\t1,234\ns2\t12\n",
        "id\ta\ns1\t1.234\ns2\t987\n",
    ],
)
def test_a_mark_that_could_be_either_is_asked_about(read, text):
    with pytest.raises(InputError, match=r"'1.234'.*--decimal"):
        read(text)
    values = {read(text, decimal=mark).X.iloc[0, 0] for mark in ".,"}
    assert values == {1.234, 1234}


@pytest.mark.parametrize("places", [(0, 299), (299, 0), (150, 151), (0, 1)])
def test_the_whole_file_settles_a_mark_in_any_order_of_rows(read, monkeypatch, places):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 200)
    cells = ["7"] * 300
    cells[places[0]], cells[places[1]] = "1.234", "2,5"
    study = read("id;a;b\n" + "".join(f"s{i};1;{cell}\n" for i, cell in enumerate(cells)))
    assert study.X["b"].iloc[list(places)].tolist() == [1234, 2.5]


def test_a_file_with_both_decimal_marks_has_no_thousands(read):
    text = "id\ta\tb\ns1\t1.5\t2,5\ns2\t2.25\t{}\n"
    assert read(text.format("3")).X["b"].tolist() == [2.5, 3]
    with pytest.raises(InputError, match="--decimal"):
        read(text.format("3,125"))


def test_masses_with_decimal_commas_get_their_usual_names(read):
    assert list(read("id;1689,49\ns1;1,5\n").X) == ["1689.49"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-2.25,30", "30", "line 3, has 3 cells where the header has 4"),
        ("-2.25", "-2,25", "line 3, has 5 cells where the header has 4"),
        ("s2,", '"s2,', "line 3, has a quote that is not closed"),
        ("s2,", ",", "line 3, has values and no sample id"),
        ("IL-6 µg", "", "column 3, has numbers and no name"),
    ],
)
def test_a_row_that_does_not_fit_is_named(read, old, new, message):
    with pytest.raises(InputError, match=f"table.csv, {message}"):
        read(CLEAN.replace(old, new), **LABELLED)


def test_an_encoding_can_be_given_and_a_guess_is_reported(read):
    text = "id,белок\ns1,1\n"
    assert list(read(text.encode("cp1251"), encoding="cp1251").X) == ["белок"]
    assert "--encoding" in read(CLEAN.encode("cp1252")).warnings[0]
    assert not read(CLEAN).warnings
    with pytest.raises(InputError, match="not all utf-8 text"):
        read(CLEAN.encode("cp1252"), encoding="utf-8")
    with pytest.raises(InputError, match="'klingon' is not known"):
        read(CLEAN, encoding="klingon")


def test_an_archive_of_several_files_is_refused(read):
    with pytest.raises(InputError, match=r"archive of 'a\.csv', 'b\.csv'"):
        read(zipped(CLEAN, "a.csv", "b.csv"))


def test_many_blocks_give_what_one_does(read, monkeypatch):
    X, labels = random_study(40, 30, gaps=0.1)
    text = pd.concat([labels, X], axis=1).to_csv(na_rep="NA")
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 500)
    np.testing.assert_array_equal(read(text, **LABELLED).X, X)
    with pytest.raises(InputError, match="line 41, has 31 cells"):
        read(text[: text.rindex(",")], **LABELLED)
