"""A connection keeps a data frame for as long as something can read it, and no longer."""

import gc
import weakref

import pandas as pd
import pytest
from helpers import itemsets_of, sets

import incdb


class Frames:
    """Makes data frames, and knows which of them are still in memory."""

    def __init__(self):
        self._made = weakref.WeakValueDictionary()

    def sales(self, baskets):
        frame = self._made[baskets] = pd.DataFrame({"tid": range(baskets), "item": "A"})
        return frame

    def info(self, kind):
        frame = self._made[kind] = pd.DataFrame({"item": ["A"], "kind": [kind]})
        return frame

    def alive(self):
        gc.collect()
        return set(self._made)


@pytest.fixture
def frames():
    return Frames()


def often(db, frame, **options):
    return db.baskets(frame, tid="tid", item="item", **options).itemsets(0.5)


def test_a_frame_lasts_as_long_as_its_query(db, frames):
    for baskets in (1, 2, 3):
        query = often(db, frames.sales(baskets))
        assert frames.alive() == {baskets}
        assert itemsets_of(query) == sets(A=baskets)
    del query
    assert frames.alive() == set()


def test_a_view_keeps_only_its_latest_frame(db, frames):
    view = often(db, frames.sales(1)).materialize("often")
    assert frames.alive() == {1}
    for baskets in (2, 3):
        view.refresh(source=frames.sales(baskets))
        assert frames.alive() == {baskets}
        view.refresh("remine")
        assert itemsets_of(view) == sets(A=baskets)
    view.drop()
    assert frames.alive() == set()


def test_a_query_keeps_the_frame_that_its_view_has_left(db, frames):
    query = often(db, frames.sales(1))
    query.materialize("often").refresh(source=frames.sales(2))
    assert frames.alive() == {1, 2}
    assert itemsets_of(query) == sets(A=1)


def test_a_failed_refresh_keeps_the_earlier_frame(db, frames):
    view = often(db, frames.sales(1)).materialize("often")
    wrong = frames.sales(2)
    del wrong["item"]
    with pytest.raises(incdb.SourceError, match="item"):
        view.refresh(source=wrong)
    del wrong
    assert frames.alive() == {1}
    view.verify()


@pytest.mark.parametrize("level", [None, "kind"])
def test_storing_a_query_again_replaces_its_item_info(db, frames, level):
    for baskets, kind in [(1, "tea"), (2, "jam")]:
        often(db, frames.sales(baskets), item_info=frames.info(kind), level=level).materialize("v")
        assert frames.alive() == {baskets, kind}
        db.view("v").refresh("remine")
        assert itemsets_of(db.view("v")) == {(kind if level else "A",): baskets}
