"""The files behind a path, each with a stamp that changes whenever its content does."""

import glob
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from incdb.errors import MissingError, SourceError

Format = Literal["parquet", "csv"]
Stamps = dict[str, str]

SUFFIXES: dict[Format, tuple[str, ...]] = {
    "parquet": (".parquet", ".parq", ".pq"),
    "csv": (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".csv.zst", ".dat", ".dat.gz"),
}

_NO_VALUE = ("", "NULL", "__HIVE_DEFAULT_PARTITION__")

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND


def format_of(address: str) -> Format:
    """Tell the format from the files' names. Parquet wins in a folder that holds both."""
    names = [path.lower() for path in _matches(address)]
    for file_format, suffixes in SUFFIXES.items():
        if any(name.endswith(suffixes) for name in names):
            return file_format
    if not names or Path(address).is_dir():
        raise _nothing_at(address)
    raise SourceError(f"{address} is named neither like Parquet (.parquet) nor like CSV (.csv).")


def stamps(address: str, file_format: Format) -> Stamps:
    """List the files. Finding none is an error: an unmounted folder is not a deletion."""
    paths = [path for path in _matches(address) if path.lower().endswith(SUFFIXES[file_format])]
    if not paths:
        raise _nothing_at(address)
    found = {path: _status(path) for path in sorted(paths)}
    _outwait_tick(max(status.st_ctime_ns for status in found.values()))
    return {path: _stamp(status) for path, status in found.items()}


def require_unchanged(listed: Stamps) -> None:
    for path, stamp in listed.items():
        if _stamp(_status(path)) != stamp:
            raise SourceError(f"{path} changed while it was being read. Try again.")


def partitions(path: str) -> dict[str, str | None]:
    """The columns that Hive-style folders, such as `store=7`, give a file."""
    pairs = (folder.split("=") for folder in Path(path).parent.parts if folder.count("=") == 1)
    return {unquote(k): None if v in _NO_VALUE else unquote(v) for k, v in pairs if k}


def _matches(address: str) -> Iterator[str]:
    path = Path(address)
    if path.is_file():
        yield address
    elif path.is_dir():
        yield from _walk(address)
    else:
        # `Path.glob` takes no absolute pattern, and would match hidden files.
        matches = glob.glob(address, recursive=True)  # noqa: PTH207
        for match in matches:
            if Path(match).is_file():
                yield match
            elif "**" not in address:
                yield from _walk(match)


def _walk(folder: str) -> Iterator[str]:
    """Skip what writers keep their unfinished work in: names that start with `.` or `_`."""
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise SourceError(f"Cannot list {folder}: {error.strerror}.") from error
    for entry in entries:
        if entry.name.startswith(".") or (entry.name.startswith("_") and "=" not in entry.name):
            continue
        if entry.is_dir():
            yield from _walk(entry.path)
        else:
            yield entry.path


def _status(path: str) -> os.stat_result:
    try:
        return Path(path).stat()
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}.") from error


def _stamp(status: os.stat_result) -> str:
    """The change time gives away a rewrite that keeps the size and restores the modified time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _outwait_tick(newest: int) -> None:
    """A file rewritten within one tick of the file system's clock would keep its stamp."""
    tick = _FINE_TICK if newest % _SECOND else _COARSE_TICK
    time.sleep(min(max(newest + tick - time.time_ns(), 0), tick) / _SECOND)


def _nothing_at(address: str) -> MissingError:
    if Path(address).is_dir():
        return MissingError(f"There are no Parquet or CSV files in the folder {address}.")
    return MissingError(f"There is no file or folder at {address}.")
