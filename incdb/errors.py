"""The errors that a user can cause. Each message names the cause and what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base class of every error that incdb raises on purpose.

    Attributes:
        message: The text of the error, which is also what `str` returns.
        argument: The name of the argument that is at fault, if there is one. Otherwise None.
        value: The value that was given for that argument, if it is known. Otherwise None.

    Example:
        >>> try:
        ...     sales.itemsets(min_support=5)
        ... except incdb.Error as error:
        ...     print(type(error).__name__, error.argument, error.value)
        UsageError min_support 5
    """

    def __init__(self, message: str = "", *, argument: str | None = None, value: object = None):
        super().__init__(message)
        self.message, self.argument, self.value = message, argument, value


class UsageError(Error):
    """A mistake in the call: a bad argument, or a view or database that does not exist."""


class ConstraintError(UsageError):
    """A `where` constraint that cannot be understood."""


class SourceError(Error):
    """A source, or a column of one, that cannot be read or used."""


class MissingError(SourceError):
    """A file, table or column that does not exist."""


class BudgetError(Error):
    """A query whose answer would have more rows than the budget allows."""


class StateError(Error):
    """A database that is read-only, was written by a newer incdb, or is in a transaction."""


class LockedError(StateError):
    """A DuckDB file that another process has locked."""


class ResourceError(Error):
    """Memory or disk space ran out."""


class ClusterError(Error):
    """A Spark job that failed, or executors that are not set up for incdb."""


class VerificationError(Error):
    """A view that differs from the result of mining its source from scratch."""


@contextmanager
def caused_by(argument: str, value: object = None) -> Iterator[None]:
    """Attribute any error in the block to an argument, unless the error already names another."""
    try:
        yield
    except Error as error:
        if error.argument is None or (error.argument == argument and error.value is None):
            error.argument, error.value = argument, value
        raise
