"""`by`: each value of a column is a *segment*, whose baskets are mined on their own."""

from collections.abc import Iterator
from contextlib import contextmanager

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import NULL, Sql, Statement, literal, name, rows_of, sql
from incdb.errors import BudgetError, UsageError
from incdb.mining.question import Question
from incdb.mining.scope import Scope

MOST_SEGMENTS = 2_000

Key = str | None
"""A segment's value, as text."""


class Segments:
    """Rows whose `tid` has a segment, sorted so that reading one segment skips the others."""

    def __init__(self, engine: Engine, rows: Sql):
        shards = engine.shards
        self._rows = shards.make("segments", sql("mining/by_segment", rows=rows))
        self.type = shards.columns(self._rows)["segment"]
        counts = shards.total(sql("mining/count_segments", rows=self._rows, most=MOST_SEGMENTS + 1))
        sizes = sql("mining/segment_sizes", counts=counts, spelling=spelling(self.type))
        self.sizes: dict[Key, int] = dict(engine.run(sizes))
        admit(len(self.sizes))

    def value(self, key: Key) -> Sql:
        return value_of(key, self.type)

    def rows(self, key: Key) -> Statement:
        test = "IS NULL" if key is None else f"= {self.value(key)}"
        return rows_of(self._rows, f"segment {test}", "* EXCLUDE (segment)")


def admit(segments: int) -> None:
    if segments > MOST_SEGMENTS:
        raise UsageError(
            f"by takes a column with at most {MOST_SEGMENTS:,} values, such as a store or a region."
        )


def spelling(segment_type: str) -> Sql:
    """The type whose text is a key. A FLOAT's own would mean another value once it is widened."""
    return Sql("DOUBLE" if segment_type == "FLOAT" else segment_type)


def value_of(key: Key, segment_type: str) -> Sql:
    return Sql(f"{NULL if key is None else literal(key)}::{segment_type}")


def united(scope: Scope, answers: list[tuple[Table, Sql]]) -> Table:
    """The segments' answers as one, each with its segment's value as the last column."""
    engine, column = scope.engine, scope.question.by or ""
    if column.lower() in engine.columns(answers[0][0]):
        raise UsageError(f"The answer has a column {column!r} of its own. Rename by's in a SELECT.")
    scope.budget.admit(sum(rows.size for rows, _ in answers), f"{scope.question.noun}s")
    by = name(column)
    labelled = (sql("mining/segment_rows", rows=r, value=value, by=by) for r, value in answers)
    ordered = sql("mining/order_segments", rows=engine.gather("answers", labelled), by=by)
    return engine.make("answer", ordered)


@contextmanager
def blamed(question: Question, key: Key) -> Iterator[None]:
    """A share of a handful of baskets is a count of 1, at which everything is frequent."""
    try:
        yield
    except BudgetError as error:
        if question.by is None:
            raise
        raise BudgetError(
            f"In {question.by} {key!r}: {error} With by, you "
            "can give min_count as well as min_support, as a floor for small segments."
        ) from error
