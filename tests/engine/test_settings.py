"""DuckDB's settings: the user's decide what a source holds, and nothing else."""

import os
import subprocess
import sys
from datetime import UTC, datetime

import duckdb
import pytest
from helpers import itemsets_of, records, sell, sets, trends_of

import incdb

SETTINGS = "select name, value from duckdb_settings() order by name"
WAYS = ["file", "connection", "connection and state"]

MEANINGS = {
    "TimeZone = 'America/New_York'": "ts >= '2024-01-01'",
    "integer_division = true": "tid / 2 = 1",
    "default_collation = 'nocase'": "item = 'TEA'",
    "default_order = 'desc'": "list_sort([tid, 3])[1] = 3",
    "default_null_order = 'nulls_first'": "list_sort([nullif(tid, 2), 3])[1] is null",
    "ieee_floating_point_ops = false": "1.0::double / (tid - 2) is null or tid = 1",
}
"""For each setting, a condition that it changes."""
if duckdb.__version__ > "2":  # where division by zero is then an error
    MEANINGS["ieee_floating_point_ops = false"] = "try(1.0::double / (tid - 2)) is null"

HOURS = """create table sales as
    select range as tid, ['Tea', 'tea'][1 + range % 2] as item,
        timestamptz '2023-12-31 20:00:00+00' + to_hours(range) as ts
    from range(28)"""


@pytest.fixture
def hours(tmp_path):
    """A file with a basket an hour, around New Year."""
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.execute(HOURS)
    return tmp_path / "shop.duckdb"


def connect(way, path, con):
    state = path.with_name("state.duckdb") if "state" in way else None
    return incdb.connect(path if way == "file" else con, state=state)


def items(db, source="sales", **options):
    return db.baskets(source, tid="tid", item="item", time="ts", **options).itemsets(min_count=1)


def counted(con, condition):
    query = f'select [item collate "binary"], count(*) from sales where {condition}'
    return itemsets_of(con.sql(f'{query} group by item collate "binary"'))


@pytest.mark.parametrize(
    ("setting", "way"),
    [
        pytest.param(setting, way, marks=[pytest.mark.slow] * (one % 3 != other or one > 2))
        for one, setting in enumerate(MEANINGS)
        for other, way in enumerate(WAYS)
    ],
)
def test_a_source_means_what_it_does_to_the_caller_and_a_view_keeps_that(setting, way, hours):
    condition = MEANINGS[setting]
    with duckdb.connect(hours) as con, connect(way, hours, con) as db:
        usual = counted(con, condition)
        con.execute(f"set session {setting}")
        if way == "file":
            db.sql(f"set session {setting}")
        owner = db if way == "file" else con
        answer, before = counted(con, condition), owner.sql(SETTINGS).fetchall()
        assert answer != usual
        queries = items(db, row_filter=condition), items(db, f"from sales where {condition}")
        for number, query in enumerate(queries):
            assert itemsets_of(query) == answer
            query.materialize(f"view_{number}")
        assert owner.sql(SETTINGS).fetchall() == before
        con.execute("insert into sales from sales where tid > 20; delete from sales where tid > 20")
        answer = counted(con, condition)
    with duckdb.connect(hours) as con, connect(way, hours, con) as db:
        before = con.sql(SETTINGS).fetchall()
        for view in map(db.view, db.views()):
            view.refresh()
            assert itemsets_of(view) == answer
        assert con.sql(SETTINGS).fetchall() == before


@pytest.mark.slow
def test_a_view_keeps_the_zone_of_the_process_that_made_it(hours):
    make = (
        "import incdb, sys; incdb.connect(sys.argv[1]).baskets('sales', tid='tid', item='item', "
        "row_filter=\"ts >= '2024-01-01'\").itemsets(min_count=1).materialize('new_year')"
    )
    environment = os.environ | {"TZ": "America/New_York"}
    subprocess.run([sys.executable, "-c", make, hours], env=environment, check=True)
    with incdb.connect(hours) as db:
        db.sql("set TimeZone = 'UTC'")
        view = db.view("new_year")
        assert (view.refresh().strategy, view.baskets) == ("none", 19)
        view.verify()
        assert items(db, row_filter="ts >= '2024-01-01'").materialize("utc").baskets == 24
        assert (view.refresh("remine").strategy, view.baskets) == ("remine", 19)


