"""Converting pandas frames and DuckDB relations to Arrow, which any connection can read.

DuckDB can read pandas itself, but would infer an object column's type from a sample.
"""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate, chain
from numbers import Integral, Real
from typing import Any
from uuid import UUID

import duckdb
import numpy
import pyarrow

from incdb.engine.sql import name as quoted
from incdb.errors import SourceError
from incdb.sources.needs import Needs, folded

_LISTS = (list, tuple, set, frozenset, numpy.ndarray)
_EXACT_IN_DOUBLE = 2**53
_MOST_DIGITS = 38


def drained(source: Any) -> Any:
    """Read an Arrow stream into a table, because a stream can be read only once.

    Call this before taking the session's lock: whatever feeds the stream may need the connection.
    """
    return source.read_all() if hasattr(type(source), "read_all") else source


def for_duckdb(frame: Any, needs: Needs) -> object:
    """Convert a pandas frame or a relation, leaving unused columns NULL. Others stay unchanged."""
    if isinstance(frame, duckdb.DuckDBPyRelation):
        return _from_relation(frame, needs)
    if type(frame).__module__.partition(".")[0] != "pandas" or not hasattr(frame, "columns"):
        return frame
    columns = [(str(name), frame.iloc[:, index]) for index, name in enumerate(frame.columns)]
    wanted = set(map(folded, needs.named)) - {folded(name) for name, _ in columns}
    for index, level in enumerate(frame.index.names):
        if level and folded(str(level)) in wanted:
            columns.append((str(level), frame.index.get_level_values(index)))
    arrays: dict[str, pyarrow.Array] = {}
    for name, column in columns:
        if needs.is_item_info or needs.is_read(name):
            try:
                arrays.setdefault(name, _array(column))
            except (ValueError, TypeError, OverflowError, pyarrow.ArrowException) as error:
                raise SourceError(f"Cannot read column {name!r} of the frame: {error}.") from error
        else:
            arrays.setdefault(name, pyarrow.nulls(len(frame), pyarrow.string()))
    return pyarrow.table(arrays)


def _from_relation(relation: duckdb.DuckDBPyRelation, needs: Needs) -> pyarrow.Table:
    """Run a relation on its own connection. Only the columns that are read get their values."""
    values: dict[str, str] = {}
    for place, column in enumerate(relation.columns, 1):
        value = f"#{place}" if needs.is_item_info or needs.is_read(column) else "NULL::VARCHAR"
        values.setdefault(column.lower(), f"{value} AS {quoted(column)}")  # names may repeat
    return relation.project(", ".join(values.values())).to_arrow_table()


def _array(column: Any) -> pyarrow.Array:
    import pandas  # slow to load, and already loaded by whoever has a frame

    kind = column.dtype
    if isinstance(kind, pandas.CategoricalDtype):
        codes = column.array.codes
        return _array(kind.categories).take(pyarrow.array(codes, mask=codes < 0))
    if isinstance(kind, pandas.SparseDtype):
        return _array(pandas.Series(column.array.to_dense()))
    if isinstance(kind, pandas.PeriodDtype):
        return pyarrow.array(column.array.to_timestamp())
    if kind == numpy.float16:
        return _array(column.astype("float32"))
    is_objects = kind.kind in "Oc" and not hasattr(column.array, "__arrow_array__")
    if is_objects or isinstance(kind, pandas.IntervalDtype):
        return _objects(column.tolist())
    return pyarrow.array(column)


def _objects(values: Sequence[Any]) -> pyarrow.Array:
    """Convert Python values to one type that holds them all. Mixed kinds of values become text."""
    kinds = set(map(type, values))
    if kinds <= {str, type(None)}:
        return pyarrow.array(values, pyarrow.string())
    if not kinds <= {int, *_LISTS}:
        values = [None if _is_missing(value) else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, _LISTS) for kind in kinds):
        return of_lists(values)
    for family, convert in _FAMILIES:
        if kinds and all(issubclass(kind, family) for kind in kinds):
            return convert(values)
    return pyarrow.array([None if value is None else str(value) for value in values], "string")


def _is_missing(value: object) -> bool:
    """None, NaN, NaT or NA."""
    is_nan = isinstance(value, float | numpy.floating | Decimal | datetime) and value != value
    return value is None or bool(is_nan) or type(value).__name__ == "NAType"


def of_lists(values: Sequence[Any]) -> pyarrow.Array:
    """Convert values to a list array. A single value becomes a list with one element."""
    lists = [v if isinstance(v, _LISTS) else () if v is None else (v,) for v in values]
    return pyarrow.LargeListArray.from_arrays(
        list(accumulate(map(len, lists), initial=0)),
        _objects(list(chain.from_iterable(lists))),
        mask=pyarrow.array([value is None for value in values], pyarrow.bool_()),
    )


def _numbers(values: Sequence[Any]) -> pyarrow.Array:
    """BIGINT or DOUBLE where that changes no value, and otherwise DECIMAL."""
    kinds = set(map(type, values)) - {type(None)}
    whole = {kind for kind in kinds if issubclass(kind, Integral)}
    largest = max((abs(int(value)) for value in values if type(value) in whole), default=0)
    if kinds == whole and largest < 2**63:
        return pyarrow.array([None if v is None else int(v) for v in values], pyarrow.int64())
    if Decimal not in kinds and largest <= _EXACT_IN_DOUBLE:
        return pyarrow.array([None if v is None else float(v) for v in values], pyarrow.float64())
    exact = [None if v is None else Decimal(int(v) if type(v) in whole else str(v)) for v in values]
    found = pyarrow.array(exact)
    if found.type.precision > _MOST_DIGITS:
        raise ValueError(f"its numbers need more than {_MOST_DIGITS} digits")
    return found


def _times(values: Sequence[Any]) -> pyarrow.Array:
    """Convert dates and times. Arrow alone would truncate times that follow a date."""
    if any(isinstance(value, datetime) for value in values):
        values = [datetime.combine(v, time()) if type(v) is date else v for v in values]
        if len({value.tzinfo is None for value in values if value is not None}) > 1:
            raise ValueError("some times have a time zone and some have none")
    return pyarrow.array(values)


def _uuids(values: Sequence[Any]) -> pyarrow.Array:
    return pyarrow.array([value and value.bytes for value in values], pyarrow.uuid())


_FAMILIES: list[tuple[Any, Any]] = [
    ((bool, numpy.bool_), pyarrow.array),
    ((Real, Decimal, numpy.bool_), _numbers),
    (date, _times),
    (UUID, _uuids),
    *((kind, pyarrow.array) for kind in (bytes, dict, time, timedelta, numpy.datetime64)),
]
