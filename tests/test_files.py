import csv
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.common.files import write_atomically, write_csv

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    write_atomically(tmp_path / "out", b"old")
    write_atomically(tmp_path / "out", "µg")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"out": b"\xc2\xb5g"}


def test_an_interrupted_write_keeps_the_old_file(tmp_path, monkeypatch):
    def write_half(path, data):
        path.write_text(data[:2].decode())
        raise KeyboardInterrupt

    write_atomically(tmp_path / "out", "old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "out", "newer")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["absent/out", "folder", "file/out"])
def test_a_path_that_cannot_be_written_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=f"Cannot write .*{Path(name).name}"):
        write_atomically(tmp_path / name, "text")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "folder"]


@posix
def test_a_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_atomically(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "text"


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(tmp_path / "pipe", "text")
        assert reader.read() == b"text"
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_stays_text_and_numbers_stay_numbers(tmp_path, dtype):
    names = pd.Series(["=1+1", "@x", "-a", "a\r=1", 'a,"b"', "001", None], dtype=dtype)
    table = pd.DataFrame({"+name": names, "value": [-1.5, np.nan, 0.1 + 0.2, 1, 2, 3, 4]})
    before = table.copy()
    write_csv(tmp_path / "out.csv", table)
    with (tmp_path / "out.csv").open(newline="") as file:
        text, numbers = zip(*csv.reader(file), strict=True)
    assert text == ("'+name", "'=1+1", "'@x", "'-a", "a\r=1", 'a,"b"', "001", "")
    assert numbers[:4] == ("value", "-1.5", "", "0.30000000000000004")
    pd.testing.assert_frame_equal(table, before)
