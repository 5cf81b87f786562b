"""Views of every kind, as each release stored them, open whole and refresh exactly."""

import json
import lzma

import duckdb
import pytest
from every_kind import LATER_DAYS, SAVED, SAVED_DAYS, VIEWS, clock_on, load_day, shown, views_of
from helpers import records

import incdb

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("release", VIEWS)]


@pytest.fixture
def path(release, tmp_path):
    path = tmp_path / "shop.duckdb"
    path.write_bytes(lzma.decompress((SAVED / f"{release}.duckdb.xz").read_bytes()))
    return path


def expected(db, day):
    rows = db.sql(f"select name, shown from expected where day = {day}").fetchall()
    return {name: json.loads(text) for name, text in rows}


def comparable(view, release):
    """0.1.0 computed other p-values than later releases do. `verify` checks today's."""
    for table in (view["answer"], view["changes"]):
        if release == "0.1.0" and "p_value" in table[0]:
            place = table[0].index("p_value")
            table[:] = [row[:place] + row[place + 1 :] for row in table]
    return view


def test_they_open_read_only(release, path):
    before = path.read_bytes()
    with incdb.connect(path, read_only=True) as db:
        assert db.views() == sorted(views_of(release))
        then = expected(db, SAVED_DAYS[-1])
        for name in ("rules", "split_baskets", list(then)[-1]):
            assert shown(db.view(name)) == then[name], name
    assert path.read_bytes() == before


def test_they_refresh_as_their_release_did(release, path):
    with duckdb.connect(path) as con:
        for day in (SAVED_DAYS[-1], *LATER_DAYS):
            if day in LATER_DAYS:
                load_day(con, day)
            with incdb.connect(con, clock=clock_on(day)) as db:
                then = expected(db, day)
                assert then.keys() == views_of(release).keys()
                for name in then:
                    view = db.view(name)
                    if day in LATER_DAYS:
                        view.refresh()
                    assert len(then[name]["answer"]) > 1, name
                    assert comparable(shown(view), release) == comparable(then[name], release), (
                        name,
                        day,
                    )
                    if day == LATER_DAYS[-1]:
                        view.verify()


def test_their_old_runs_get_row_counts(path):
    with incdb.connect(path) as db:
        for name, unknown in (("rules", 1), ("split_baskets", 3)):
            counts = [(r["rows_added"], r["rows_removed"]) for r in records(db.view(name).runs())]
            logged = db.sql(f"""
                select count(*) filter (change = 'added'), count(*) filter (change = 'removed')
                from incdb_changes.{name} group by run order by run
            """).fetchall()
            assert counts == [(None, None)] * unknown + logged
