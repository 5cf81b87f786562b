"""The interface for work on baskets, which hides whether they are on one machine or many.

Baskets are divided into *shards*, and all lines of a basket are in the same shard. So lines can be
grouped by basket in each shard separately, and counts can be added up across shards. This class
handles a single shard, which is the engine's own tables. `incdb.spark.shards` handles many.

*Work* is a statement, or a function that runs statements and returns a relation. On Spark it runs
once per shard, with a task's engine in place of the driver's.
"""

from collections.abc import Callable

from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.engine.statements import Runner, Table

Work = Sql | Callable[[], Sql]


def evaluate(work: Work) -> Sql:
    """The relation that some work produces."""
    return work() if callable(work) else work


class Shards:
    def __init__(self, engine: Runner):
        self.engine = engine

    # Questions about a relation

    def holds(self, relation: Sql) -> bool:
        """Whether the rows are in shards on a cluster, where this engine cannot read them."""
        return False

    def count(self, relation: Sql) -> int:
        """The number of shards that the rows are divided into."""
        return 1

    def is_lost(self, table: Sql) -> bool:
        """Whether any of a stored table's files is missing or damaged."""
        return False

    def require(self, table: Sql) -> None:
        """Fail if any of a stored table's files is missing or damaged."""

    def columns(self, table: Sql) -> dict[str, str]:
        return self.engine.columns(table)

    # Work whose result is brought to this engine

    def gather(self, work: Work) -> Sql:
        """The rows that the work produces in all shards together."""
        return evaluate(work)

    def total(self, work: Work, of: tuple[str, ...] = ("n",), where: str = TRUE) -> Sql:
        """Like `gather`, but sums the columns `of` across shards and then filters by `where`."""
        return rows_of(evaluate(work), where)

    def sums(self, work: Work) -> tuple[int, ...]:
        """Add up the single row of integers that each shard produces. NULL counts as 0."""
        rows = self.engine.run(rows_of(self.gather(work)))
        return tuple(int(sum(filter(None, column))) for column in zip(*rows, strict=True))

    def size(self, relation: Sql, where: str = TRUE) -> int:
        return self.sums(rows_of(relation, where, "count(*)"))[0]

    # Work whose result stays in the shards

    def repartition(self, rows: Sql, key: Sql, beside: Sql | None = None) -> Sql:
        """Distribute rows to shards by `key`, in the same way as the table `beside` if given."""
        return rows

    def derive(self, work: Work) -> Sql:
        """The work's rows as a relation, which may be recomputed each time that it is read."""
        return evaluate(work)

    def make(self, purpose: str, work: Work) -> Table:
        """Store the work's rows in a scratch table, unless they are in one already."""
        return self.engine.held(purpose, evaluate(work))

    def create(self, table: Sql, work: Work) -> None:
        self.engine.create(table, evaluate(work))

    def clear(self, table: Sql, columns: Sql, beside: Sql) -> None:
        """Create an empty table with the columns of `columns`, sharded like `beside`."""
        self.engine.create(table, rows_of(columns, "false"))

    def extend(self, table: Sql, insert: Callable[[], object]) -> None:
        """Call a function that inserts into `table`, and does not read it."""
        insert()

    def revise(self, table: Sql, update: Callable[[], Table]) -> Table:
        """Call a function that updates `table` and returns the changes, or no rows if none."""
        return update()

    def delete(self, table: Sql, where: str) -> None:
        self.engine.delete(table, where)

    def drop(self, *tables: Sql) -> None:
        self.engine.drop(*tables)

    # Hooks for the stages of a transaction

    def set_up(self) -> None:
        """Called before a transaction that changes the state."""

    def claim(self) -> None:
        """Called once that transaction has begun and has locked out other writers."""

    def prepare_commit(self) -> None:
        """Called before any transaction commits."""

    def release(self, *, is_committed: bool) -> None:
        """Called after a commit, or before a rollback."""
