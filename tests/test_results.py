import json
from pathlib import Path

import pandas as pd
import pytest

from rocpanel import InputError
from rocpanel.common.results import ResultsFolder, save_table


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results" / "first"


def write(out, run_id, *names, force=False, inputs=()):
    with ResultsFolder(out, run_id, inputs, force).claim(["summary.json"]) as staging:
        assert not list(staging.iterdir())
        (staging / "summary.json").write_text(json.dumps({"run_id": run_id}))
        for name in names:
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(run_id)


def contents(out):
    files = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
    shown = (file for file in files if file.parts[0] not in (".rocpanel", "summary.json"))
    return {file.as_posix(): (out / file).read_text() for file in shown}


def test_a_different_run_is_refused_before_its_work(out):
    write(out, "a", "model.json")
    with pytest.raises(InputError, match="--force"), ResultsFolder(out, "b", (), False).claim([]):
        pytest.fail("the work began")
    write(out, "a", "model.json")
    assert contents(out) == {"model.json": "a"}


def test_force_removes_stale_files_and_none_of_the_users(out):
    write(out, "a", "model.json", "figures/old.svg", "figures/edited.svg", "pair/report.html")
    for name in ("notes.txt", "figures/mine.svg", "figures/edited.svg"):
        (out / name).write_text("mine")
    write(out, "b", "model.json", "figures/new.svg", force=True)
    assert contents(out) == {
        "model.json": "b",
        "figures/new.svg": "b",
        **dict.fromkeys(["notes.txt", "figures/mine.svg", "figures/edited.svg"], "mine"),
    }
    assert not (out / "pair").exists()


@pytest.mark.parametrize("earlier", [("panel.csv",), ()], ids=["edited", "foreign"])
def test_a_users_file_in_the_way_needs_force(out, earlier):
    write(out, "a", *earlier)
    (out / "panel.csv").write_text("mine")
    with pytest.raises(InputError, match=r"panel\.csv was edited, or was not written by"):
        write(out, "a", "panel.csv")
    assert contents(out) == {"panel.csv": "mine"}


def test_an_input_survives_force(out):
    write(out, "a", "model.json")
    with pytest.raises(InputError, match="is an input"):
        write(out, "b", "model.json", force=True, inputs=[out / "model.json"])
    write(out, "b", force=True, inputs=[out / "model.json"])
    assert contents(out) == {"model.json": "a"}


def test_a_failure_leaves_the_earlier_results_and_keeps_finished_work(out):
    write(out, "a", "model.json")
    folder = ResultsFolder(out, "b", (), True)
    with pytest.raises(KeyboardInterrupt), folder.claim([]) as staging:
        folder.checkpoint.touch()
        (staging / "model.json").write_text("half")
        raise KeyboardInterrupt
    assert contents(out) == {"model.json": "a"} and folder.checkpoint.exists()
    write(out, "b", "model.json", force=True)
    assert not folder.checkpoint.exists()


def test_a_stop_among_the_moves_leaves_no_summary_and_is_mended_by_repeating(out, monkeypatch):
    write(out, "a", "model.json", "report.html")
    move = Path.replace

    def stop_at_the_report(source, target):
        if target.name == "report.html":
            raise KeyboardInterrupt
        return move(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_at_the_report)
        write(out, "b", "model.json", "report.html", force=True)
    assert not (out / "summary.json").exists()
    write(out, "b", "model.json", "report.html", force=True)
    assert contents(out) == {"model.json": "b", "report.html": "b"}


def test_two_runs_cannot_share_a_folder(out):
    with ResultsFolder(out, "a", (), False).claim([]), pytest.raises(InputError, match="Another"):
        write(out, "b")


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="must be a folder"):
        write(tmp_path / "file", "a")
    with pytest.raises(InputError, match="Cannot write"):
        write(tmp_path / "file" / "below", "a")


def test_a_table_replaces_only_itself_unless_forced(out):
    path, one, two = out / "scores.csv", pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]})
    save_table(path, one, (), force=False)
    save_table(path, one, (), force=False)
    with pytest.raises(InputError, match="--force"):
        save_table(path, two, (), force=False)
    with pytest.raises(InputError, match="is an input"):
        save_table(path, two, [out / ".." / "first" / "scores.csv"], force=True)
    with pytest.raises(InputError, match="is a folder"):
        save_table(out, two, (), force=True)
    assert path.read_text() == "a\n1\n"
    save_table(path, two, (), force=True)
    assert path.read_text() == "a\n2\n"
