"""Finished splits on disk, so that a run that was stopped can go on where it was."""

import sqlite3
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import joblib
import msgspec
import numpy as np

from rocpanel.errors import InputError
from rocpanel.validation.job import Job, Outcome, Trial
from rocpanel.version import __version__

Finished = list[tuple[Trial, Outcome]]

_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda array: (array.dtype.str, array.tolist()))
_DECODER = msgspec.msgpack.Decoder(Finished, dec_hook=lambda _, pair: np.array(pair[1], pair[0]))


def _fingerprint(job: Job) -> str:
    # A pickle's bytes depend on which objects are shared and on what has been cached, so the hash
    # is of a tree of the declared fields.
    def declared(value: object) -> object:
        if is_dataclass(value) and not hasattr(value, "get_params"):
            return type(value).__name__, [declared(getattr(value, f.name)) for f in fields(value)]
        return joblib.hash(value)

    baselines = list(job.baselines)
    return str(joblib.hash((__version__, declared(replace(job, baselines={})), baselines)))


class Journal:
    """An SQLite file, which survives a kill. Work for other data or options is never reused."""

    def __init__(self, path: str | Path, job: Job) -> None:
        self._key = _fingerprint(job)
        try:
            self._database = sqlite3.connect(path)
            self._database.execute("CREATE TABLE IF NOT EXISTS finished (job TEXT, outcomes BLOB)")
        except sqlite3.Error as error:
            raise InputError(
                f"Cannot keep progress in {path} ({error}). Delete or move it."
            ) from None

    def read(self) -> Finished:
        rows = self._database.execute("SELECT outcomes FROM finished WHERE job = ?", [self._key])
        return [pair for (blob,) in rows for pair in _DECODER.decode(blob)]

    def add(self, finished: Finished) -> None:
        with self._database:
            self._database.execute(
                "INSERT INTO finished VALUES (?, ?)", [self._key, _ENCODER.encode(finished)]
            )

    def close(self) -> None:
        self._database.close()
