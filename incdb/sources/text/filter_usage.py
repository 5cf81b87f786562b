"""How a `row_filter` uses a column of a text file, which tells whether it must stay text.

A column of codes may hold only digits in today's files. `code LIKE '1%'` and `code != 'A1'` show
that it is text all the same.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import sqlglot
from sqlglot import exp

from incdb.sources.needs import folded

_TEXT_OPERATIONS = (
    *(exp.Like, exp.ILike, exp.SimilarTo, exp.RegexpLike, exp.RegexpFullMatch),
    *(exp.StartsWith, exp.EndsWith, exp.Contains, exp.Length, exp.Lower, exp.Upper),
    *(exp.Trim, exp.Replace, exp.RegexpReplace, exp.RegexpExtract),
    *(exp.Substring, exp.Left, exp.Right, exp.SplitPart, exp.Bracket),
)
_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In)


@dataclass
class FilterUsage:
    is_text: bool = False
    """Whether the column is the subject of an operation that only takes text."""
    texts: list[str] = field(default_factory=list)
    """The quoted values that the column is tested for."""


def of(row_filter: str, column: str) -> FilterUsage:
    usage = FilterUsage()
    for node in _columns(row_filter or "true"):
        if folded(node.name) != folded(column):
            continue
        usage.is_text |= isinstance(node.parent, _TEXT_OPERATIONS) and node.arg_key == "this"
        if isinstance(node.parent, _EQUALITIES):
            usage.texts += [each.name for each in node.parent.iter_expressions() if each.is_string]
    return usage


@lru_cache(maxsize=16)
def _columns(row_filter: str) -> list[exp.Column]:
    try:
        return list(sqlglot.parse_one(row_filter, dialect="duckdb").find_all(exp.Column))
    except sqlglot.errors.SqlglotError:  # DuckDB accepts more than sqlglot does
        return []
