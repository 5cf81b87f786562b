"""Runs Python functions in Spark's tasks.

A job has one or two stages of `mapInArrow`. Each yields *messages*, which are pairs of an integer
address and any value that can be pickled. Between two stages, Spark's shuffle delivers each message
to the task with that address.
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
from incdb.spark.calls import run_cancellable, spark_errors

Addressed = tuple[int, Any]
TaskInput = Any
"""The input of the first stage: the number of a part, or a batch of a DataFrame's rows."""
Sender = Callable[[TaskInput], Iterable[Addressed]]
Receiver = Callable[[int, list[Any]], Iterable[Addressed]]
Batches = Iterator[pyarrow.RecordBatch]
Splitter = Callable[[Batches], Iterable[TaskInput]]

_MESSAGES = "address int, content binary"
_FAILURE = -1
"""The address for errors that a retry would not fix. They are sent on, to be raised on the driver.
"""


@dataclass(frozen=True)
class NumberedParts:
    """The parts numbered from 0 to `count` - 1, divided among `tasks` tasks."""

    count: int
    tasks: int

    def rows_in(self, session: SparkSession) -> tuple[DataFrame, Splitter]:
        return session.range(0, self.count, 1, self.tasks), _numbers


@dataclass(frozen=True)
class FrameParts:
    """The rows of a DataFrame, about `size` at a time."""

    frame: DataFrame
    size: int

    def rows_in(self, session: SparkSession) -> tuple[DataFrame, Splitter]:
        return self.frame, partial(_tables, size=self.size)


class SparkCluster:
    def __init__(self, session: object):
        if not isinstance(session, SparkSession) or not hasattr(DataFrame, "repartitionById"):
            raise UsageError(
                "spark must be a SparkSession of PySpark 4.1 or later, and not one of Spark "
                f"Connect; it is a {type(session).__module__}.{type(session).__name__}."
            )
        self.session = session

    @property
    def cores(self) -> int:
        with spark_errors():
            return self.session.sparkContext.defaultParallelism

    def run(
        self,
        parts: NumberedParts | FrameParts,
        send: Sender,
        then: tuple[int, Receiver] | None = None,
    ) -> list[Addressed]:
        """Run `send` on each part, and return the messages of the last stage.

        `then` is an optional second stage: its number of tasks, and the function that receives.
        """
        with spark_errors():
            rows, split = parts.rows_in(self.session)
            messages = rows.mapInArrow(partial(_first_stage, split, send), _MESSAGES)
            if then:
                sorted_messages = messages.repartitionById(then[0], "address")
                messages = sorted_messages.mapInArrow(partial(_second_stage, then[1]), _MESSAGES)
            batches = run_cancellable(self.session, messages.toArrow).to_batches()
        return list(_decoded(batches))


def _numbers(batches: Batches) -> Iterator[TaskInput]:
    for batch in batches:
        yield from batch.column(0).to_pylist()


def _tables(batches: Batches, size: int) -> Iterator[TaskInput]:
    chunk, rows = [], 0
    for batch in batches:
        chunk.append(batch)
        rows += batch.num_rows
        if rows >= size:
            yield pyarrow.Table.from_batches(chunk)
            chunk, rows = [], 0
    if chunk:
        yield pyarrow.Table.from_batches(chunk)


def _first_stage(split: Splitter, send: Sender, rows: Batches) -> Batches:
    return _encoded(message for part in split(rows) for message in send(part))


def _second_stage(receive: Receiver, batches: Batches) -> Batches:
    def answers() -> Iterator[Addressed]:
        contents = defaultdict(list)
        for address, content in _decoded(batches):
            contents[address].append(content)
        while contents:
            yield from receive(*contents.popitem())

    return _encoded(answers())


def _encoded(messages: Iterable[Addressed]) -> Batches:
    try:
        for address, content in messages:
            yield _encode(address, content)
    except (Error, duckdb.Error) as error:
        yield _encode(_FAILURE, error)


def _encode(address: int, content: object) -> pyarrow.RecordBatch:
    schema = pyarrow.schema({"address": pyarrow.int32(), "content": pyarrow.binary()})
    return pyarrow.record_batch([[address], [pickle.dumps(content)]], schema)


def _decoded(batches: Batches) -> Iterator[Addressed]:
    for batch in batches:
        for address, content in zip(*batch.to_pydict().values(), strict=True):
            if address == _FAILURE:
                raise pickle.loads(content)
            yield address, pickle.loads(content)
