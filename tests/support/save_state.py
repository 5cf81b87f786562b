"""Save a few views in today's format, as text, for later releases to be tried on.

Run this file when the format gets a new number. Leave released formats alone.
"""

import os
import shutil
from pathlib import Path

import duckdb
from helpers import sell
from night import Clock
from papers import ICAP_BEFORE, ICAP_ITEMS

import incdb
from incdb.storage.migrations import current_format

SAVED = Path(__file__).resolve().parents[1] / "storage" / "saved_states"


def fill(con):
    """Views of each kind, with a history, and one that lags behind the copy that it shares."""
    sell(con, ICAP_BEFORE)
    con.execute("create table products (item text, type text, price integer)")
    con.executemany(
        "insert into products values (?, ?, ?)", [(k, *v) for k, v in ICAP_ITEMS.items()]
    )
    clock = Clock()
    with incdb.connect(con, clock=clock) as db:
        sales = db.baskets("sales", tid="tid", item="item", time="ts", item_info="products")
        sales.itemsets(0.2).materialize("often", strategy="icap", schedule="@daily")
        sales.itemsets(0.2).materialize("recent", strategy="nfup", window="30 days")
        sales.rules(0.2, min_confidence=0.5, where="sum(S.price) <= 80").materialize("pairs")
        sell(con, "ABCF AE ABCDE")
        con.execute("delete from sales where tid = 1")
        clock.pass_(days=1)
        db.view("often").refresh("icap")
        db.view("recent").refresh("nfup")
    con.execute("update incdb_state.runs set seconds = 0")
    con.execute(
        "update incdb_state.views set record = json_merge_patch(record, $patch)",
        {"patch": '{"directory": "."}'},
    )


def save(folder):
    shutil.rmtree(folder, ignore_errors=True)
    with duckdb.connect() as con:
        fill(con)
        con.execute("set TimeZone = 'UTC'")
        os.chdir(folder.parent)
        con.execute(f"export database '{folder.name}' (format csv)")


if __name__ == "__main__":
    save(SAVED / f"format_{current_format()}")
