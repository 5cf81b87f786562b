"""A line's time: a date, a timestamp, ISO text, Unix time, or a date and a time of day.

The time may also be a whole number that only gives an order, such as a visit's number. It is then
held as that many microseconds after 1970, so that later steps need no second form for it.
"""

from functools import partial

from incdb.engine.engine import Engine
from incdb.engine.failures import source_error
from incdb.engine.sql import Sql, literal, name, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources.missing import nullify_id
from incdb.sources.rows import Rows
from incdb.sources.text.readings import INTEGER, LOCAL_TIME, TIME_OF_DAY, ZONED_TIME, Reading
from incdb.sources.types import ZONED, is_number, plain

WHOLE_NUMBER = "BIGINT"
"""The `Source.time_type` of a time that is only an order."""

_READINGS = {"TIMESTAMP": LOCAL_TIME, ZONED: ZONED_TIME, WHOLE_NUMBER: INTEGER}
_MICROSECONDS = {"epoch": 1_000_000, "epoch_ms": 1_000}
_YEAR_10000 = 253_402_300_800_000_000
"""In microseconds after 1970."""


def detect_type(rows: Rows, reader: Engine, sample: Sql, time: str) -> str | None:
    """The type that a column of text or numbers stands for. All its values must then have it."""
    column = rows.column(time, "time")
    if rows.location.csv.is_epoch:
        return None
    if is_number(rows.columns[column]):
        return WHOLE_NUMBER
    if plain(rows.columns[column]) == "VARCHAR":
        first = partial(sql, "sources/lines:time_is_readable", rows=sample, text=_text(column))
        for kind, reading in _READINGS.items():
            if reader.value(first(reading=reading.of("time"))):
                return kind
    return None


def expression(rows: Rows, time: str, of_day: str | None, detected: str | None) -> tuple[Sql, str]:
    """SQL for a row's time, and its type. `detected` is what `detect_type` returned."""
    column = rows.column(time, "time")
    value, kind = name(column), plain(rows.columns[column])
    if rows.location.csv.is_epoch:
        value, kind = _from_epoch(column, kind, str(rows.location.csv.date_format)), "TIMESTAMP"
    elif kind == "VARCHAR" and detected:
        value, kind = _parsed(column, _READINGS[detected]), detected
    if detected == WHOLE_NUMBER and of_day is None:
        return _from_whole_number(column, value, kind), "TIMESTAMP"
    if is_number(kind) and detected != WHOLE_NUMBER:
        raise SourceError(
            f"Column {time!r} (given as time) now holds numbers, which it did not when the "
            "view was made. " + Message("Correct it, or make the view again with {REPLACE}."),
            argument="time",
        )
    if kind != "DATE" and not kind.startswith("TIMESTAMP"):
        raise SourceError(
            f"Column {time!r} (given as time) is {kind}, not a date or a timestamp. Convert it in "
            "a SELECT, and give that as the source.",
            argument="time",
        )
    if of_day is None:
        return value, ZONED if kind.endswith("TIME ZONE") else "TIMESTAMP"
    day = f"{value}::DATE"
    return Sql(f"coalesce({day} + {_time_of_day(rows, of_day)}, {day})"), "TIMESTAMP"


def _from_whole_number(column: str, value: Sql, kind: str) -> Sql:
    subject = f"Column {column!r} (given as time)"
    if not is_number(kind):
        raise SourceError(
            f"{subject} held whole numbers and is now {kind}. "
            + Message("Change it back, or make the view again with {REPLACE}.")
        )
    number = nullify_id(value, kind)
    message = literal(f"{subject} must hold dates or whole numbers, or Unix time with ")
    error = source_error(message, literal("the date format 'epoch'. It has "), number)
    return Sql(f"make_timestamp(if({number} % 1 != 0, {error}, {number})::BIGINT)")


def _from_epoch(column: str, kind: str, unit: str) -> Sql:
    """SQL for Unix time as a timestamp in UTC."""
    subject = f"Column {column!r} (given as time)"
    if not (is_number(kind) or kind == "VARCHAR"):
        raise SourceError(
            f"{subject} is {kind}, not Unix time. " + Message("Leave out {date_format}.")
        )
    given = nullify_id(name(column), kind)
    microseconds = f"TRY_CAST({given} AS DOUBLE) * {_MICROSECONDS[unit]}"
    is_valid = f"{given} IS NULL OR abs({microseconds}) < {_YEAR_10000}"
    units = (
        ", which is no Unix time. For seconds give the date format 'epoch', and for milliseconds "
    )
    error = source_error(literal(f"{subject} has "), given, literal(f"{units}'epoch_ms'"))
    return Sql(f"make_timestamp(if({is_valid}, {microseconds}, {error})::BIGINT)")


def _time_of_day(rows: Rows, wanted: str) -> str:
    column = rows.column(wanted, "time")
    kind = plain(rows.columns[column])
    if kind == "VARCHAR":
        return _parsed(column, TIME_OF_DAY)
    if not (kind.startswith("TIME") or kind == "INTERVAL"):
        raise SourceError(f"Column {wanted!r} (given second as time) is {kind}, not a time of day.")
    return name(column) if kind == "INTERVAL" else f"{name(column)}::TIME"


def _parsed(column: str, reading: Reading) -> Sql:
    """SQL that converts a column of text, and fails on a value that does not fit the reading."""
    text = _text(column)
    message = literal(f"column {column!r} has a time that is not written like the others: ")
    error = f"error({message} || {text})"
    return Sql(f"coalesce({reading.of(text)}, if({text} IS NULL, NULL, {error}))")


def _text(column: str) -> Sql:
    return nullify_id(Sql(f"trim({name(column)})"), "VARCHAR")
