"""A path to numbered lines of text, unpacked and decoded on the way."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import chardet

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.readers.limits import MAX_LINE_CHARACTERS, check_packing
from rocpanel.readers.request import Account

Lines = Iterator[tuple[int, str]]

_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0": "xls",
    b"\x89HDF": "hdf5",
}
_UNPACKERS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
# A table has too few letters to tell one older encoding from another.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"
_DETECTION_BYTES = 1 << 20
# What a Mac, or a delivery such as Olink's, puts in an archive beside its table.
_BESIDE_A_TABLE = re.compile(r"^__MACOSX/|readme[^/]*$|checksum[^/]*$|\.pdf$", re.IGNORECASE)
_RDS = re.compile(rb"X\n\0\0\0[\2\3]|A\n[23]\n\d{6}\n\d{6}\n")
_START_BYTES = 64
_NOT_READ = {
    rb"RD[AX][23]\n": ("an R workspace", "one table, saved with saveRDS"),
    rb"<Header>": ("one lane's NanoString RCC file", "the table of counts that nSolver exports"),
    rb"<\?xml|<(indexed)?mzx?ML": ("XML, as raw spectra are", "a table of peaks, as CSV"),
    rb"BEGIN IONS": ("an MGF file of spectra", "the table of peaks that came with it"),
    rb"\^(DATABASE|SERIES|DATASET) =": ("GEO's SOFT format", "the series matrix"),
    rb"%%MatrixMarket": ("a Matrix Market file, with no names", "the data as h5ad"),
    rb'\{\s*"': ("JSON, as BIOM and the Workbench write it", "the same as a table of text"),
    rb"\$FL[23]|<stata_dta>": ("an SPSS or Stata file", "the table as CSV"),
}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path.name} is cut off or damaged ({cause}). Copy or export it again.")


def cut_off(source: str, expected: str) -> InputError:
    return InputError(f"{source} ends before {expected}, so it is cut off. Download it again.")


def until(lines: Lines, marker: str, source: str, expected: str) -> Lines:
    """The lines before the first that starts with the pattern `marker`, which must come."""
    starts = re.compile(f'"?({marker})', re.IGNORECASE).match
    for line in lines:
        if starts(line[1]):
            return
        yield line
    raise cut_off(source, expected)


def container(path: Path) -> str:
    """How a file is packed, by its first bytes and whatever its name says."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from None
    if not start:
        raise InputError(f"{path.name} is empty. Copy or export it again.")
    if not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Save the table to a file and give that.")
    kind = next((kind for magic, kind in _SIGNATURES.items() if start.startswith(magic)), "plain")
    if kind == "zip":
        try:
            with zipfile.ZipFile(path) as archive:
                return "xlsx" if "xl/workbook.xml" in archive.namelist() else kind
        except DAMAGE as error:
            raise damaged(path, error) from None
    return kind


class _Unpacked(io.RawIOBase):
    """A packed file's bytes, refused as soon as they outgrow the packed ones."""

    def __init__(self, name: str, packed: IO[bytes], stream: Any) -> None:
        self._name, self._packed, self._stream = name, packed, stream
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._count += count
        check_packing(self._name, self._packed.tell(), self._count)
        return int(count)


def _only_member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not _BESIDE_A_TABLE.search(member.filename)
    ]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise InputError(
            f"{name} is an archive of {listing(archive.namelist())}, not one open table. "
            "Unpack the table, or save it as xlsx or CSV, and give that file."
        )
    return members[0]


def _numbered(text: io.TextIOWrapper, name: str) -> Lines:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name}, line {number}, is past the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Check that the file is a table."
            )
        yield number, line


@contextmanager
def open_bytes(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    """A file's bytes, unpacked if it is packed."""
    kind = container(path)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(io.BufferedReader(io.FileIO(path), _DETECTION_BYTES))
            if kind == "zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                unpacker = archive.open(_only_member(archive, path.name))
            elif kind in _UNPACKERS:
                unpacker = _UNPACKERS[kind](file)
            else:
                yield file
                return
            unpacked = _Unpacked(path.name, file, stack.enter_context(unpacker))
            yield io.BufferedReader(unpacked, _DETECTION_BYTES)
        except (*DAMAGE, NotImplementedError) as error:
            raise damaged(path, error) from None


def content(path: Path) -> str:
    """What a file is once unpacked: text, xlsx, xls, parquet, hdf5 or rds."""
    if (kind := container(path)) in ("xlsx", "xls", "hdf5"):
        return kind
    with open_bytes(path) as stream:
        start = stream.read(_START_BYTES)
    for pattern, (format, instead) in _NOT_READ.items():
        if re.match(rb"(\xef\xbb\xbf)?" + pattern, start):
            raise InputError(f"{path.name} is {format}, which is not read. Give {instead}.")
    return "parquet" if start.startswith(b"PAR1\x15") else "rds" if _RDS.match(start) else "text"


@contextmanager
def open_lines(path: Path, encoding: str | None, account: Account) -> Iterator[Lines]:
    """The lines of a text file, each with its number and its line end."""
    with open_bytes(path) as stream:
        codec = (
            encoding
            or chardet.detect(
                stream.peek(), max_bytes=_DETECTION_BYTES, include_encodings=_ENCODINGS.split()
            )["encoding"]
        )
        if codec is None:
            raise InputError(
                f"{path.name} is a binary file, and not a workbook, Parquet, rds or h5ad. "
                "Export the table as CSV."
            )
        if codec == "ascii":
            codec = "utf-8"  # Only the start was seen.
        if not encoding and not codec.lower().startswith("utf"):
            account.warnings.append(
                f"{path.name} is not Unicode and was read as {codec}. "
                "If its names look wrong, give --encoding."
            )
        try:
            text = io.TextIOWrapper(stream, encoding=codec)
        except LookupError:
            raise InputError(
                f"--encoding {codec!r} is not known. Try utf-8, utf-16 or cp1252."
            ) from None
        try:
            with text:
                yield _numbered(text, path.name)
        except UnicodeError:
            raise InputError(
                f"{path.name} is not all {codec} text. Give --encoding (cp1252 for Excel on "
                "Windows), or save it as UTF-8."
            ) from None
