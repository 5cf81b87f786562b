"""A job's tables are those that its SQL reads, and not those that it merely mentions."""

import pytest

from incdb.engine.sql import Sql, Statement, literal, name

pytest.importorskip("pyspark")

from incdb.spark.work import PickledWork

LINES, ITEMS = name("temp", "main", "lines_1"), name('my "shop".x', "incdb_state", "items")


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("text", "tables"),
    [
        (LINES, {LINES}),
        (Statement(f"SELECT * FROM {LINES} JOIN {ITEMS} USING (item)"), {LINES, ITEMS}),
        (Sql(f"id IN (SELECT id FROM {ITEMS} WHERE price < $most)"), {ITEMS}),
        (Statement(f"SELECT {literal(LINES)} FROM {ITEMS} -- not {LINES}"), {ITEMS}),
    ],
)
def test_the_tables_that_work_reads(text, tables):
    assert PickledWork.of(text).tables == tables
    assert PickledWork.of(lambda: text).tables == tables
