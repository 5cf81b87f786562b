"""Filling the slots of a statement."""

import duckdb
import pytest

from incdb.engine import sql as statements
from incdb.engine.sql import Sql, Statement, sql, union


@pytest.fixture
def template(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / f"{tmp_path.name}.sql").write_text(text)
        monkeypatch.setattr(statements, "_FOLDER", tmp_path)
        return tmp_path.name

    return write


def rows(statement):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        return connection.execute(f"CREATE TABLE one AS SELECT 1; {statement}").fetchall()


def test_optional_lines(template):
    step = template("-- if needed\nSELECT\n    {more},  -- if more\n    2,  -- unless more\n    3")
    assert rows(sql(step, more=Sql("1"))) == [(1, 3)]
    assert rows(sql(step, more=None)) == [(2, 3)]


def test_values_are_never_read_as_markers(template):
    step = template("SELECT {value}")
    assert rows(sql(step, value=Sql("'a -- if b\n{c}'"))) == [("a -- if b\n{c}",)]


def test_numbers_are_written_and_plain_text_is_refused(template):
    step = template("SELECT {value}")
    for value in (0.1 + 0.2, -1e-300, float("inf"), [3, 4]):
        assert rows(sql(step, value=value)) == [(value,)]
    for value in ("1", "", ["1"]):
        with pytest.raises(TypeError, match="is not SQL"):
            sql(step, value=value)


def test_union_takes_tables_and_statements():
    assert sorted(rows(union([Sql("one"), Statement("SELECT 2")]))) == [(1,), (2,)]
