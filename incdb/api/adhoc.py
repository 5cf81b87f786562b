"""The user's own SQL, over the warehouse and the views together."""

from contextlib import suppress
from pathlib import Path

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.opening import open_errors, retry_while_locked
from incdb.engine.sql import literal, name
from incdb.errors import UsageError
from incdb.storage.session import Session

_WAREHOUSE = "incdb_warehouse"


def run(session: Session, text: str, params: object) -> duckdb.DuckDBPyRelation:
    """Returns a relation that any thread may use, or None for a statement without rows."""
    with session.lock, translated(UsageError, "The SQL failed"):
        session.require_open()
        return session.shared(_relation(session, text, params))


def _relation(session: Session, text: str, params: object) -> duckdb.DuckDBPyRelation:
    warehouse = session.warehouse
    if warehouse.holds_state:
        return _connection(warehouse.caller or session.open_engine()).sql(text, params=params)
    connection = _connection(session.open_engine())
    if not (warehouse.caller or warehouse.path):
        return connection.sql(text, params=params)
    with suppress(duckdb.CatalogException):
        return connection.sql(text, params=params)
    if warehouse.caller:
        return _connection(warehouse.caller).sql(text, params=params)
    return _beside_warehouse(session, Engine(connection), text, params)


def _connection(engine: Engine) -> duckdb.DuckDBPyConnection:
    """SQL from a `progress` function must run outside the refresh, which may roll back."""
    return (engine.cursor() if engine.is_in_transaction else engine).connection


def _beside_warehouse(
    session: Session, engine: Engine, text: str, params: object
) -> duckdb.DuckDBPyRelation:
    """The rows are fetched at once, so that the warehouse is not locked while they are used."""
    connection = engine.connection
    path, wait = Path(str(session.warehouse.path)), session.options.lock_timeout

    def attach() -> None:
        with open_errors(path, wait):
            engine.run(f"ATTACH {literal(str(path))} AS {_WAREHOUSE} (READ_ONLY)")

    retry_while_locked(attach, wait)
    try:
        home = name(engine.database().name)
        engine.run("SET search_path = $path", {"path": f"{home}.main,{_WAREHOUSE}.main"})
        relation = connection.sql(text, params=params)
        return relation if relation is None else connection.from_arrow(relation.to_arrow_table())
    finally:
        engine.run(f"RESET search_path; DETACH {_WAREHOUSE}")
