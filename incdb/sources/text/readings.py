"""The ways in which text can be read as numbers, dates and times."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from incdb.engine.sql import Sql, literal

_TIMES = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%I:%M:%S%p"]
_TIME_SUFFIXES = [f"{gap}{time}" for gap in (" ", ", ", "T") for time in _TIMES]
_DAY_FIRST = ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y"]
_MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"]
_ISO_DATE = r"\d{4}[-/]\d\d?[-/]\d\d?"
_OFFSET = r"[-+]\d\d(:?\d\d)?"
_ZONE = rf":\d\d(\.\d+)? ?(Z|UTC|{_OFFSET})"


@dataclass(frozen=True)
class Reading:
    """One way to convert text. Its SQL refers to the text as `value`."""

    pattern: str
    """A regular expression for the text that it accepts."""
    conversion: str
    """SQL that gives NULL where the conversion fails."""
    option: tuple[str, str] | None = None
    """The argument and value with which a user chooses this reading over another."""
    digits: str | None = None
    """For decimal numbers, SQL that rewrites the text with a decimal point and no grouping."""

    @property
    def sql(self) -> Sql:
        matches = f"regexp_full_match(value, {literal(self.pattern)})"
        return Sql(f"CASE WHEN {matches} THEN {self.conversion} END")

    def of(self, text: str) -> Sql:
        """SQL that converts the SQL expression `text`."""
        return Sql(f"list_transform([{text}], lambda value: {self.sql})[1]")


INTEGER = Reading(r"[-+]?(0|[1-9]\d*)", "TRY_CAST(value AS BIGINT)")
BOOLEAN = Reading("(?i)true|false", "TRY_CAST(value AS BOOLEAN)")
TIME = Reading(r"\d\d?:\d\d(:\d\d)?", "TRY_CAST(value AS TIME)")
TIME_OF_DAY = Reading(r"\d\d?:.*", f"try_strptime(value, {literal(_TIMES)})::TIME")
LOCAL_TIME = Reading(rf"{_ISO_DATE}([ T][\d:.]+)?", "TRY_CAST(value AS TIMESTAMP)")
ZONED_TIME = Reading(
    f"{_ISO_DATE}.*{_ZONE}",
    rf"TRY_CAST(regexp_replace(value, ' ({_OFFSET})$', '\1') AS TIMESTAMPTZ)",
)


def numbers(decimal: str | None, *, has_commas: bool) -> Iterator[Reading]:
    """The readings of numbers, best first.

    If the file `has_commas` between its cells, 1.250 is a thousand and more only if `decimal` says
    so, or if another value such as 1.250,00 leaves no choice.
    """
    prefers_point = has_commas and decimal is None
    yield INTEGER
    if decimal != ",":
        yield _decimal(".", ",")
    if decimal != ".":
        yield _decimal(",", "" if prefers_point else ".")
    if prefers_point:
        yield replace(_decimal(",", "."), option=None)


def dates(date_format: str | None) -> Iterator[Reading]:
    """The readings of dates and timestamps, best first."""
    if date_format and "%" in date_format:
        yield from _formatted(".*", [date_format])
    yield Reading(_ISO_DATE, "TRY_CAST(value AS DATE)")
    yield from (LOCAL_TIME, ZONED_TIME)
    yield from _formatted(f"{_ISO_DATE}.*", ["%Y-%m-%d", "%Y/%m/%d"])
    for formats in () if date_format else (_DAY_FIRST, _MONTH_FIRST):
        for reading in _formatted(r"\w+\W+\w+\W+\d{4}([ ,T].*)?", formats):
            yield replace(reading, option=("date_format", formats[0]))


def _decimal(mark: str, thousands: str) -> Reading:
    """Digits may be grouped in threes. A number with a leading zero, such as 007, is a code."""
    gap = f"[{thousands} ']"
    whole = rf"(0|[1-9]\d{{0,17}}|[1-9]\d{{0,2}}({gap}\d{{3}})+)"
    digits = f"translate(regexp_replace(value, {literal(gap)}, '', 'g'), '{mark}−', '.-')"
    pattern = rf"[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    return Reading(pattern, f"TRY_CAST({digits} AS DOUBLE)", ("decimal", mark), digits)


def _formatted(pattern: str, formats: list[str]) -> Iterator[Reading]:
    """Readings with `strptime` formats. A date may be followed by a time of day and an offset."""
    if any(f"%{code}" in formats[0] for code in ("H", "I", "-H", "-I", "c", "X", "T")):
        yield Reading(pattern, f"try_strptime(value, {literal(formats)})")
        return
    yield Reading(pattern, f"try_strptime(value, {literal(formats)})::DATE")
    timed = [f"{day}{time}" for day in formats for time in ("", *_TIME_SUFFIXES)]
    yield Reading(pattern, f"try_strptime(value, {literal(timed)})")
    zoned = [f"{day}{t}{gap}%z" for day in formats for t in _TIME_SUFFIXES for gap in (" ", "")]
    yield Reading(pattern, f"try_strptime(value, {literal(zoned)})")
