"""The errors that a user can cause. Each message names the cause and what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of every error that incdb raises on purpose.

    If one argument of the call is at fault, `argument` is its name and `value` is what was given.
    """

    def __init__(self, message: object = "", *, argument: str | None = None, value: object = None):
        super().__init__(message)
        self.argument, self.value = argument, value


class UsageError(Error):
    """A mistake in the call: a bad argument, or a name that does not exist."""


class ConstraintError(UsageError):
    """A `where` text that cannot be understood."""


class SourceError(Error):
    """A source that cannot be read, or whose content is not usable."""


class MissingError(SourceError):
    """A file, table or column that is not there."""


class BudgetError(Error):
    """A query whose answer would outgrow the size budget."""


class StateError(Error):
    """A database that incdb cannot use as it stands: read-only, too new or in a transaction."""


class LockedError(StateError):
    """A DuckDB file that another process holds."""


class ResourceError(Error):
    """Memory or disk space ran out."""


class ClusterError(Error):
    """A Spark job that failed, or executors that are not set up for incdb."""


class VerificationError(Error):
    """A view that differs from its query run from scratch."""


@contextmanager
def caused_by(argument: str, value: object = None) -> Iterator[None]:
    """Attribute any error in the block to an argument, unless the error already names one."""
    try:
        yield
    except Error as error:
        if error.argument is None:
            error.argument, error.value = argument, value
        raise
