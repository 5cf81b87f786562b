"""The Parquet file that dashboards read."""

import os
import shutil

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from helpers import changes_of, itemsets_of
from night import Clock, Shop, published

import incdb


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def db(shop, clock):
    with shop.connect(clock=clock) as db:
        yield db


@pytest.mark.slow
def test_rows_keep_their_ids_and_say_when_they_are_true_of(shop, db, clock):
    query = db.baskets(shop.sales, tid="tid", item="item").rules(0.1, min_confidence=0.3)
    view, ids = query.materialize("pairs", publish=shop.published), []
    for _ in range(2):
        table = pq.read_table(shop.published)
        rows = table.to_pylist()
        assert table.column_names == [*view.columns, "row_id", "as_of"]
        assert [tuple(row.values())[:-2] for row in rows] == view.fetchall()
        assert {row["as_of"] for row in rows} == {clock.time}
        ids += [(row["row_id"], str((row["lhs"], row["rhs"]))) for row in rows]
        shop.deliver()
        clock.pass_(hours=1)
        view.refresh()
    assert len(ids) > len(set(ids)) == len(dict(ids)) == len({rule for _, rule in ids})


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_the_file_keeps_its_mode_and_owner(mode, shop, db):
    view = shop.create(db, publish=shop.published)
    if os.geteuid() == 0:
        os.chown(shop.published, 1234, 5678)
    shop.published.chmod(mode)
    before = shop.published.stat()
    shop.deliver()
    view.refresh()
    after = shop.published.stat()
    assert published(shop.published) == shop.answer()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )


def test_a_reader_keeps_the_file_that_it_opened(shop, db):
    view, old = shop.create(db, publish=shop.published), shop.answer()
    shop.deliver()
    with shop.published.open("rb") as opened:
        view.refresh()
        assert published(opened) == old
    assert published(shop.published) == shop.answer()


def test_alter_starts_and_stops_publishing(shop, db):
    view, old = shop.create(db), shop.answer()
    view.alter(publish=shop.published)
    assert published(shop.published) == old
    view.alter(publish=None)
    shop.deliver()
    view.refresh()
    assert published(shop.published) == old


@pytest.mark.parametrize("source", ["{}", "{}/*.parquet", "{}/**/*", "from '{}/*.parquet'"])
@pytest.mark.parametrize(
    "target",
    ["sales/new.parquet", "link/new.parquet", "mine.parquet", "state.duckdb", "no/such.parquet"],
)
def test_the_users_files_are_kept_clear_of(source, target, shop, db):
    (shop.folder / "link").symlink_to(shop.sales)
    (shop.folder / "mine.parquet").write_bytes(next(shop.sales.iterdir()).read_bytes())
    before = {path: path.read_bytes() for path in shop.folder.rglob("*") if path.is_file()}
    with pytest.raises(incdb.UsageError, match="publish"):
        shop.create(db, source=source.format(shop.sales), publish=shop.folder / target)
    assert {p: p.read_bytes() for p in shop.folder.rglob("*") if p.is_file()} == before


def test_two_views_cannot_share_a_file(shop, db):
    shop.create(db, publish=shop.published)
    shop.create(db, publish=shop.published, replace=True)
    with pytest.raises(incdb.UsageError, match="'often' is published there"):
        shop.create(db, "twin", publish=shop.published)


def test_a_file_that_cannot_be_written_fails_the_refresh(shop, db):
    folder = shop.folder / "board"
    folder.mkdir()
    view, old = shop.create(db, publish=folder / "often.parquet"), shop.answer()
    away = folder.rename(shop.folder / "away")
    shop.deliver()
    with pytest.raises(incdb.StateError, match="Cannot publish"):
        view.refresh()
    assert (itemsets_of(view), db.status()[0].health) == (old, "failing")
    away.rename(folder)
    shop.check_next_refresh(db)


