"""What the answers of all kinds of query share: the columns of `by`, and how rows are chosen."""

from collections.abc import Callable
from typing import Any, Protocol

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, join, name
from incdb.errors import UsageError
from incdb.mining.counting.kernel import EncodedBaskets
from incdb.mining.frequent import Frequent
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.storage.per_segment import PerSegment

_BY = "incdb_by"
"""The columns of a segment's value are numbered, until `named` gives them the user's names."""
BY_COLUMNS = Sql(f"COLUMNS('^{_BY}')")
"""Selects the columns from `by_column` again."""

AllBaskets = Callable[[], tuple[Scope[Any], EncodedBaskets, PerSegment]]
"""Returns a scope, all baskets with all their items, and their number in each segment."""


class AnswerBuilder(Protocol):
    """Turns frequent itemsets into the rows of one kind of query."""

    def kept_rows(self, scope: Scope[Any], frequent: Frequent) -> Sql:
        """The rows of the answer as keys and counts. Run it with the constraint's values."""

    def answer(self, scope: Scope[Any], frequent: Frequent) -> Table:
        """The rows as users see them, in their order."""

    def why_empty(
        self, scope: Scope[Any], frequent: Frequent, baskets: int, read_all: AllBaskets | None
    ) -> list[Note]:
        """Notes that name the conditions which left the answer without rows.

        With `read_all`, it may mine the baskets again to find a threshold that gives rows.
        """


def by_column(scope: Scope, segment: str = "segment") -> list[str]:
    """The columns of `by`, to put at the end of a SELECT list. Empty without `by`."""
    values = scope.question.by_columns(scope.dictionary.value_of(segment)).values()
    return [f"{value} AS {_BY}{number}" for number, value in enumerate(values)]


def by_order(scope: Scope) -> Sql:
    """The columns of `by` with trailing commas, to put at the start of an ORDER BY."""
    numbers = range(len(scope.question.by_columns()))
    return join((f"{_BY}{number} ASC NULLS LAST," for number in numbers), " ")


def named(scope: Scope, rows: Table) -> Table:
    """Give the columns from `by_column` their names."""
    for number, column in enumerate(scope.question.by_columns()):
        if column.lower() in scope.engine.columns(rows):
            raise UsageError(
                f"The answer has a column {column!r} of its own. Rename by's in a SELECT.",
                argument="by",
                value=column,
            )
        scope.engine.run(f"ALTER TABLE {rows} RENAME COLUMN {_BY}{number} TO {name(column)}")
    return rows
