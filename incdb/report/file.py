"""Where a report may go, and putting it there whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from incdb.errors import UsageError


def target(path: str | os.PathLike[str]) -> Path:
    """Only an HTML file will do, so that a slip cannot replace a database or a source."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise UsageError(f"report takes the path of an .html file, not {path!r}.")
    real = Path(os.path.realpath(Path(path).expanduser()))
    if real.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"Cannot write {real}: a report's name must end in .html.")
    with _told(real):
        if not real.parent.is_dir():
            raise UsageError(f"Cannot write {path}: there is no folder {real.parent}.")
        if real.exists() and not real.is_file():
            raise UsageError(f"Cannot write {path}: it is not a regular file.")
    return real


def replace(path: Path, text: str) -> None:
    with _told(path), TemporaryDirectory(prefix=".incdb-", dir=path.parent) as folder:
        draft = Path(folder, "report")
        draft.write_text(text, "utf-8")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


@contextmanager
def _told(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
