"""Answers as the frames that mlxtend makes."""

from typing import TYPE_CHECKING

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, sql
from incdb.errors import UsageError
from incdb.mining.measures import formulas
from incdb.queries.rules.generation import counts_of_answer

if TYPE_CHECKING:
    import pandas


def frame(engine: Engine, rows: Sql) -> "pandas.DataFrame":
    columns = engine.columns(rows).keys()
    if columns >= {"lhs_count", "rhs_count"}:
        rules = formulas.add(counts_of_answer(rows), formulas.MLXTEND, name("baskets"), tested=0)
        measures = join(map(name, formulas.MLXTEND))
        return _with_frozensets(
            engine, sql("analysis/mlxtend:rules", rules=rules, measures=measures)
        )
    if columns >= {"itemset", "support"}:
        return _with_frozensets(engine, sql("analysis/mlxtend:itemsets", sets=rows))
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
