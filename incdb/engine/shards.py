"""The seam between one machine and many: all work on baskets goes through `engine.shards`.

Baskets lie in *shards*, each of which has its baskets whole. So what groups lines by basket can be
done to each shard alone, and counts add up over shards. Here is the case of one shard, the engine's
own tables. `incdb.spark.shards` has the case of many.

*Work* is a statement, or a function that runs some on the engine and gives a relation. On Spark it
is done once in each shard, with a task's engine in place of the driver's.
"""

from collections.abc import Callable

from incdb.engine.sql import TRUE, Sql, rows_of
from incdb.engine.statements import Runner, Table

Work = Sql | Callable[[], Sql]


def done(work: Work) -> Sql:
    return work() if callable(work) else work


class Shards:
    def __init__(self, engine: Runner):
        self.engine = engine

    # Where rows are

    def holds(self, relation: Sql) -> bool:
        """Whether the rows lie in shards elsewhere, which the engine cannot read by itself."""
        return False

    def count(self, relation: Sql) -> int:
        """The number of shards that the rows lie in."""
        return 1

    def is_lost(self, table: Sql) -> bool:
        """Whether any of a stored table's files is missing or damaged."""
        return False

    def require(self, table: Sql) -> None:
        """Fail if it is."""

    def columns(self, table: Sql) -> dict[str, str]:
        return self.engine.columns(table)

    # Rows that come to the engine

    def gather(self, work: Work) -> Sql:
        """The rows that each shard gives."""
        return done(work)

    def total(self, work: Work, of: tuple[str, ...] = ("n",), where: str = TRUE) -> Sql:
        """The same, with the sum `of` some columns for rows that are otherwise equal."""
        return rows_of(done(work), where)

    def sums(self, work: Work) -> tuple[int, ...]:
        """The sum of the one row of whole numbers that each shard gives. NULL is 0."""
        rows = self.engine.run(rows_of(self.gather(work)))
        return tuple(int(sum(filter(None, column))) for column in zip(*rows, strict=True))

    def size(self, relation: Sql, where: str = TRUE) -> int:
        return self.sums(rows_of(relation, where, "count(*)"))[0]

    # Rows that stay in their shards

    def deal(self, rows: Sql, key: Sql, beside: Sql | None = None) -> Sql:
        """Put rows with equal keys in one shard: the one for that key in the table `beside`."""
        return rows

    def derive(self, work: Work) -> Sql:
        """The work's rows, which may be found anew each time that they are read."""
        return done(work)

    def make(self, purpose: str, work: Work) -> Table:
        """Hold the work's rows in a scratch table, unless they are in one already."""
        return self.engine.held(purpose, done(work))

    def create(self, table: Sql, work: Work) -> None:
        self.engine.create(table, rows_of(done(work)))

    def clear(self, table: Sql, columns: Sql, beside: Sql) -> None:
        """Make a table of no rows, with the columns of one relation and the shards of another."""
        self.engine.create(table, rows_of(columns, "false"))

    def extend(self, table: Sql, insert: Callable[[], object]) -> None:
        """Call a function that inserts into `table`, and does not read it."""
        insert()

    def revise(self, table: Sql, update: Callable[[], Table]) -> Table:
        """Call a function that updates `table`, and gives no rows only if it has not."""
        return update()

    def delete(self, table: Sql, where: str) -> None:
        self.engine.delete(table, where)

    def drop(self, *tables: Sql) -> None:
        self.engine.drop(*tables)

    # A transaction's course

    def set_up(self) -> None:
        """A transaction that changes the state is about to begin."""

    def claim(self) -> None:
        """It has begun, and no other can."""

    def prepare_commit(self) -> None:
        """A transaction, of any kind, is about to commit."""

    def release(self, *, is_committed: bool) -> None:
        """It has committed, or is about to be rolled back."""
