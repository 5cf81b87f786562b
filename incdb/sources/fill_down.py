"""Columns that only the first line of a basket fills in, as in a shop's export of orders."""

from collections.abc import Mapping, Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, literal, name, rows_of, sql
from incdb.errors import UsageError
from incdb.sources.rows import FILE, Rows


def filled(rows: Rows, relation: Sql, tid: Sequence[str], wanted: Sequence[str]) -> Sql:
    """`relation`, with each blank in the `wanted` columns replaced by its basket's value.

    A blank in a column of the `tid` itself takes the value from the rows above it.
    """
    if not wanted:
        return relation
    if rows.is_spread:
        raise UsageError("Spark's tasks cannot fill_down. Fill the blanks in a DataFrame first.")
    ids = [rows.column(column, "tid") for column in tid]
    columns = {c: rows.columns[c] for c in (rows.column(each, "fill_down") for each in wanted)}
    if own := {column: columns.pop(column) for column in ids if column in columns}:
        above = f"{f'PARTITION BY {FILE}' if rows.files else ''} ORDER BY incdb_place"
        last = (
            f"last_value({_value(c, kind)} IGNORE NULLS) OVER ({above}) AS {name(c)}"
            for c, kind in own.items()
        )
        placed = rows_of(relation, columns="*, row_number() OVER () AS incdb_place")
        relation = rows_of(placed, columns=f"* EXCLUDE (incdb_place) REPLACE ({join(last)})")
    return _shared(relation, basket(ids), columns) if columns else relation


def basket(tid: Sequence[str]) -> Sql:
    """SQL for a row's basket, which is NULL if a part of its tid is."""
    known = join((f"{name(column)} IS NOT NULL" for column in tid), " AND ")
    return Sql(f"if({known}, ({join(map(name, tid))}), NULL)")


def _lacks_ids(reader: Engine, sample: Sql, value: str) -> bool:
    """Whether each id stands in one line only, and many other lines have none."""
    lines, known = reader.row(rows_of(sample, columns=f"count(*), count({value})"))
    if lines - known < max(2, lines / 4):
        return False
    figures = f"count(DISTINCT {value}), first({value}) IS NOT NULL"
    distinct, is_first = reader.row(rows_of(sample, columns=figures))
    return bool(is_first and known == distinct > 1)


def _shared(rows: Sql, tid: Sql, columns: dict[str, str]) -> Sql:
    replaced = []
    for column, kind in columns.items():
        value = _value(column, kind)
        low, high = (f"{end}({value}) OVER (PARTITION BY {tid})" for end in ("min", "max"))
        unclear = literal(f"fill_down cannot fill {column!r}, which has several values in basket ")
        shared = f"if({low} != {high} AND {tid} IS NOT NULL, error({unclear} || {tid}), {low})"
        replaced.append(f"coalesce({value}, {shared}) AS {name(column)}")
    return rows_of(rows, columns=f"* REPLACE ({join(replaced)})")


def wanted(
    reader: Engine, sample: Sql, kinds: Mapping[str, str], ids: Sequence[str], used: Sequence[str]
) -> list[str]:
    """Those of the `used` columns that seem to be about a whole basket, and stand in one line.

    A column that few baskets fill, such as `Cancelled at`, is judged by the company that it keeps.
    """
    values = {column: _value(column, kind) for column, kind in kinds.items()}
    if _lacks_ids(reader, sample, values[ids[-1]]):
        return [ids[-1], *used]
    tid = basket(ids)
    if not used or not (suspects := _filled_once(reader, sample, tid, used, values)):
        return []
    columns = _filled_once(reader, sample, tid, list(values), values)
    is_export = any(first == baskets > 1 for baskets, _, first in columns.values())
    return [
        column
        for column, (baskets, once, first) in suspects.items()
        if (once >= 0.9 * baskets and (once > 1 or first))
        or (once == first and (first > 2 or is_export))
    ]


def _filled_once(
    reader: Engine, sample: Sql, tid: Sql, columns: Sequence[str], values: Mapping[str, str]
) -> dict[str, tuple[int, int, int]]:
    flags = join(f"{values[column]} IS NOT NULL" for column in columns)
    found = reader.run(sql("sources/filled_once", rows=sample, tid=tid, flags=flags))
    return {columns[place - 1]: (baskets, once, first) for place, baskets, once, first in found}


def _value(column: str, kind: str) -> str:
    """A data frame may have empty text where a file has an empty cell."""
    is_text = kind == "VARCHAR" or kind.startswith("ENUM(")
    return f"if(trim({name(column)}) = '', NULL, {name(column)})" if is_text else name(column)
