"""The errors that earlier releases stored may hold a password."""

import json

import duckdb
import pytest
from save_state import SAVED

import incdb

ERRORS = [
    "Statement 2 of init failed: Conversion Error: Could not convert 'open hunter2' to INT64",
    'Cannot read the SELECT: Unable to connect to "host=a password=hunter2"',
]


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("error", ERRORS)
def test_the_upgrade_removes_secrets_from_the_log(error, read_only, tmp_path):
    path, failure = tmp_path / "old.duckdb", {"time": 0, "count": 1, "error": error}
    with duckdb.connect(path) as con:
        con.execute(f"import database '{SAVED / 'format_2'}'")
        con.execute("update incdb_state.runs set error = ? where number = 1", [error])
        patch = json.dumps({"failure": failure})
        con.execute("update incdb_state.views set record = json_merge_patch(record, ?)", [patch])
    with incdb.connect(path, read_only=read_only) as db:
        first, second = db.view("often").runs().arrow()["error"].to_pylist()
        assert (first[:25], second) == (error[:25], None)
        assert "hunter2" not in f"{first} {db.status()}"
    if not read_only:
        with duckdb.connect(path) as con:
            stored = [con.table(f"incdb_state.{t}").fetchall() for t in ("runs", "views")]
        assert "hunter2" not in str(stored)
