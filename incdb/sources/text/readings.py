"""Columns of text as numbers and dates. A reading must fit every value, and be the only one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.sources.csv_options import CsvOptions
from incdb.sources.needs import Needs

_MISSING = literal(["NA", "N/A", "#N/A", "NAN", "NULL"])
_TIMES = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%I:%M:%S%p"]
_CLOCKS = [f"{gap}{clock}" for gap in (" ", ", ", "T") for clock in _TIMES]
_DAY_FIRST = ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y"]
_MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"]
_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?"
_OFFSET = r"[-+]\d\d(:?\d\d)?"
_ZONE = rf":\d\d(\.\d+)? ?(Z|UTC|{_OFFSET})"
_IS_NEW_TIME = rf"regexp_matches(value, '(?i)\d([AP]M| {_OFFSET})$')"
"""Spellings that stay text in a view of 0.1.0."""
_NEGATIVE = literal(r"^\((.*)\)$|^(.*\d)-$")
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?"


@dataclass(frozen=True)
class Reading:
    shape: str
    """A regular expression for the values that it takes."""
    conversion: str
    """SQL on `value`, which gives NULL where it fails."""
    option: tuple[str, str] | None = None
    """What chooses it over another."""
    digits: str | None = None
    """Of a number, SQL on `value` that spells it as DuckDB does."""

    @property
    def sql(self) -> str:
        return (
            f"CASE WHEN regexp_full_match(value, {literal(self.shape)}) THEN {self.conversion} END"
        )

    def of(self, text: str) -> Sql:
        """SQL that converts the SQL `text`."""
        return Sql(f"list_transform([{text}], lambda value: {self.sql})[1]")


TIME_OF_DAY = Reading(r"\d\d?:.*", f"try_strptime(value, {literal(_TIMES)})::TIME")
LOCAL_TIME = Reading(rf"{_ISO}([ T][\d:.]+)?", "TRY_CAST(value AS TIMESTAMP)")
ZONED_TIME = Reading(
    f"{_ISO}.*{_ZONE}", rf"TRY_CAST(regexp_replace(value, ' ({_OFFSET})$', '\1') AS TIMESTAMPTZ)"
)


@dataclass
class Typed:
    relation: Sql
    doubts: list[str] = field(default_factory=list)
    """Why a column that looks like numbers or dates stays text."""


def typed(
    reader: Engine, table: Sql, label: str, options: CsvOptions, needs: Needs, *, has_commas: bool
) -> Typed:
    """Convert the text columns of `table` whose values `needs` may use as numbers or dates."""
    result, converted = Typed(table), []
    for column, kind in reader.columns(table).items():
        if kind != "VARCHAR" or not needs.is_typed(column):
            continue
        is_time = needs.is_time(column) or needs.is_time_of_day(column)
        text: Sql = name(column)
        if options.reads_amounts and not is_time:
            text = _without_currency(reader, table, column, needs)
        is_present = f"NOT list_contains({_MISSING}, upper({text}))"
        values = reader.make("values", rows_of(table, is_present, f"DISTINCT {text} AS value"))
        subject = f"Column {column!r} in {label}"
        readings = [TIME_OF_DAY] if needs.is_time_of_day(column) else [*_dates(options.date_format)]
        if not (is_time or options.reads_amounts) and reader.count(values, _IS_NEW_TIME):
            readings = (
                list(_formatted(".*", [options.date_format], None)) if options.date_format else []
            )
        if not is_time:
            readings = [*_plain(options, has_commas), *readings]
        if reading := _choose(reader, values, readings, subject, needs):
            reading = _exact(reader, values, reading) if options.reads_amounts else reading
            converted.append(f"{reading.of(text)} AS {name(column)}")
        elif is_time:
            raise SourceError(_doubt(reader, values, readings, subject, needs))
        elif reader.value(sql("sources/looks_typed", values=values, has_codes=needs.is_item_info)):
            result.doubts.append(_doubt(reader, values, readings, subject, needs))
        reader.drop(values)
    if converted:
        result.relation = rows_of(table, columns=f"* REPLACE ({join(converted)})")
    return result


def _without_currency(reader: Engine, table: Sql, column: str, needs: Needs) -> Sql:
    """SQL for the column's text, less the sign if it has amounts of one currency.

    Accounts write -4 as (4) or 4-.
    """
    text = name(column)
    sign = f"regexp_extract({text}, {literal(_CURRENCY)})"
    distinct = rows_of(table, columns=f"DISTINCT {text}")
    is_negative = f"regexp_matches({text}, {_NEGATIVE})"
    figures = f"list(DISTINCT {sign}) FILTER ({sign} != ''), bool_or({is_negative})"
    signs, has_negatives = reader.row(rows_of(distinct, columns=figures))
    marks = signs or ["("] * bool(has_negatives)
    if len(marks) != 1 or _filters_as_text(column, marks[0], needs):
        return text
    spaced = literal(rf"\pZ*({_CURRENCY})\pZ*")
    bare = f"regexp_replace({text}, {spaced}, '')"
    return Sql(rf"regexp_replace({bare}, {_NEGATIVE}, '-\1\2')")


def _filters_as_text(column: str, sign: str, needs: Needs) -> bool:
    """Whether `row_filter` deals with the sign itself, as `price != '$0'` or `price[2:]` does."""
    cut = rf"""(substr\w*|replace|trim|right)\(\s*"?{re.escape(column)}|{re.escape(column)}"?\["""
    quoted = "".join(re.findall(r"'[^']*'", needs.row_filter or ""))
    return sign in quoted or re.search(cut, needs.row_filter or "", re.IGNORECASE) is not None


def _exact(reader: Engine, values: Sql, reading: Reading) -> Reading:
    """Numbers are DECIMALs if a DOUBLE would not give all the digits of one of them back."""
    if not reading.digits:
        return reading
    lossy = sql("sources/lossy_numbers", values=values, digits=Sql(reading.digits))
    if (scale := reader.value(lossy)) is None:
        return reading
    return replace(reading, conversion=f"({reading.digits})::DECIMAL(38, {scale})")


def _choose(
    reader: Engine, values: Sql, readings: list[Reading], subject: str, needs: Needs
) -> Reading | None:
    fitting = (r for r in readings if not reader.run(_first(values, f"{r.sql} IS NULL")))
    chosen = next(fitting, None)
    if chosen is None or chosen.option is None:
        return chosen
    for rival in fitting:
        if rival.option and rival.option[0] == chosen.option[0]:
            for (value,) in reader.run(_first(values, f"{chosen.sql} != {rival.sql}")):
                raise SourceError(
                    f"{subject} has values such as {value!r}, which can be read in two ways. Give "
                    f"{needs.option(*chosen.option)} or {needs.option(*rival.option)}."
                )
    return chosen


def _doubt(reader: Engine, values: Sql, readings: list[Reading], subject: str, needs: Needs) -> str:
    best = min(readings, key=lambda reading: reader.count(values, f"{reading.sql} IS NULL"))
    value = reader.value(_first(values, f"{best.sql} IS NULL"))
    return (
        f"{subject} is text, since {value!r} cannot be read as a number or a date like the rest. "
        f"Correct it, or say how it is written, as in {needs.option('date_format', '%d/%m/%y')} "
        f"or {needs.option('decimal', ',')}."
    )


def _first(values: Sql, where: str) -> Statement:
    return Statement(f"{rows_of(values, where)} ORDER BY value LIMIT 1")


def _plain(options: CsvOptions, has_commas: bool) -> Iterator[Reading]:
    """Where commas separate the cells, 1.250 is not a thousand unless the user says so."""
    decimal = options.decimal
    yield Reading(r"[-+]?(0|[1-9]\d*)", "TRY_CAST(value AS BIGINT)")
    if decimal != ",":
        yield _number(".", ",")
    if decimal != ".":
        yield _number(",", "" if has_commas and decimal is None else ".")
    if has_commas and decimal is None and options.reads_amounts:
        yield replace(_number(",", "."), option=None)  # only if nothing else fits, as for 1.250,00
    yield Reading("(?i)true|false", "TRY_CAST(value AS BOOLEAN)")
    yield Reading(r"\d\d?:\d\d(:\d\d)?", "TRY_CAST(value AS TIME)")


def _dates(given: str | None) -> Iterator[Reading]:
    if given:
        yield from _formatted(".*", [given], None)
    yield Reading(_ISO, "TRY_CAST(value AS DATE)")
    yield from (LOCAL_TIME, ZONED_TIME)
    yield from _formatted(f"{_ISO}.*", ["%Y-%m-%d", "%Y/%m/%d"], None)
    if not given:
        for formats in (_DAY_FIRST, _MONTH_FIRST):
            yield from _formatted(
                r"\w+\W+\w+\W+\d{4}([ ,T].*)?", formats, ("date_format", formats[0])
            )


def _number(mark: str, thousands: str) -> Reading:
    """Digits may be grouped in threes. A zero in front makes a code, such as 007."""
    gaps = rf"[{thousands} '\x{{A0}}\x{{202F}}]"
    whole = rf"(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}({gaps}\d{{3}})+)"
    plain = f"translate(regexp_replace(value, {literal(gaps)}, '', 'g'), '{mark}−', '.-')"
    shape = rf"[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    return Reading(shape, f"TRY_CAST({plain} AS DOUBLE)", ("decimal", mark), plain)


def _formatted(shape: str, formats: list[str], option: tuple[str, str] | None) -> Iterator[Reading]:
    if any(f"%{code}" in formats[0] for code in ("H", "I", "-H", "-I", "c", "X", "T")):
        yield Reading(shape, f"try_strptime(value, {literal(formats)})", option)
        return
    yield Reading(shape, f"try_strptime(value, {literal(formats)})::DATE", option)
    timed = [f"{day}{clock}" for day in formats for clock in ("", *_CLOCKS)]
    yield Reading(shape, f"try_strptime(value, {literal(timed)})", option)
    zoned = [f"{day}{clock}{gap}%z" for day in formats for clock in _CLOCKS for gap in (" ", "")]
    yield Reading(shape, f"try_strptime(value, {literal(zoned)})", option)
