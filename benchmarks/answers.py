"""Compares the answers of contenders."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.data import connect
from benchmarks.job import Measure

_SETS = ("itemset", "lhs", "rhs")


def agree(*measures: Measure) -> bool | None:
    """Whether the answers are equal in their common columns, or None if an answer is missing.

    Floating-point columns are left out, since they are derived from the counts.
    """
    answers = [measure.answer for measure in measures if measure.answer]
    if len(answers) < len(measures):
        return None
    columns = tuple(sorted(set.intersection(*map(_exact_columns, answers))))
    return len({_checksum(answer, columns) for answer in answers}) == 1


def _exact_columns(answer: Path) -> set[str]:
    return {field.name for field in pq.read_schema(answer) if not pa.types.is_floating(field.type)}


@cache
def _checksum(answer: Path, columns: tuple[str, ...]) -> object:
    """The number of rows and a hash that does not depend on the order of rows or of items."""
    values = (f"list_sort({name}::VARCHAR[])" if name in _SETS else f'"{name}"' for name in columns)
    texts = ", ".join(f"{value}::VARCHAR" for value in values)
    with connect() as connection:
        rows = connection.read_parquet(str(answer))
        return rows.aggregate(f"count(*), sum(hash(concat_ws(' ', {texts})))").fetchall()[0]
