"""The user's own SQL, over the warehouse and the views together."""

from contextlib import suppress
from pathlib import Path

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.opening import patiently, told_as_lock
from incdb.engine.sql import literal, name
from incdb.errors import UsageError
from incdb.storage.session import Session

_WAREHOUSE = "incdb_warehouse"


def run(session: Session, text: str, params: object) -> duckdb.DuckDBPyRelation:
    warehouse = session.warehouse
    with translated(UsageError, "The SQL failed"):
        if warehouse.holds_state:
            return (warehouse.caller or session.open_engine()).connection.sql(text, params=params)
        engine = session.open_engine()
        if not (warehouse.caller or warehouse.path):
            return engine.connection.sql(text, params=params)
        with suppress(duckdb.CatalogException):
            return engine.connection.sql(text, params=params)
        if warehouse.caller:
            return warehouse.caller.connection.sql(text, params=params)
        return _beside_warehouse(session, engine, text, params)


def _beside_warehouse(
    session: Session, engine: Engine, text: str, params: object
) -> duckdb.DuckDBPyRelation:
    """The rows are taken at once, so that the warehouse is not held while they are used."""
    connection = engine.connection
    path, wait = Path(str(session.warehouse.path)), session.options.lock_timeout

    def attach() -> None:
        with told_as_lock(path, wait):
            engine.run(f"ATTACH {literal(str(path))} AS {_WAREHOUSE} (READ_ONLY)")

    with engine.lock:
        patiently(attach, wait)
        try:
            home = name(engine.value("SELECT current_database()"))
            engine.run("SET search_path = $path", {"path": f"{home}.main,{_WAREHOUSE}.main"})
            relation = connection.sql(text, params=params)
            return relation and connection.from_arrow(relation.to_arrow_table())
        finally:
            engine.run(f"RESET search_path; DETACH {_WAREHOUSE}")
