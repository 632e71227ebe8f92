"""Faults of the machine that can be staged within one process."""

import errno
import json
import os
import sqlite3
from pathlib import Path
from pickle import PicklingError

import pytest

from rocpanel.cli.commands import run
from rocpanel.validation.trials.job import Job

RUN = "run cohort.csv --label label --case case --out out"


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


def caused_by(error, cause):
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError(), "not enough memory"),
        (RuntimeError("can't start new thread"), "not enough memory"),
        (caused_by(OSError("no library"), OSError("failed to map segment")), "not enough memory"),
        (caused_by(PicklingError(), OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))), "is full"),
    ],
)
def test_the_machines_faults_are_named(refused, monkeypatch, error, cause):
    monkeypatch.setattr(Job, "run", failing(error))
    message = refused(RUN)
    assert cause in message and "same command again to resume" in message


def test_a_bug_is_not_blamed_on_the_machine(rocpanel, monkeypatch):
    monkeypatch.setattr(Job, "run", failing(RuntimeError("a bug")))
    with pytest.raises(RuntimeError, match="a bug"):
        rocpanel(RUN)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("figures", Path.touch),
        ("figures", lambda path: path.symlink_to("nowhere")),
        ("panel.csv", Path.mkdir),
    ],
)
def test_what_is_in_the_way_is_refused_before_the_fit(refused, monkeypatch, name, make):
    Path("out").mkdir()
    make(Path("out", name))
    monkeypatch.delattr(run, "analyse")
    assert f"{Path('out', name)} is " in refused(f"{RUN} --force")
    assert [path.name for path in Path("out").iterdir()] == [name]


def test_a_disk_that_fills_at_the_end_loses_nothing(rocpanel, refused, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", failing(OSError(errno.ENOSPC, "No space left")))
        message = refused(RUN)
    assert "Free some space, and run the same command again" in message and "Choose" not in message
    assert [path.name for path in Path("out").iterdir()] == [".rocpanel"]
    assert "Resuming: 4 of 4" in rocpanel(RUN).err


def test_a_disk_that_fills_among_the_splits_loses_nothing(rocpanel, refused, reported, monkeypatch):
    connect = sqlite3.connect

    def cramped(path):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 6")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        message = refused(f"{RUN} --splits 40")
    assert "Free some space" in message and "Delete" not in message
    assert "Resuming" in rocpanel(f"{RUN} --splits 40").err


def test_results_name_files_and_none_of_their_folders(cohort, rocpanel, tmp_path):
    private = tmp_path / "confidential"
    (private / "labels").mkdir(parents=True)
    cohort.drop(columns="label").to_csv(private / "study.csv", index=False)
    cohort[["sample", "label"]].to_csv(private / "labels" / "study.csv", index=False)
    files = f"'{private / 'study.csv'}' --samples '{private / 'labels' / 'study.csv'}'"
    assert rocpanel(f"run {files} --label label --case case --out '{private / 'out'}'").status == 0
    summary = json.loads((private / "out" / "summary.json").read_text())
    assert list(summary["inputs"]) == ["study.csv", "study (2).csv"]
    assert summary["command"].startswith("rocpanel run study.csv ")
    for path in (private / "out").rglob("*.*"):
        assert path.is_dir() or b"confidential" not in path.read_bytes(), path
