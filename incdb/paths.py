"""Checking the paths that users give, and writing files atomically."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from incdb.errors import ResourceError, UsageError
from incdb.messages import Mention, Message

PathLike = str | os.PathLike[str]

_ACL = "system.posix_acl_access"


def checked(given: object, argument: str) -> Path:
    """Check that an argument is a valid path. The file need not exist."""
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        message = Message("{} takes the path of a file, not {!r:.80}.", Mention(argument), given)
        raise UsageError(message, argument=argument, value=given)
    try:
        path = Path(given).expanduser()
        str(path).encode()
        path.exists()
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise UsageError(
            Mention(argument) + f" cannot use the path {str(given)!r:.200}: {cause}.",
            argument=argument,
        ) from error
    if "\0" in str(path):
        raise UsageError(
            Mention(argument) + f" cannot use the path {str(given)!r:.200}: it has a NUL.",
            argument=argument,
        )
    return path


def real(given: object, argument: str) -> Path:
    return Path(os.path.realpath(checked(given, argument)))


def target(given: object, argument: str) -> Path:
    """Check that a regular file can be written at a path, and return the resolved path."""
    path = real(given, argument)
    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {given}: there is no folder {path.parent}.")
    if (named := checked(given, argument)).exists() and not named.is_file():  # such as a pipe
        raise UsageError(f"Cannot write {given}: it is not a regular file.")
    return path


def folder(given: object, argument: str) -> Path:
    """Check that a path is a folder, or does not exist but has a parent folder that does."""
    path = checked(given, argument).absolute()
    if not (path.is_dir() or (path.parent.is_dir() and not path.exists())):
        raise UsageError(
            Mention(argument) + f" must be a folder, or a new one's place; {path} is neither.",
            argument=argument,
        )
    return path


def covers(read: Path, path: Path) -> bool:
    """Whether reading the file, folder or glob `read` would include `path`."""
    found = os.path.realpath(read)
    if Path(found) in (path, *path.parents):
        return True
    parts = Path(found).parts
    if "**" in parts:
        return fnmatchcase(str(path), found.replace(f"**{os.sep}", "*"))
    return len(parts) <= len(path.parts) and all(map(fnmatchcase, path.parts, parts))


def match_access(path: Path, draft: Path) -> None:
    """Give `draft` the mode of any file at `path` and, where allowed, its group, owner and ACL."""
    if not path.exists():
        return
    old = path.stat()
    # Only root may give a file away, and not every system has these calls.
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError, AttributeError):
            os.chown(draft, owner, group)
    with suppress(OSError, AttributeError):
        os.setxattr(draft, _ACL, os.getxattr(path, _ACL))
    shutil.copymode(path, draft)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write, which replaces `path` if the block succeeds."""
    try:
        with TemporaryDirectory(prefix=".incdb-", dir=path.parent) as folder:
            draft = Path(folder, "draft")
            yield draft
            match_access(path, draft)
            draft.replace(path)
    except OSError as error:
        error_type = ResourceError if error.errno in (errno.ENOSPC, errno.EDQUOT) else UsageError
        raise error_type(f"Cannot write {path}: {error.strerror}.") from error
