"""Freeing a scratch table's memory before its transaction ends."""

from incdb.engine.engine import Engine
from incdb.engine.sql import Statement


def test_a_dropped_table_frees_its_memory_within_the_transaction(con):
    engine = Engine(con)
    used = "select sum(memory_usage_bytes) from duckdb_memory()"
    with engine.transaction():
        table = engine.make("wide", Statement("select hash(range) a, range b from range(500000)"))
        before = engine.value(used)
        engine.drop(table)
        assert engine.value(used) < before / 3
        assert not engine.value("select count(*) from duckdb_tables()")