@pytest.mark.parametrize("keep", [2, "36 hours"])
def test_changes_reach_back_as_far_as_they_are_kept(keep, shop, db, clock):
    view, history = shop.create(db, keep_changes=keep), []
    for _ in range(4):
        history.append((clock.time, shop.answer().keys()))
        shop.deliver(60)
        clock.pass_(days=1)
        view.refresh()
    (time, then), now = history[2], shop.answer().keys()
    net = dict.fromkeys(now - then, "added") | dict.fromkeys(then - now, "removed")
    assert changes_of(view.changes(since=time)) == net
    with pytest.raises(incdb.UsageError, match="keep_changes"):
        view.changes(since=history[1][0])


def read_published(path):
    return (pd.read_excel if path.suffix == ".xlsx" else pd.read_csv)(path)


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".xlsx"])
@pytest.mark.parametrize("by", [["as_of"], ["ROW_ID", "by_row_id"]], ids=str)
def test_a_segment_may_have_the_name_of_a_published_column(by, suffix, shop, db, clock):
    segments = ", ".join(f"'{column}!' as {column}" for column in by)
    sales = db.baskets(
        f"select *, {segments} from '{shop.sales}/*.parquet'", tid="tid", item="item"
    )
    path = shop.published.with_suffix(suffix)
    sales.itemsets(0.1, by=by).materialize("v", publish=path).refresh()
    rows = pd.read_parquet(path) if suffix == ".parquet" else read_published(path)
    renamed = {"as_of": "by_as_of", "ROW_ID": "by_by_ROW_ID", "by_row_id": "by_row_id"}
    assert list(rows) == ["itemset", "count", "support", *map(renamed.get, by), "row_id", "as_of"]
    assert [set(rows[renamed[column]]) for column in by] == [{f"{column}!"} for column in by]
    assert set(pd.to_datetime(rows.as_of, utc=True)) == {clock.time}
    assert rows.row_id.is_unique


def test_a_recommender_loads_a_renamed_segment(shop, db):
    sales = db.baskets(
        f"select *, 'x' as as_of from '{shop.sales}/*.parquet'", tid="tid", item="item"
    )
    view = sales.related(3, by="as_of").materialize("v", publish=shop.published)
    basket, loaded = shop.baskets[0][:1], incdb.Recommender.load(shop.published)
    expected = view.recommender().recommend(basket, segment="x")
    assert loaded.recommend(basket, segment="x") == expected != []


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".xlsx"])
@pytest.mark.parametrize("rival", ["new", "copy", "memory"])
def test_two_state_files_cannot_share_a_file(rival, suffix, shop):
    path, other = shop.published.with_suffix(suffix), shop.folder / "other.duckdb"
    if suffix != ".parquet" and not hasattr(os, "setxattr"):
        pytest.skip("this system has no extended attributes")
    with shop.connect() as db:
        shop.create(db, publish=path)
    if rival == "copy":
        shutil.copy(shop.state, other)
    shop.deliver()
    before = path.read_bytes()
    with incdb.connect(state=None if rival == "memory" else other) as db:
        with pytest.raises(incdb.UsageError, match=r"a view in .*state\.duckdb is published there"):
            shop.create(db, publish=path)
        assert path.read_bytes() == before
        path.unlink()
        shop.create(db, publish=path)
    assert path.read_bytes() != before


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_a_state_file_that_is_moved_or_made_again_keeps_publishing(suffix, shop):
    path, sizes = shop.published.with_suffix(suffix), []
    for change in ("none", "move", "delete"):
        if change == "move":
            shop.state = shop.state.rename(shop.folder / "moved.duckdb")
        elif change == "delete":
            shop.state.unlink()
        shop.deliver(60)
        with shop.connect() as db:
            shop.create(db, publish=path)
        sizes.append(len(shop.answer()))
        assert duckdb.sql(f"select count(*) from '{path}'").fetchall() == [(sizes[-1],)]
    assert len(set(sizes)) > 1
