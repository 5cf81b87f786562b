"""Running functions in Spark's tasks.

A job has one or two stages of `mapInArrow`, which give *letters*: an address, and anything that
pickles. Between two stages, Spark's shuffle takes each letter to the task for its address.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import duckdb
import pyarrow
from pyspark.sql import DataFrame, SparkSession

from incdb.errors import Error, UsageError
from incdb.spark.calls import awaited, told

Letter = tuple[int, Any]
Part = Any
"""What the first stage works on: a number, or some of a DataFrame's rows."""
Sender = Callable[[Part], Iterable[Letter]]
Receiver = Callable[[int, list[Any]], Iterable[Letter]]
Batches = Iterator[pyarrow.RecordBatch]
Cutter = Callable[[Batches], Iterable[Part]]

_LETTERS = "address int, content binary"
_FAILURE = -1
"""The address of an error, which trying the task again would not mend."""


@dataclass(frozen=True)
class Numbers:
    """The parts 0 to `count` - 1, shared between so many `tasks`."""

    count: int
    tasks: int

    def rows_in(self, session: SparkSession) -> tuple[DataFrame, Cutter]:
        return session.range(0, self.count, 1, self.tasks), _numbers


@dataclass(frozen=True)
class Chunks:
    """The rows of a DataFrame, about `size` at a time."""

    frame: DataFrame
    size: int

    def rows_in(self, session: SparkSession) -> tuple[DataFrame, Cutter]:
        return self.frame, partial(_chunks, size=self.size)


class Cluster:
    def __init__(self, session: object):
        if not isinstance(session, SparkSession) or not hasattr(DataFrame, "repartitionById"):
            raise UsageError(
                "spark must be a SparkSession of PySpark 4.1 or later, and not one of Spark "
                f"Connect; it is a {type(session).__module__}.{type(session).__name__}."
            )
        self.session = session

    @property
    def cores(self) -> int:
        with told():
            return self.session.sparkContext.defaultParallelism

    def run(
        self, parts: Numbers | Chunks, send: Sender, then: tuple[int, Receiver] | None = None
    ) -> list[Letter]:
        """Give the last stage's letters. `then` is the second stage, with its number of tasks."""
        with told():
            rows, cut = parts.rows_in(self.session)
            letters = rows.mapInArrow(partial(_first_stage, cut, send), _LETTERS)
            if then:
                sorted_letters = letters.repartitionById(then[0], "address")
                letters = sorted_letters.mapInArrow(partial(_second_stage, then[1]), _LETTERS)
            batches = awaited(self.session, letters.toArrow).to_batches()
        return list(_opened(batches))


def _numbers(batches: Batches) -> Iterator[Part]:
    for batch in batches:
        yield from batch.column(0).to_pylist()


def _chunks(batches: Batches, size: int) -> Iterator[Part]:
    chunk, rows = [], 0
    for batch in batches:
        chunk.append(batch)
        rows += batch.num_rows
        if rows >= size:
            yield pyarrow.Table.from_batches(chunk)
            chunk, rows = [], 0
    if chunk:
        yield pyarrow.Table.from_batches(chunk)


def _first_stage(cut: Cutter, send: Sender, rows: Batches) -> Batches:
    return _sealed(letter for part in cut(rows) for letter in send(part))


def _second_stage(receive: Receiver, batches: Batches) -> Batches:
    def answers() -> Iterator[Letter]:
        contents = defaultdict(list)
        for address, content in _opened(batches):
            contents[address].append(content)
        while contents:
            yield from receive(*contents.popitem())

    return _sealed(answers())


def _sealed(letters: Iterable[Letter]) -> Batches:
    try:
        for address, content in letters:
            yield _seal(address, content)
    except (Error, duckdb.Error) as error:
        yield _seal(_FAILURE, error)


def _seal(address: int, content: object) -> pyarrow.RecordBatch:
    schema = pyarrow.schema({"address": pyarrow.int32(), "content": pyarrow.binary()})
    return pyarrow.record_batch([[address], [pickle.dumps(content)]], schema)


def _opened(batches: Batches) -> Iterator[Letter]:
    for batch in batches:
        for address, content in zip(*batch.to_pydict().values(), strict=True):
            if address == _FAILURE:
                raise pickle.loads(content)
            yield address, pickle.loads(content)
