"""Files on this machine's disks."""

import glob
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from incdb import paths
from incdb.errors import SourceError
from incdb.sources.files.filesystem import FileSystem, Stamps, changed_error

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // (50 if os.name == "nt" else 100)
"""The resolution of file times that have fractions of a second: 15.6 ms, or 10 ms on Linux."""
_COARSE_TICK = 2 * _SECOND


def absolute(path: str | os.PathLike[str]) -> str:
    """Make a path or a glob absolute, so that it means the same in any working directory."""
    given = paths.checked(path, "A source")
    parts = (Path.cwd() / given).parts
    fixed = len(parts) - len(given.parts)
    if ".." in parts:  # after a symbolic link, .. means the parent of the link's target
        fixed = len(parts) - parts[::-1].index("..")
    folder = os.path.realpath(Path(*parts[:fixed])) if fixed else ""
    return str(Path(folder if given.exists() else glob.escape(folder), *parts[fixed:]))


class Disk(FileSystem):
    separator = os.sep

    def __init__(self) -> None:
        self.columns = {}

    def split(self, address: str) -> tuple[str, list[str]]:
        root, parts = Path(), list(Path(address).parts)
        while parts:
            unescaped = re.sub(r"\[([*?[])\]", r"\1", parts[0])
            if os.path.lexists(root / parts[0]) or not glob.has_magic(parts[0]):
                root /= parts.pop(0)
            elif glob.escape(unescaped) == parts[0]:
                root, parts = root / unescaped, parts[1:]
            else:
                break
        return str(root), parts

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)  # noqa: PTH113, which is False where Path's raises

    def entries(self, folder: str) -> dict[str, bool] | None:
        with _translate_errors("list", folder), suppress(FileNotFoundError, NotADirectoryError):
            return {entry.name: entry.is_dir() for entry in os.scandir(folder)}
        return None

    def above(self, path: str) -> Iterable[str]:
        folders = (*Path(path).parents, *Path(os.path.realpath(path)).parents)
        return dict.fromkeys(map(str, folders))

    def has(self, folder: str, pattern: str) -> bool:
        return any(glob.iglob(pattern, root_dir=folder))  # noqa: PTH207, which raises no error

    def stamps(self, paths: Iterable[str]) -> Stamps:
        """A stamp includes the ctime, which reveals a rewrite that keeps the size and mtime."""
        stamps, newest = {}, 0
        with _translate_errors("read"):
            for path in paths:
                status = os.stat(path)  # noqa: PTH116, for speed
                marks = status.st_ctime_ns, status.st_mtime_ns, status.st_ino
                stamps[path] = f"{status.st_size}:{hash(marks)}"
                if marks[0] > newest:
                    newest = marks[0]
        _wait_for_clock_tick(newest)
        return stamps

    def start(self, path: str, size: int) -> bytes:
        with self.open(path) as file:
            return file.read(size)

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with _translate_errors("read", path), Path(path).open("rb") as file:
            yield file

    def local(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        cleanup.enter_context(self.unchanged(files))
        return {path: path for path in files}

    @contextmanager
    def unchanged(self, files: Stamps) -> Iterator[None]:
        yield
        for path, stamp in self.stamps(files).items():
            if stamp != files[path]:
                raise changed_error(path)


def _wait_for_clock_tick(newest: int) -> None:
    """Wait until the `newest` ctime is past, or a file rewritten now would keep its stamp."""
    tick = _FINE_TICK if newest % _SECOND else _COARSE_TICK
    time.sleep(min(max(newest + tick - time.time_ns(), 0), tick) / _SECOND)


@contextmanager
def _translate_errors(doing: str, path: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise SourceError(f"Cannot {doing} {path or error.filename}: {cause}.") from error
