"""Putting results in place whole, without losing anything that was there."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.files import cannot_write, write_atomically, write_csv

_SUMMARY = "summary.json"
_REMEDY = "Choose another --out, or give --force to replace"
_MOVE = "Move it away and run the same command again, or choose another --out."

# The name and SHA-256 of each file that rocpanel wrote. One that was edited since is the user's.
Written = set[tuple[str, str]]


class _Summary(msgspec.Struct):
    run_id: str


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_table(path: Path, table: pd.DataFrame, inputs: Collection[Path], force: bool) -> None:
    with _writing(path), TemporaryDirectory() as scratch:
        write_csv(staged := Path(scratch, "table.csv"), table)
        save_file(path, staged.read_bytes(), inputs, force)


def save_file(path: Path, content: bytes, inputs: Collection[Path], force: bool) -> None:
    """Write a file, unless that would replace an input or, without `force`, other content."""
    with _writing(path):
        _require_replaceable(path, inputs)
        if path.exists() and not force and digest(path) != hashlib.sha256(content).hexdigest():
            raise InputError(f"{path} exists, with other content. {_REMEDY} it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path.resolve(), content)


class ResultsFolder:
    """The `--out` of one run. Its hidden `.rocpanel` holds unfinished work and a list of files."""

    def __init__(self, path: Path, run_id: str, inputs: Collection[Path], force: bool) -> None:
        self.path, self._run_id, self._inputs, self._force = path, run_id, inputs, force
        self._private = path / ".rocpanel"
        self._manifest = self._private / "written.json"
        self.checkpoint = self._private / "progress.sqlite"

    @contextmanager
    def claim(self, expected: Collection[str]) -> Iterator[Path]:
        """Yield an empty folder to write in, and then move its files into place.

        What stands in the way of the `expected` files, or of figures, is refused before the work.
        """
        from filelock import FileLock, Timeout  # here, to keep it out of the start of `score`

        staging, lock = self._private / "staging", FileLock(self._private / "lock", timeout=0)
        with _writing(self.path):
            if self.path.exists() and not self.path.is_dir():
                raise InputError(f"{self.path} is a file, and --out must be a folder.")
            _require_folder(self.path / "figures")
            self._require_room(expected)
            created = [folder for folder in self._private.parents if not folder.exists()]
            self._private.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another rocpanel is writing to {self.path}. Wait, or choose another --out."
                ) from None
        try:
            with _writing(self.path):
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir()
            yield staging
            with _writing(self.path):
                self._publish(staging)
                self.checkpoint.unlink(missing_ok=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.release()
            if not self.checkpoint.exists() and not self._manifest.exists():
                shutil.rmtree(self._private, ignore_errors=True)
                with suppress(OSError):
                    for folder in created:
                        folder.rmdir()

    def _publish(self, staging: Path) -> None:
        files = (path for path in staging.rglob("*") if path.is_file())
        new = {path.relative_to(staging).as_posix(): digest(path) for path in files}
        self._require_room(new)
        old = self._written()
        for name in new:  # before anything is changed, as a full disk may refuse a folder
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        # In this order, a kill at any point leaves no summary beside another run's files, and
        # nothing that the next run would not know for its own.
        self._record(old | set(new.items()))
        (self.path / _SUMMARY).unlink(missing_ok=True)
        for name in {name for name, _ in old} - new.keys():
            stale = self.path / name
            if self._is_own(name, old) and not _is_among(stale, self._inputs):
                stale.unlink()
                with suppress(OSError):
                    for folder in Path(name).parents[:-1]:
                        (self.path / folder).rmdir()
        for name in sorted(new, key=lambda name: name == _SUMMARY):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)  # if emptied above
            (staging / name).replace(self.path / name)
        self._record(set(new.items()))

    def _require_room(self, names: Collection[str]) -> None:
        for name in names:
            for folder in Path(name).parents[:-1]:
                _require_folder(self.path / folder)
            _require_replaceable(self.path / name, self._inputs)
        if self._force:
            return
        if self._earlier_run() not in (None, self._run_id):
            raise InputError(
                f"{self.path} holds the results of a run with other data or options. "
                f"{_REMEDY} them."
            )
        written = self._written()
        for name in names:
            if (self.path / name).exists() and not self._is_own(name, written):
                raise InputError(
                    f"{self.path / name} was edited, or was not written by rocpanel. {_REMEDY} it."
                )

    def _earlier_run(self) -> str | None:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode((self.path / _SUMMARY).read_bytes(), type=_Summary).run_id
        return None

    def _written(self) -> Written:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            return msgspec.json.decode(self._manifest.read_bytes(), type=Written)
        return set()

    def _record(self, written: Written) -> None:
        write_atomically(self._manifest, msgspec.json.encode(sorted(written)))

    def _is_own(self, name: str, written: Written) -> bool:
        path = self.path / name
        inside = path.resolve().is_relative_to(self.path.resolve())
        return inside and path.is_file() and (name, digest(path)) in written


def _is_among(path: Path, files: Collection[Path]) -> bool:
    return any(path.samefile(file) for file in files if file.exists())


def _require_folder(path: Path) -> None:
    if os.path.lexists(path) and not (path.is_dir() and os.access(path, os.W_OK | os.X_OK)):
        raise InputError(f"{path} is not a folder that results can be written in. {_MOVE}")


def _require_replaceable(path: Path, inputs: Collection[Path]) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device, not a file. {_MOVE}")
    if path.exists() and _is_among(path, inputs):
        raise InputError(f"{path} is an input, which is never overwritten. Choose another --out.")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error, "Choose another --out.") from None
