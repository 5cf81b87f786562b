"""Translating DuckDB's exceptions into incdb's errors."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from incdb.engine.redaction import redact
from incdb.errors import Error, LockedError, MissingError, ResourceError, SourceError, StateError
from incdb.messages import Message

_FULL_DISK = ("No space left", "Disk quota exceeded", "File too large", "max_temp_directory_size")
_OF_SOURCE = "incdb source: "


def source_error(*parts: str) -> str:
    """SQL that raises a `SourceError`, whose sentence is these values one after another."""
    return f"error(concat('{_OF_SOURCE}', {', '.join(parts)}, '.'))"


def first_lines(error: BaseException) -> str:
    """DuckDB's message without the generated SQL that it goes on to quote, or passwords."""
    return redact(" ".join(str(error).split("\n\n")[0].split()))


@contextmanager
def translated(blame: type[Error] = StateError, doing: str = "DuckDB failed") -> Iterator[None]:
    """Raise DuckDB's errors as `blame`, except those of a lack of memory, disk space or a lock."""
    try:
        yield
    except duckdb.Error as error:
        cause = first_lines(error)
        if isinstance(error, duckdb.InterruptException) or "KeyboardInterrupt" in cause:
            raise KeyboardInterrupt from None
        if isinstance(error, duckdb.InvalidInputException) and _OF_SOURCE in cause:
            raise SourceError(cause.partition(_OF_SOURCE)[2]) from error
        if blame is SourceError and _names_nothing(error):
            blame = MissingError
        original = error if redact(str(error)) == str(error) else None  # a traceback shows it
        raise _machine_failure(error, cause) or blame(doing + f": {cause}") from original
    except RuntimeError as error:
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise
    except MemoryError as error:
        raise ResourceError(
            Message("Memory ran out. Lower {memory_limit}, so that DuckDB spills.")
        ) from error


def _names_nothing(error: duckdb.Error) -> bool:
    is_unbound = isinstance(error, duckdb.BinderException | duckdb.CatalogException)
    return is_unbound or "No files found" in str(error)


def _machine_failure(error: duckdb.Error, cause: str) -> Error | None:
    if any(sign in str(error) for sign in _FULL_DISK):
        return ResourceError(f"The disk is full. Free some space and try again. ({cause})")
    if isinstance(error, duckdb.OutOfMemoryException):
        return ResourceError(
            Message(
                "DuckDB ran out of memory. Raise {memory_limit}, use fewer threads, or ask a "
                "narrower question. ({})",
                cause,
            )
        )
    if isinstance(error, duckdb.TransactionException) and "conflict" in cause.lower():
        return LockedError("Another connection is changing incdb's views. Try again after it.")
    if isinstance(error, duckdb.ConnectionException) and "closed" in cause:
        return StateError("The database is closed. Connect again.")
    return None
