"""Finished splits on disk, so that a run that was stopped can go on where it was."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from pickle import PicklingError

import joblib
import msgspec
import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.files import FREE_SPACE
from rocpanel.common.version import __version__
from rocpanel.validation.trials.job import Finished, Job

_ENCODER = msgspec.msgpack.Encoder(
    enc_hook=lambda array: (array.tobytes(), array.dtype.str, array.shape)
)
_DECODER = msgspec.msgpack.Decoder(
    Finished, dec_hook=lambda _, parts: np.frombuffer(*parts[:2]).reshape(parts[2])
)


def _fingerprint(job: Job) -> str:
    return str(joblib.hash((__version__, _digest(job))))


def _digest(value: object) -> object:
    # A pickle's bytes depend on which objects are shared and on what has been cached, so the hash
    # is of a tree of the declared fields.
    if is_dataclass(value) and not hasattr(value, "get_params"):
        return type(value).__name__, [_digest(getattr(value, f.name)) for f in fields(value)]
    if isinstance(value, dict):
        return [(key, _digest(item)) for key, item in value.items()]
    if isinstance(value, np.ndarray) and value.size:
        # A slab at a time, since an array that is a slice of another is copied to be hashed.
        axis = int(np.argmax(value.strides))
        return [
            joblib.hash(slab) for slab in np.array_split(value, 16 if value.ndim > 1 else 1, axis)
        ]
    try:
        return joblib.hash(value)
    except PicklingError:
        raise InputError(
            "A checkpoint needs an estimator that can be pickled, with no lambda or local "
            "function in it. Define those in a module, or leave checkpoint out."
        ) from None


class Journal:
    """An SQLite file, which survives a kill. Work for other data or options is never reused."""

    def __init__(self, path: str | Path, job: Job) -> None:
        self._path, self._key = path, _fingerprint(job)
        with self._naming_the_file():
            self._database = sqlite3.connect(path)

    def read(self) -> Finished:
        with self._naming_the_file():
            self._database.execute("CREATE TABLE IF NOT EXISTS finished (job TEXT, outcomes BLOB)")
            query = "SELECT outcomes FROM finished WHERE job = ?"
            rows = self._database.execute(query, [self._key])
            return [pair for (blob,) in rows for pair in _DECODER.decode(blob)]

    def add(self, finished: Finished) -> None:
        with self._naming_the_file(), self._database:
            self._database.execute(
                "INSERT INTO finished VALUES (?, ?)", [self._key, _ENCODER.encode(finished)]
            )

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            # SQLite reports a quota or a limit on a file's size as a failure to write.
            full = getattr(error, "sqlite_errorname", "").startswith(
                ("SQLITE_FULL", "SQLITE_IOERR")
            )
            remedy = FREE_SPACE if full else "Delete it, or choose another path."
            raise InputError(f"Cannot keep progress in {self._path} ({error}). {remedy}") from None
