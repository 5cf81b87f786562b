"""Fingerprints of lines: the sum of a hash of each, modulo 2**63. XOR would miss a doubled line.

DuckDB's `hash` is too weak for a whole line: hash(0) is 0, columns can cancel, and similar
strings collide. So it only gets single 64-bit words, on which it is a bijection.

A line's words are mixed in one after another, starting from a salt that each store draws at random.
A value that does not fit one or two words goes through SHA-1 first, which DuckDB computes only once
for each distinct value of a compressed column.
"""

import re

from incdb.engine.settings import IS_DUCKDB_1
from incdb.engine.sql import Sql
from incdb.sources.types import Types, each, parts

MASK = 2**63 - 1

_ONE_WORD = re.compile(
    r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|BOOLEAN|FLOAT|DOUBLE|DATE|TIMESTAMP.*"
    r"|DECIMAL\((\d|1[0-8]),\d+\)"
)
_TWO_WORDS = {"UHUGEINT": "UHUGEINT", "HUGEINT": "HUGEINT"}
if not IS_DUCKDB_1:  # DuckDB 1.5 cannot cast a UUID to a number, so there its text is hashed
    _TWO_WORDS["UUID"] = "UHUGEINT"


def of_line(types: Types, salt: int, *, has_time: bool) -> Sql:
    """The hash of a line that has these types."""
    columns = {"item": types.item}
    if len(types.tid) == 1:
        columns["tid"] = types.tid[0]
    elif types.tid:
        columns |= {f"tid.part{number}": kind for number, kind in enumerate(types.tid)}
    else:
        columns |= {"tid.file": "UBIGINT", "tid.content": "UBIGINT", "tid.copy": "BIGINT"}
    if has_time:
        columns["ts"] = types.time
    kinds = each(types.segment)
    columns |= zip(parts("by_value", len(kinds)), kinds, strict=True)
    columns |= types.details
    mixed = seed = f"{salt}::UBIGINT"
    for column, kind in columns.items():
        for word in _words(column, kind):
            mixed = f"hash(xor({mixed}, if({column} IS NULL, {seed}, hash({word}))))"
    return Sql(f"({mixed} & {MASK}::UBIGINT)::BIGINT")


def measures(line_hash: Sql) -> Sql:
    """The columns `lines` and `fingerprint` of a group of lines."""
    return Sql(f"count(*) AS lines, (sum({line_hash}) & {MASK})::BIGINT AS fingerprint")


def _words(column: str, kind: str) -> list[str]:
    if _ONE_WORD.fullmatch(kind):
        return [column]
    if wide := _TWO_WORDS.get(kind):  # the whole value, and then its lower half
        return [column, f"({column}::{wide} & {2**64 - 1}::{wide})::UBIGINT"]
    return [f"sha1({column}::VARCHAR)"]
