"""What a task does with its work. The driver's side of each is in `shards.py`."""

from collections.abc import Iterator
from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, name, rows_of
from incdb.spark import chunks
from incdb.spark.chunks import ArrowChunk
from incdb.spark.cluster import Message
from incdb.spark.relations import ShardedTable, ShardFile
from incdb.spark.task import Setup, Task


@dataclass(frozen=True)
class Written:
    columns: dict[str, str]
    files: list[ShardFile]


def send(task: Task) -> Iterator[Message]:
    return _to_first(task.engine, task.rows())


def share(by: Sql, count: int, task: Task) -> Iterator[Message]:
    return chunks.address(task.engine, task.rows(), by, count)


def share_for_sums(of: tuple[str, ...], count: int, task: Task) -> Iterator[Message]:
    """An empty chunk goes too, so that the driver learns the columns if there are no rows."""
    rows = task.rows()
    keys = join(name(column) for column in task.engine.columns(rows) if column not in of)
    yield from _to_first(task.engine, rows_of(rows, "false"))
    yield from chunks.address(task.engine, rows, Sql(f"hash({keys})"), count)


def summed(rows: Sql, of: tuple[str, ...], where: str) -> Statement:
    sums = join(f"sum({name(column)})::BIGINT AS {name(column)}" for column in of)
    return rows_of(Statement(f"{rows_of(rows, columns=f'* REPLACE ({sums})')} GROUP BY ALL"), where)


def receive_sums(
    setup: Setup, of: tuple[str, ...], where: str, address: int, arrived: list[ArrowChunk]
) -> Iterator[Message]:
    with setup.engine() as engine, chunks.unpacked(engine, arrived) as rows:
        yield from _to_first(engine, summed(rows, of, where))


def receive_shard(setup: Setup, shard: int, arrived: list[ArrowChunk]) -> Iterator[Message]:
    with setup.engine() as engine, chunks.unpacked(engine, arrived) as rows:
        yield shard, setup.write(engine, rows)


def write(task: Task) -> Iterator[Message]:
    yield task.part, _written(task, task.rows())


def extend(table: Sql, stored: ShardedTable, task: Task) -> Iterator[Message]:
    """A new file takes in the latest that are no larger, so a shard has few however it grew."""
    engine, files = task.engine, list(stored.files[task.part])
    _hold(task, table, stored, [])
    task.work()
    rows = engine.count(table)
    while files and files[-1].rows <= rows:
        rows += engine.insert(table, rows_of(stored.read([files.pop()], task.setup.storage)))
    yield task.part, files + task.write(table)


def revise(table: Sql, stored: ShardedTable, task: Task) -> Iterator[Message]:
    files = stored.files[task.part]
    _hold(task, table, stored, files)
    told = _written(task, task.rows())
    yield task.part, (task.write(table) if told.files else files, told)


def delete(stored: ShardedTable, where: str, task: Task) -> Iterator[Message]:
    """Only the files that have such rows are written again."""
    files: list[ShardFile] = []
    for file in stored.files[task.part]:
        rows = stored.read([file], task.setup.storage)
        is_touched = task.engine.count(rows, where)
        files += task.write(rows_of(rows, f"({where}) IS NOT TRUE")) if is_touched else [file]
    yield task.part, files


def _to_first(engine: Engine, rows: Sql) -> Iterator[Message]:
    """Messages for the driver, or for the first task of a second stage."""
    return ((0, chunk) for chunk in chunks.pack(engine, rows))


def _written(task: Task, rows: Sql) -> Written:
    return Written(task.engine.columns(rows), task.write(rows))


def _hold(task: Task, table: Sql, stored: ShardedTable, files: list[ShardFile]) -> None:
    """Put a real table of these files in the place of the view."""
    task.engine.run(f"DROP VIEW {table}")
    task.engine.create(table, rows_of(stored.read(files, task.setup.storage)))
