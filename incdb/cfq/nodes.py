"""Small builders of sqlglot nodes."""

from collections.abc import Iterable

from sqlglot import exp

_COMPARISONS = {"=": exp.EQ, "!=": exp.NEQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
_MAX_CHAIN = 32


def sql(node: exp.Expr) -> str:
    return node.sql(dialect="duckdb", copy=False)


def column(name: str) -> exp.Expr:
    return exp.column(name, quoted=True)


def number(value: int) -> exp.Expr:
    return exp.Literal.number(value)


def call(function: str, *arguments: exp.Expr) -> exp.Expr:
    """A call of the DuckDB function with exactly that name."""
    return exp.Anonymous(this=function, expressions=list(arguments))


def cast(node: exp.Expr, sql_type: str) -> exp.Expr:
    return exp.Cast(this=node, to=exp.DataType.build(sql_type, dialect="duckdb"))


def compare(left: exp.Expr, op: str, right: exp.Expr) -> exp.Expr:
    return _COMPARISONS[op](this=left, expression=right)


def negate_if(negated: bool, node: exp.Expr) -> exp.Expr:
    return exp.Not(this=exp.Paren(this=node)) if negated else node


def join(connector: type[exp.And | exp.Or], nodes: Iterable[exp.Expr]) -> exp.Expr:
    """Join nodes in parentheses. A long chain is split, to stay within DuckDB's depth limit."""
    parts = list(nodes)
    if not parts:
        return exp.Boolean(this=connector is exp.And)
    if len(parts) > _MAX_CHAIN:
        half = len(parts) // 2
        parts = [join(connector, parts[:half]), join(connector, parts[half:])]
    chain = parts[0]
    for part in parts[1:]:
        chain = connector(this=chain, expression=part)
    return exp.Paren(this=chain) if len(parts) > 1 else chain
