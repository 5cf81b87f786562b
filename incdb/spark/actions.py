"""The actions that a task can perform with its work. `shards.py` starts them from the driver."""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.spark import chunks
from incdb.spark.chunks import ArrowChunk
from incdb.spark.cluster import Addressed
from incdb.spark.relations import ShardedTable, ShardFile
from incdb.spark.task import Task, TaskSetup


@dataclass(frozen=True)
class WrittenShard:
    columns: dict[str, str]
    files: list[ShardFile]


def send(task: Task) -> Iterator[Addressed]:
    """Send the rows to the driver."""
    return _as_messages(task.engine, task.rows())


def distribute(by: Sql, count: int, task: Task) -> Iterator[Addressed]:
    """Distribute the rows among `count` tasks of the second stage, by the hash `by`."""
    return chunks.address(task.engine, task.rows(), by, count)


def distribute_counts(of: tuple[str, ...], count: int, task: Task) -> Iterator[Addressed]:
    """Distribute counts so that equal keys meet in one task, which adds them up.

    An empty chunk is always sent, so that the driver learns the columns even if there are no rows.
    """
    rows = task.rows()
    keys = join(name(column) for column in task.engine.columns(rows) if column not in of)
    yield from _as_messages(task.engine, rows_of(rows, "false"))
    yield from chunks.address(task.engine, rows, Sql(f"hash({keys})"), count)


def summed(rows: Sql, of: tuple[str, ...], where: str) -> Statement:
    sums = join(f"sum({name(column)})::BIGINT AS {name(column)}" for column in of)
    return sql("spark/exchange:summed", rows=rows, sums=sums, condition=Sql(where))


def receive_sums(
    setup: TaskSetup, of: tuple[str, ...], where: str, address: int, received: list[ArrowChunk]
) -> Iterator[Addressed]:
    with setup.engine() as engine, chunks.unpacked(engine, received) as rows:
        yield from _as_messages(engine, summed(rows, of, where))


def receive_shard(setup: TaskSetup, shard: int, received: list[ArrowChunk]) -> Iterator[Addressed]:
    with setup.engine() as engine, chunks.unpacked(engine, received) as rows:
        yield shard, setup.write(engine, rows)


def write(task: Task) -> Iterator[Addressed]:
    yield task.part, _write(task, task.rows())


def extend(table: Sql, stored: ShardedTable, task: Task) -> Iterator[Addressed]:
    """Insert rows into a shard, as a new file.

    The newest files are merged into it while they are no larger, so a shard keeps only a few files.
    """
    engine, files = task.engine, list(stored.files[task.part])
    _load_as_table(task, table, stored, [])
    task.work()
    rows = engine.count(table)
    while files and files[-1].rows <= rows:
        rows += engine.insert(table, stored.read([files.pop()], task.setup.storage))
    yield task.part, files + task.write(table)


def revise(table: Sql, stored: ShardedTable, task: Task) -> Iterator[Addressed]:
    """Run an update on the shard, and rewrite the shard if the update reports changes."""
    files = stored.files[task.part]
    _load_as_table(task, table, stored, files)
    changes = _write(task, task.rows())
    yield task.part, (task.write(table) if changes.files else files, changes)


def delete(stored: ShardedTable, where: str, task: Task) -> Iterator[Addressed]:
    """Delete rows from a shard, rewriting only the files that contain some."""
    files: list[ShardFile] = []
    for file in stored.files[task.part]:
        rows = stored.read([file], task.setup.storage)
        is_touched = task.engine.count(rows, where)
        files += task.write(rows_of(rows, f"({where}) IS NOT TRUE")) if is_touched else [file]
    yield task.part, files


def _as_messages(engine: Engine, rows: Sql) -> Iterator[Addressed]:
    """The rows as messages to address 0: the driver, or the first task of a second stage."""
    return ((0, chunk) for chunk in chunks.pack(engine, rows))


def _write(task: Task, rows: Sql) -> WrittenShard:
    return WrittenShard(task.engine.columns(rows), task.write(rows))


def _load_as_table(task: Task, table: Sql, stored: ShardedTable, files: list[ShardFile]) -> None:
    """Replace the view of a shard with a writable table of these files' rows."""
    task.engine.run(f"DROP VIEW {table}")
    task.engine.create(table, stored.read(files, task.setup.storage))
