"""Answers as the frames that mlxtend makes."""

from typing import TYPE_CHECKING

from incdb.analysis.reading import COUNTS
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, rows_of
from incdb.errors import UsageError
from incdb.mining.measures import formulas

if TYPE_CHECKING:
    import pandas


def frame(engine: Engine, rows: Sql) -> "pandas.DataFrame":
    columns = engine.columns(rows).keys()
    if columns >= {"lhs_count", "rhs_count"}:
        counts = rows_of(rows, columns=f"lhs, rhs, {COUNTS}")
        measured = formulas.add(counts, formulas.MLXTEND, Sql("baskets"), tested=0)
        shown = join(["lhs AS antecedents", "rhs AS consequents", *map(name, formulas.MLXTEND)])
        return _with_frozensets(engine, rows_of(measured, columns=shown))
    if columns >= {"itemset", "support"}:
        return _with_frozensets(engine, rows_of(rows, columns="support, itemset AS itemsets"))
    raise UsageError("to_mlxtend is for itemsets and rules, with their support.")


def _with_frozensets(engine: Engine, select: Sql) -> "pandas.DataFrame":
    """Use plain Python values for the items, because mlxtend casts any NumPy value to int."""
    import pandas

    rows = engine.connection.sql(select)
    found = pandas.DataFrame(rows.fetchall(), columns=rows.columns)
    for column, kind in zip(rows.columns, rows.types, strict=True):
        values = found[column]
        found[column] = values.map(frozenset) if kind.id == "list" else values.astype(float)
    return found
