"""Columns that only the first line of a basket fills in, as in a shop's export of orders."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, literal, name, rows_of, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.sources.missing import nullify_id
from incdb.sources.rows import Rows

_CONCLUSIVE = 20
"""If this many baskets of a file fill a column only once, that is not by chance."""


def filled(
    rows: Rows, relation: Sql, tid: Sequence[str], customer: str | None, wanted: Sequence[str]
) -> Sql:
    """`relation`, with each blank in the `wanted` columns replaced by its basket's value.

    A blank in a column of the `tid` itself takes the value from the rows above it.
    """
    if not wanted:
        return relation
    if rows.is_spread:
        raise UsageError(
            Message("Spark's tasks cannot {fill_down}. Fill the blanks in a DataFrame first.")
        )
    tid = [rows.column(column, "tid") for column in tid]
    ids = [*tid, rows.column(customer, "customer")] if customer else tid
    values = {
        column: nullify_id(name(column), rows.columns[column])
        if column in ids
        else _value(rows, column)
        for column in (rows.column(column, "fill_down") for column in wanted)
    }
    if from_above := [
        f"last_value({value} IGNORE NULLS) OVER above AS {name(column)}"
        for column, value in values.items()
        if column in tid
    ]:
        columns, has_files = join(from_above), bool(rows.files)
        relation = sql(
            "sources/lines:fill_from_above", rows=relation, columns=columns, has_files=has_files
        )
    shared = [
        f"{_basket_value(column, value, basket(rows, tid))} AS {name(column)}"
        for column, value in values.items()
        if column not in tid
    ]
    return rows_of(relation, columns=f"* REPLACE ({join(shared)})") if shared else relation


def basket(rows: Rows, tid: Sequence[str]) -> Sql:
    """SQL for a row's basket, which is NULL if any part of its tid is missing."""
    known = join((f"{nullify_id(name(c), rows.columns[c])} IS NOT NULL" for c in tid), " AND ")
    return Sql(f"if({known}, ({join(map(name, tid))}), NULL)")


class _Filling(NamedTuple):
    """How the baskets that have several lines fill one column in one file."""

    file: str | None
    column: str
    baskets: int
    once: int
    """The baskets in which exactly one line fills it."""
    first: int
    """The baskets whose first line fills it."""
    is_never_repeated: bool
    has_gaps: bool
    """Whether a basket has it on some lines and not on others."""


@dataclass(frozen=True)
class BlankSearch:
    """Finds the columns that seem to need `fill_down`."""

    reader: Engine
    rows: Rows
    tid: Sequence[str]
    file: Sql
    """SQL for the file of a row, or NULL to judge all the rows together."""

    def run(
        self,
        sample: Sql,
        used: Sequence[str],
        other_files: Callable[[Collection[str | None]], Sql | None],
    ) -> dict[str | None, list[str]]:
        """By file, those of the `used` columns and the tid that only one line of a basket fills."""
        tid = self.tid[-1]
        blanks = join((f"{_value(self.rows, c)} IS NULL" for c in (tid, *used)), " OR ")
        if not self.reader.count(sample, blanks):
            return {}
        found = defaultdict(list)
        suspects = self._filled_once(sample, used)
        others = other_files({each.file for each in suspects if each.once < _CONCLUSIVE})
        elsewhere = self._fillings(others, used) if others else []
        sparse = {each.column for each in elsewhere if each.has_gaps}
        for each in suspects:
            if each.once >= _CONCLUSIVE or each.column not in sparse:
                found[each.file].append(each.column)
        slots = {"rows": sample, "file": self.file, "tid": _value(self.rows, tid)}
        without_ids = self.reader.run(sql("sources/checks:tid_on_first_line", **slots))
        return found | {file: [tid, *used] for (file,) in without_ids}

    def _filled_once(self, sample: Sql, used: Sequence[str]) -> list[_Filling]:
        """The columns that no basket fills on two lines, unless that may be chance.

        A column that few baskets fill, such as `Cancelled at`, is included if another column of
        its file is always filled on just the first line.
        """
        fillings = [each for each in self._fillings(sample, used) if each.is_never_repeated]
        if not fillings:
            return []
        exports = {
            each.file
            for each in self._fillings(sample, self.rows.names)
            if each.is_never_repeated and each.first == each.baskets > 1
        }
        return [
            each
            for each in fillings
            if (each.once >= 0.9 * each.baskets and (each.once > 1 or each.first))
            or (each.once == each.first and (each.first > 2 or each.file in exports))
        ]

    def _fillings(self, sample: Sql, columns: Sequence[str]) -> list[_Filling]:
        if not columns:
            return []
        flags = join(f"{_value(self.rows, column)} IS NOT NULL" for column in columns)
        tid = basket(self.rows, self.tid)
        slots = {"rows": sample, "file": self.file, "tid": tid, "flags": flags}
        found = self.reader.run(sql("sources/checks:fillings", **slots))
        return [_Filling(file, columns[place - 1], *counts) for file, place, *counts in found]


def _basket_value(column: str, value: Sql, tid: Sql) -> str:
    """SQL for a line's value or else its basket's, of which there must be only one."""
    message = literal(f"fill_down cannot fill {column!r}, which has several values in basket ")
    return sql("sources/lines:fill_from_basket", value=value, tid=tid, message=message)


def _value(rows: Rows, column: str) -> Sql:
    """SQL for a column with NULL for blank text, which a frame has where a file has no cell."""
    kind = rows.columns[column]
    if kind == "VARCHAR" or kind.startswith("ENUM("):
        return Sql(f"if(trim({name(column)}) = '', NULL, {name(column)})")
    return name(column)
