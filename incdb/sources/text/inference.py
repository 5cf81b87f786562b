"""Infer the types of text columns.

A *reading* is one way to parse text, such as day-first dates. It is chosen only if it parses every
value. It is an error if a *rival*, such as month-first dates, does so too with a different result.

A refresh parses only new files, yet must infer the types that all the files would give. So every
question about a column has the form "is there a value such that …?" or "what is the largest …?".
The answers are recorded, each with the value that proves it: its *witness*. Suppose that the new
values and the witnesses from unchanged files give the recorded answers again. Then all the files
would give them too, since the other old values did not affect the answers the first time.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources.csv_options import CsvOptions
from incdb.sources.missing import MARKERS
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import FILE
from incdb.sources.text import filter_usage, readings
from incdb.sources.text.readings import BOOLEAN, INTEGER, TIME, TIME_OF_DAY, Reading

Witnesses = dict[str, str]
"""Some values of one column, each with the path of a file that has it."""

_DIGITS_FOR_SUMS = 9
"""The digits of a DECIMAL that are kept free, so that a billion values can be added up."""
_NEGATIVE = literal(r"^\((.*)\)$|^(.*\d)-$")
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?"


@dataclass
class Inferred:
    relation: Sql
    """The rows, with the inferred types."""
    conversions: dict[str, str] = field(default_factory=dict)
    """SQL for each column that is converted."""
    answers: list[object] = field(default_factory=list)
    witnesses: dict[str, Witnesses] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """For each column that looks like numbers or dates but stays text, the reason."""


def infer(
    reader: Engine,
    rows: Sql,
    label: str,
    options: CsvOptions,
    needs: Needs,
    *,
    has_commas: bool,
    witnesses: Mapping[str, Witnesses],
) -> Inferred:
    """Convert the text columns of `rows` that may be used as numbers or dates.

    `has_commas` says whether the files' delimiter is a comma. `witnesses` are values from the
    unchanged files, which are not in `rows`.
    """
    result = Inferred(rows)
    for column, kind in reader.columns(rows).items():
        if kind != "VARCHAR" or not needs.is_typed(column):
            continue
        values = _Values(reader, rows, column, witnesses.get(column, {}))
        subject = f"Column {column!r} in {label}"
        inference = _ColumnInference(values, column, subject, options, needs, has_commas)
        if conversion := inference.conversion():
            result.conversions[column] = conversion
        result.problems += inference.problems
        result.answers.append((column, values.answers))
        result.witnesses[column] = values.witnesses
    if result.conversions:
        converted = join(f"{value} AS {name(c)}" for c, value in result.conversions.items())
        result.relation = rows_of(rows, columns=f"* REPLACE ({converted})")
    return result


class _Values:
    """The distinct values of a column, other than missing ones, and the questions asked of them."""

    def __init__(self, reader: Engine, rows: Sql, column: str, earlier: Witnesses):
        self.reader, self.answers, self.witnesses = reader, list[object](), Witnesses()
        self.text: str = name(column)
        """SQL for the part of a cell that is converted."""
        self._column = name(column)
        markers = literal(MARKERS)
        distinct = sql("sources/types:values", rows=rows, column=self._column, markers=markers)
        bound = {"cells": list(earlier), "files": list(earlier.values())}
        self.table = reader.make("values", distinct, bound)

    @property
    def rows(self) -> Statement:
        columns = f"{self.text} AS value, {self._column} AS cell, {FILE} AS file"
        return rows_of(self.table, columns=columns)

    def find(self, condition: str) -> str | None:
        """A value for which the SQL `condition` holds."""
        found = self._witness(condition, "0")
        self.answers.append(bool(found))
        return found[0] if found else None

    def largest(self, measure: str, condition: str = "true") -> Any:
        found = self._witness(condition, measure)
        self.answers.append(found[1] if found else None)
        return self.answers[-1]

    def _witness(self, condition: str, measure: str) -> tuple[str, Any] | None:
        slots = {"condition": Sql(condition), "measure": Sql(measure)}
        found = self.reader.run(sql("sources/types:witness", values=self.rows, **slots))
        for value, result, cell, file in found:
            self.witnesses[cell] = file
            return value, result
        return None


@dataclass
class _ColumnInference:
    values: _Values
    column: str
    subject: str
    """What messages call the column."""
    options: CsvOptions
    needs: Needs
    has_commas: bool
    problems: list[str] = field(default_factory=list)

    def conversion(self) -> str | None:
        """SQL that converts the column, or None if it stays text."""
        values, column, needs = self.values, self.column, self.needs
        is_time = needs.is_time(column) or needs.is_time_of_day(column)
        is_required = is_time or needs.is_value(column)
        usage = filter_usage.of(needs.user_sql, column)
        if not is_required and (usage.is_text or folded(column) in self.options.text_columns):
            return None
        if not (is_required or needs.is_item_info or values.table.size):
            values.answers.append("empty")
            return None if usage.texts else "NULL"  # which a filter can compare with any type
        if not is_time:
            self._strip_currency()
        has_words = not is_required and values.find(r"NOT regexp_matches(value, '\d')")
        reading = self._choose([BOOLEAN] if has_words else self._readings())
        if reading is None:
            if is_time:
                raise SourceError(self._problem())
            if values.reader.value(
                sql("sources/types:looks_typed", values=values.rows, codes=needs.is_item_info)
            ):
                self.problems.append(self._problem())
            return None
        if usage.texts and not is_required and not self._accepts(reading, usage.texts):
            return None
        return self._without_loss(reading).of(values.text)

    def _readings(self) -> Iterable[Reading]:
        options = self.options
        numbers = readings.numbers(options.decimal, has_commas=self.has_commas)
        dates = readings.dates(options.date_format)
        if self.needs.is_time_of_day(self.column):
            return [TIME_OF_DAY]
        if self.needs.is_time(self.column):
            return numbers if options.is_epoch else chain(dates, [INTEGER])
        return chain(numbers, [BOOLEAN, TIME], dates)

    def _strip_currency(self) -> None:
        """Read $4 as 4 if the column has one currency, and (4) or 4- as -4, as accounts do."""
        values = self.values
        sign = f"regexp_extract(value, {literal(_CURRENCY)})"
        last = values.largest(sign, f"{sign} != '' OR regexp_matches(value, {_NEGATIVE})")
        if last is None or values.find(f"{sign} NOT IN ('', {literal(last)})"):
            return
        if (last or "(") in "".join(re.findall("'[^']*'", self.needs.user_sql)):
            return  # the filter deals with the sign itself
        spaced_sign = literal(f" *({_CURRENCY}) *")
        bare = f"regexp_replace({values.text}, {spaced_sign}, '')"
        values.text = rf"regexp_replace({bare}, {_NEGATIVE}, '-\1\2')"

    def _choose(self, candidates: Iterable[Reading]) -> Reading | None:
        """The first reading that fits. It is an error if a later one fits and disagrees."""
        values, remaining = self.values, iter(candidates)
        chosen = next((each for each in remaining if not values.find(f"{each.sql} IS NULL")), None)
        if chosen is None or chosen.option is None:
            return chosen
        for rival in remaining:
            if rival.option is None:  # a reading's rivals directly follow it
                break
            if rival.option == chosen.option or values.find(f"{rival.sql} IS NULL"):
                continue
            if value := values.find(f"{chosen.sql} != {rival.sql}"):
                choices = (
                    self.needs.option(*chosen.option) + " or " + self.needs.option(*rival.option)
                )
                raise SourceError(
                    f"{self.subject} has values such as {value!r}, which can be read in two ways. "
                    + Message("Give {}.", choices)
                )
        return chosen

    def _accepts(self, reading: Reading, texts: list[str]) -> bool:
        """Whether the texts that row_filter compares with the column are values of its type."""
        reader = self.values.reader
        (kind,) = reader.columns(rows_of(self.values.rows, columns=reading.sql)).values()
        casts = f"[TRY_CAST(text AS {kind}) IS NOT NULL FOR text IN {literal(texts)}]"
        return all(reader.value(f"SELECT {casts}"))

    def _without_loss(self, reading: Reading) -> Reading:
        """Read numbers as DECIMAL if a DOUBLE would lose digits of one of them."""
        values, digits = self.values, reading.digits
        if not digits or not values.find(sql("sources/types:loses_digits", digits=Sql(digits))):
            return reading
        if values.find("contains(lower(value), 'e')"):
            return reading
        before, after = (values.largest(f"length(split_part({digits}, '.', {n}))") for n in (1, 2))
        room = _DIGITS_FOR_SUMS if self.needs.is_value(self.column) else 0
        kind = f"DECIMAL(38, {max(min(after, 38 - before - room), 0)})"
        return replace(reading, conversion=f"TRY_CAST({digits} AS {kind})")

    def _problem(self) -> str:
        """Explain why the column stays text, with a value that the best reading cannot parse."""
        values, needs = self.values, self.needs
        misfits = (
            values.reader.row(sql("sources/types:misfits", values=values.rows, result=each.sql))
            for each in self._readings()
        )
        _, example = min(misfits, key=lambda misfit: misfit[0])
        return (
            f"{self.subject} is text, since {example!r} "
            "cannot be read as a number or a date like the rest. Correct it, or say how it is "
            + Message(
                "written, as in {} or {}.",
                needs.option("date_format", "%d/%m/%y"),
                needs.option("decimal", ","),
            )
        )