def test_a_view_s_zone_governs_its_periods(con, db):
    con.execute(f"{HOURS}; set TimeZone = 'America/New_York'")
    view = db.baskets("sales", tid="tid", item="item", time="ts").itemsets(0.1).materialize("items")

    def periods():
        compared = view.compare(("2023-12-31", "2024-01-01"), ("2024-01-01", "2024-01-02"))
        return records(compared), trends_of(view.trends("2024-01-01", "day"))

    there = periods()
    assert sum(row["count_after"] for row in there[0]) == 19
    con.execute("set TimeZone = 'UTC'")
    assert periods() == there


def test_a_view_s_zone_governs_its_window(con, db):
    """In New York, 10 March 2024 has 23 hours."""
    con.execute(f"{HOURS}; set TimeZone = 'America/New_York'")
    con.execute("update sales set ts = timestamptz '2024-03-09 12:00:00+00' + to_hours(tid)")
    view = items(db).materialize("items", window="1 day")
    assert view.baskets == 23
    con.execute("set TimeZone = 'UTC'; insert into sales select 28, 'x', max(ts) from sales")
    view.refresh()
    assert view.baskets == 24
    view.verify()


def test_a_view_s_zone_governs_its_where(con, db):
    con.execute(f"{HOURS}; set TimeZone = 'America/New_York'")
    con.execute("create table info as select item, ts as launch from sales where tid in (4, 9)")
    baskets = db.baskets("sales", tid="tid", item="item", item_info="info")
    view = baskets.itemsets(min_count=1, where="S.launch >= '2024-01-01'").materialize("new")
    assert itemsets_of(view) == {("tea",): 14}
    con.execute("set TimeZone = 'UTC'")
    view.refresh("remine")
    assert itemsets_of(view) == {("tea",): 14}


def test_a_zone_outlasts_the_making_of_the_state_file(hours):
    with incdb.connect(hours, state=hours.with_name("state.duckdb")) as db:
        db.sql("set TimeZone = 'America/New_York'")
        assert items(db, row_filter="ts >= '2024-01-01'").materialize("new_year").baskets == 19


def test_a_later_set_holds_on_either_side_of_the_making_of_the_state_file(hours):
    with incdb.connect(hours, state=hours.with_name("state.duckdb")) as db:
        query = items(db, row_filter="item = 'tea'")
        db.sql("set default_collation = 'nocase'")
        assert query.materialize("any_case").baskets == 28
        db.sql("set default_collation = ''")
        assert (query.baskets, query.materialize("lower_case").baskets) == (14, 14)


def test_times_are_shown_in_the_caller_s_zone(con, db):
    con.execute(HOURS)
    view = items(db).materialize("items")
    con.execute("set TimeZone = 'Asia/Tokyo'")
    started = records(view.runs())[0]["started"]
    assert str(started.tzinfo) == "Asia/Tokyo"
    assert abs((datetime.now(UTC) - started).total_seconds()) < 600


