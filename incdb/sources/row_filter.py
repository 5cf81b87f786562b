"""A user's `row_filter`: one SQL condition, and whether its result for a row can change."""

from collections.abc import Collection

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.sql import Sql, sql
from incdb.errors import UsageError
from incdb.messages import Mention, Message
from incdb.sources import syntax


def condition(text: str | None) -> Sql:
    """The text, which `checked` has passed, in brackets that a trailing comment cannot hide."""
    return Sql(f"({text}\n)" if text else "true")


def checked(text: object, engine: Engine, argument: str = "row_filter") -> str:
    """The condition, with the files that it names given by their absolute paths."""
    if not isinstance(text, str):
        raise UsageError(
            Mention(argument) + f" is a SQL condition such as 'quantity > 0', not {text!r}.",
            argument=argument,
            value=text,
        )
    syntax.require_unicode(text, argument)
    with translated(UsageError, Message("{} must be one SQL condition", Mention(argument))):
        duckdb.SQLExpression(text)  # its brackets balance
        duckdb.SQLExpression(condition(text))  # and no clause or statement follows it
    return syntax.with_absolute_paths(f"SELECT {text}", engine).removeprefix("SELECT ")


def columns(text: str | None, engine: Engine) -> list[str]:
    """The names by which the condition may mean columns of the source."""
    nodes = syntax.nodes(f"SELECT {condition(text)}", engine) if text else ()
    return [node["column_names"][0] for node in nodes if node.get("class") == "COLUMN_REF"]


def is_stable(text: str, columns: Collection[str], engine: Engine) -> bool:
    """Whether the condition depends on the row alone, and not on the clock or other tables."""
    folded = {column.casefold() for column in columns}
    functions = set()
    for node in syntax.nodes(f"SELECT {condition(text)}", engine):
        if node.get("class") == "SUBQUERY":
            return False
        if node.get("class") == "COLUMN_REF" and node["column_names"][0].casefold() not in folded:
            return False  # such as current_date
        if node.get("class") == "FUNCTION" and not node["is_operator"]:
            functions.add(node["function_name"].lower())
    if not functions:
        return True
    stable = engine.value(sql("sources/stable_functions"), {"functions": sorted(functions)})
    return bool(stable == len(functions))
