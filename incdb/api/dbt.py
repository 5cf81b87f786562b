"""The `session` that dbt-duckdb passes to a Python model."""

from typing import cast

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import translated


def is_session(database: object) -> bool:
    return type(database).__module__.startswith("dbt.adapters.duckdb.")


def second_connection(session: object) -> duckdb.DuckDBPyConnection:
    """A connection to the session's database, with its schema and settings.

    dbt keeps a transaction open on the session while a model runs, and incdb needs its own.
    """
    with translated():
        first = Engine(cast(duckdb.DuckDBPyConnection, session))
        second = first.cursor()
        second.adopt_settings(first.read_settings())
    return second.connection
