"""Fingerprints of lines: the sum of a hash of each, modulo 2**63. XOR would miss a doubled line."""

from incdb.engine.sql import Sql, join
from incdb.sources.types import Types

MASK = 2**63 - 1

_ONE_WORD = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP"}


def mark(types: Types, *, has_time: bool) -> Sql:
    """One line's hash."""
    tid = (*types.tid, *filter(None, [types.segment]))
    shifted = [*_shifted("tid", tid), *_shifted("item", (types.item,))]
    columns = ["tid", "item", *(["ts"] if has_time else []), *shifted]
    return Sql(f"(hash(hash({join(columns)})) & {MASK}::UBIGINT)::BIGINT")


def tallies(mark: Sql) -> Sql:
    """The `lines` and the `print` of a group of lines."""
    return Sql(f"count(*) AS lines, (sum({mark}) & {MASK})::BIGINT AS print")


def _shifted(column: str, kinds: tuple[str, ...]) -> list[str]:
    """DuckDB's hash lets the last bytes of two 8-byte words cancel, so longer values count twice.

    'SKU-0008-SIZE-02' hashes like 'SKU-0003-SIZE-09', but not when both are shifted by four.
    """
    if _ONE_WORD.issuperset(kinds):
        return []
    if kinds == ("VARCHAR",):
        return [f"CASE WHEN strlen({column}) > 8 THEN '....' || {column} END"]
    return [f"'....' || {column}::VARCHAR"]
