"""The lines of a source that is mined by segment."""

from dataclasses import replace

import pytest


def lines_by(baskets, column, *, lasting=True):
    session = baskets._session
    source = replace(baskets._dataset.source, by=column)
    with session.reading() as state, source.open(session.warehouse, state.engine) as lines:
        types = lines.types()
        select = lines.select(types, lasting=lasting)
        return types.segment, state.engine.run(
            f"SELECT tid, by_value, item FROM ({select}) ORDER BY item"
        )


def test_a_null_segment_is_a_segment_but_a_null_tid_is_no_basket(db):
    rows = """select t, i, shop::enum('n') as shop
        from (values (1, 'A', 'n'), (1, 'B', null), (null, 'C', 'n')) v (t, i, shop)"""
    assert lines_by(db.baskets(rows, tid="t", item="i"), "shop") == (
        "VARCHAR",
        [(1, "n", "A"), (1, None, "B"), (None, "n", "C")],
    )


@pytest.mark.parametrize("lasting", [False, True])
def test_rows_that_are_baskets_have_segments(lasting, db, tmp_path):
    (path := tmp_path / "wide.csv").write_text("shop,size\n007,S\n7,S\n7,S\n")
    kind, lines = lines_by(db.baskets(path, layout="wide"), "shop", lasting=lasting)
    assert (kind, {item for *_, item in lines}) == ("VARCHAR", {"size=S"})
    assert sorted(shop for _, shop, _ in lines) == ["007", "7", "7"]
    assert len({str(tid) for tid, *_ in lines}) == 3
