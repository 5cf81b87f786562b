"""A line's time, from a date or a timestamp, from ISO text, or from a date and a time of day."""

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, literal, name, rows_of
from incdb.errors import SourceError
from incdb.sources.rows import Rows
from incdb.sources.text.readings import LOCAL_TIME, TIME_OF_DAY, ZONED_TIME, Reading
from incdb.sources.types import ZONED, plain

_READINGS = {"TIMESTAMP": LOCAL_TIME, ZONED: ZONED_TIME}


def text_type(reader: Engine, sample: Sql, column: str) -> str | None:
    """The type that a column of ISO text spells. Every other value is then held to it."""
    first = rows_of(sample, f"trim({name(column)}) != ''", f"min(trim({name(column)})) AS time")
    for kind, reading in _READINGS.items():
        if reader.count(first, f"{reading.of('time')} IS NOT NULL"):
            return kind
    return None


def of(rows: Rows, time: str, of_day: str | None, as_text: str | None) -> tuple[Sql, str]:
    """SQL for a row's time, and its type. `as_text` is the `text_type` of the column `time`."""
    column = rows.column(time, "time")
    value, kind = name(column), plain(rows.columns[column])
    if kind == "VARCHAR" and as_text:
        value, kind = _converted(column, _READINGS[as_text]), as_text
    if kind != "DATE" and not kind.startswith("TIMESTAMP"):
        raise SourceError(
            f"Column {time!r} (given as time) is {kind}, not a date or a timestamp. Convert it in "
            "a SELECT, and give that as the source."
        )
    if of_day is None:
        return value, ZONED if kind.endswith("TIME ZONE") else "TIMESTAMP"
    return Sql(f"coalesce({value}::DATE + {_of_day(rows, of_day)}, {value}::DATE)"), "TIMESTAMP"


def _of_day(rows: Rows, wanted: str) -> str:
    column = rows.column(wanted, "time")
    kind = plain(rows.columns[column])
    if kind == "VARCHAR":
        return _converted(column, TIME_OF_DAY)
    if not (kind.startswith("TIME") or kind == "INTERVAL"):
        raise SourceError(f"Column {wanted!r} (given second as time) is {kind}, not a time of day.")
    return name(column) if kind == "INTERVAL" else f"{name(column)}::TIME"


def _converted(column: str, reading: Reading) -> Sql:
    text = f"nullif(trim({name(column)}), '')"
    unread = literal(f"column {column!r} has a time that is not written like the others: ")
    return Sql(f"coalesce({reading.of(text)}, if({text} IS NULL, NULL, error({unread} || {text})))")