@pytest.mark.parametrize("collated", ["by default", "in the column"])
@pytest.mark.parametrize(
    ("select", "options", "prefix"),
    [
        ("tid, item", {"tid": "tid", "item": "item"}, ""),
        ("tid, [item] as items", {"tid": "tid", "item": "items"}, ""),
        ("[item] as items", {"item": "items"}, ""),
        ("item", {"layout": "wide"}, "item="),
    ],
)
def test_items_differ_by_case_whatever_the_collation(select, options, prefix, collated, con, db):
    if collated == "by default":
        con.execute("set default_collation = 'nocase'; create table sales (tid int, item text)")
    else:
        con.execute("create table sales (tid int, item text collate nocase)")
    con.execute("insert into sales values (1, 'Tea'), (2, 'tea'), (3, 'tea')")
    con.execute(f"create table shaped as select {select} from sales")
    views = [
        db.baskets(source, **options).itemsets(min_count=1).materialize(f"view_{number}")
        for number, source in enumerate(["shaped", "from shaped"])
    ]
    for view in views:
        assert itemsets_of(view) == {(f"{prefix}Tea",): 1, (f"{prefix}tea",): 2}
    con.execute("update sales set item = 'Tea' where tid = 2")
    con.execute(f"delete from shaped; insert into shaped select {select} from sales")
    for view in views:
        view.refresh()
        assert itemsets_of(view) == {(f"{prefix}Tea",): 2, (f"{prefix}tea",): 1}


def test_incdb_s_own_statements_ignore_the_settings(con, db, shop):
    def answers():
        query = shop.rules(0.2, min_confidence=0.5, where="lhs.type != 'SODA'", measures="all")
        return query.fetchall(), query.materialize("rules", replace=True).fetchall()

    usual = answers()
    con.execute("; ".join(f"set global {setting}" for setting in MEANINGS))
    assert answers() == usual


def test_a_limit_takes_the_first_rows():
    with incdb.connect(threads=4) as db:
        db.sql(
            "create table sales as select range as tid, range // 1e5 as item from range(1e6::int)"
        )
        source = "from sales where tid % 1000 = 0 and (tid > 110000 or tid = 0) limit 20"
        query = db.baskets(source, tid="tid", item="tid").itemsets(min_count=1)
        expected = {(tid,): 1 for tid in (0, *range(111_000, 130_000, 1000))}
        assert [itemsets_of(query) for _ in range(3)] == [expected] * 3


@pytest.mark.parametrize("source", ["sales", "from sales"])
@pytest.mark.parametrize("way", WAYS)
def test_a_locked_configuration(way, source, shop_file):
    with duckdb.connect(shop_file) as con:
        con.execute("set lock_configuration = true")
        with connect(way, shop_file, con) as db:
            view = db.baskets(source, tid="tid", item="item").itemsets(0.5).materialize("often")
            sell(con, "A A")
            view.refresh()
            assert itemsets_of(view) == sets(A=5, B=5)


@pytest.mark.every_case
@pytest.mark.parametrize("setting", ["TimeZone = 'Asia/Tokyo'", "default_collation = 'nocase'"])
@pytest.mark.parametrize("is_allowed", [False, True])
def test_a_locked_setting_that_incdb_must_change_is_named(setting, is_allowed, con):
    name = setting.split()[0]
    con.execute(f"{HOURS}; set {setting}; set allowed_configs = {[name] * is_allowed}")
    con.execute("set lock_configuration = true")
    with incdb.connect(con) as db:
        if is_allowed:
            assert itemsets_of(items(db)) == {("Tea",): 14, ("tea",): 14}
        else:
            with pytest.raises(incdb.StateError, match=f"{name}.*allowed_configs"):
                items(db)
    assert con.sql("select count(*) from sales").fetchall() == [(28,)]


@pytest.mark.parametrize("apart", [False, True])
def test_resources_go_back_to_a_caller_that_has_the_file_open(apart, hours, tmp_path):
    state = tmp_path / "state.duckdb" if apart else None
    limits = {"threads": 1, "memory_limit": "300MB", "temp_directory": tmp_path / "spill"}
    with duckdb.connect(hours) as con:
        con.execute("set threads = 3; set memory_limit = '1GB'")
        before = con.sql(SETTINGS).fetchall()
        first = incdb.connect(hours, state=state, **limits)
        with incdb.connect(hours, state=state, threads=2) as second:
            items(first).fetchall()
            first.close()
            items(second).fetchall()
        assert con.sql(SETTINGS).fetchall() == before
