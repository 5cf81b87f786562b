"""`top` with no threshold gives the most frequent rows, in queries and in views."""

from dataclasses import dataclass
from random import Random

import pytest
from follower import Follower
from helpers import itemsets_of
from random_constraints import info_table, random_info
from random_queries import Question, random_basket, random_question
from warehouse import SHAPES, STORES, Warehouse


@dataclass(frozen=True)
class Top(Question):
    """Its `threshold` is {"top": n}."""

    def answer(self, baskets, info):
        whole = Question({"min_count": 1}, self.confidence, self.constraint).answer(baskets, info)
        counts = sorted(map(self.count, whole.values()), reverse=True)
        last = counts[self.threshold["top"] - 1] if len(counts) >= self.threshold["top"] else 1
        return {row: value for row, value in whole.items() if self.count(value) >= last}

    def count(self, value):
        return value[0] if self.confidence else value


class TopFollower(Follower):
    def check_answer(self):
        assert self.question.read(self.view) == self.answer
        counts = list(map(self.question.count, self.answer.values()))
        is_full = len(counts) >= self.question.threshold["top"]
        assert self.view.threshold == (min(counts) if is_full else 1)


def as_top(rng, question):
    return Top({"top": rng.choice([1, 3, 8, 20])}, question.confidence, question.constraint)


@pytest.mark.parametrize("seed", range(12))
def test_queries(seed, con, load):
    rng = Random(seed)
    baskets, info = [random_basket(rng) for _ in range(30)], random_info(rng)
    con.from_arrow(info_table(info)).create("products")
    question = as_top(
        rng, random_question(rng, baskets, info, rules=seed % 2, constrained=seed > 3)
    )
    found = question.read(question.ask(load(baskets, item_info="products")))
    assert found == question.answer(baskets, info), str(question)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_views_through_changes(seed, tmp_path):
    rng = Random(seed)
    warehouse = Warehouse(rng, tmp_path, STORES[seed % 3], list(SHAPES)[seed % 4])
    try:
        follower = TopFollower(rng, warehouse, "best")
        follower.question = as_top(rng, follower.question)
        follower.materialize()
        for _ in range(8):
            warehouse.change()
            follower.refresh()
        follower.view.verify()
    finally:
        warehouse.close()


@pytest.mark.slow
def test_dense_data_does_not_explode_on_the_way_down(db, shared):
    chess = db.baskets(shared / "fimi/chess.parquet", tid="tid", item="item")
    top = chess.itemsets(top=100).result()
    assert len(top) >= 100 > len(chess.itemsets(min_count=top.threshold + 1).result())
    assert itemsets_of(top) == itemsets_of(chess.itemsets(min_count=top.threshold))
