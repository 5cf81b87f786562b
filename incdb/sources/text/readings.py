"""Columns of text as numbers and dates. A reading must fit every value, and be the only one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.sources.needs import Needs
from incdb.sources.text.csv import Parsed
from incdb.sources.text.csv_options import CsvOptions

_MISSING = literal(["NA", "N/A", "#N/A", "NAN", "NULL"])
_CLOCKS = [
    f"{gap}{clock}"
    for gap in (" ", ", ", "T")
    for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
]
_DAY_FIRST = ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y"]
_MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"]
_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?"
_ZONE = r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)"


@dataclass(frozen=True)
class Reading:
    shape: str
    """A regular expression for the values that it takes."""
    conversion: str
    """SQL on `value`, which gives NULL where it fails."""
    option: tuple[str, str] | None = None
    """What chooses it over another."""

    @property
    def sql(self) -> str:
        return (
            f"CASE WHEN regexp_full_match(value, {literal(self.shape)}) THEN {self.conversion} END"
        )


@dataclass
class Typed:
    relation: Sql
    doubts: list[str] = field(default_factory=list)
    """Why a column that looks like numbers or dates stays text."""


def typed(reader: Engine, parsed: Parsed, label: str, options: CsvOptions, needs: Needs) -> Typed:
    table, has_commas = parsed.rows, parsed.delimiters == {","}
    result, converted = Typed(table), []
    for column in filter(needs.is_typed, reader.columns(table)):
        distinct = sql("sources/distinct_values", rows=table, column=name(column), missing=_MISSING)
        values = reader.make("values", distinct)
        subject = f"Column {column!r} in {label}"
        readings = list(_dates(options.date_format))
        if not needs.is_time(column):
            readings = [*_plain(options.decimal, has_commas), *readings]
        if reading := _choose(reader, values, readings, subject, needs):
            value = sql("sources/read_value", column=name(column), reading=Sql(reading.sql))
            converted.append(f"({value}) AS {name(column)}")
        elif needs.is_time(column):
            raise SourceError(_doubt(reader, values, readings, subject, needs))
        elif reader.value(sql("sources/looks_typed", values=values, has_codes=needs.is_item_info)):
            result.doubts.append(_doubt(reader, values, readings, subject, needs))
        reader.drop(values)
    if converted:
        result.relation = rows_of(table, columns=f"* REPLACE ({join(converted)})")
    return result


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


def _plain(decimal: str | None, has_commas: bool) -> Iterator[Reading]:
    """Where commas separate the cells, 1.250 is not a thousand unless the user says so."""
    yield Reading(r"[-+]?(0|[1-9]\d*)", "TRY_CAST(value AS BIGINT)")
    if decimal != ",":
        yield _number(".", ",")
    if decimal != ".":
        yield _number(",", "" if has_commas and decimal is None else ".")
    yield Reading("(?i)true|false", "TRY_CAST(value AS BOOLEAN)")
    yield Reading(r"\d\d?:\d\d(:\d\d)?", "TRY_CAST(value AS TIME)")


def _dates(given: str | None) -> Iterator[Reading]:
    if given:
        yield from _formatted(".*", [given], None)
    yield Reading(_ISO, "TRY_CAST(value AS DATE)")
    yield Reading(rf"{_ISO}([ T][\d:.]+)?", "TRY_CAST(value AS TIMESTAMP)")
    yield Reading(f"{_ISO}.*{_ZONE}", "TRY_CAST(value AS TIMESTAMPTZ)")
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
    return Reading(shape, f"TRY_CAST({plain} AS DOUBLE)", ("decimal", mark))


def _formatted(shape: str, formats: list[str], option: tuple[str, str] | None) -> Iterator[Reading]:
    if any(f"%{code}" in formats[0] for code in ("H", "I", "-H", "-I", "c", "X", "T")):
        yield Reading(shape, f"try_strptime(value, {literal(formats)})", option)
        return
    yield Reading(shape, f"try_strptime(value, {literal(formats)})::DATE", option)
    timed = [f"{day}{clock}" for day in formats for clock in ("", *_CLOCKS)]
    yield Reading(shape, f"try_strptime(value, {literal(timed)})", option)
