"""Trimming, measures, comparison and recommendation agree with brute force on random shops."""

from dataclasses import dataclass, field
from datetime import datetime
from random import Random

import brute
import brute_analysis as more
import pytest
from follower import Follower
from helpers import START, records, sell
from random_constraints import draw, info_table, random_info
from random_queries import Question, random_basket, random_question
from warehouse import SHAPES, STORES, Warehouse

RANKINGS = [None, "count", "confidence", "conviction", "leverage", "jaccard", "odds_ratio"]
RANKINGS += ["zhangs_metric", "certainty", "kulczynski", "chi_squared"]
LATER, END = datetime(2024, 2, 1), datetime(2024, 3, 1)


@dataclass(frozen=True)
class Trimmed(Question):
    options: dict = field(default_factory=dict)

    def ask(self, baskets):
        arguments = self.threshold | self.options
        if self.constraint:
            arguments |= {"where": self.constraint.text, "params": self.constraint.params}
        if self.confidence:
            return baskets.rules(min_confidence=self.confidence, measures="all", **arguments)
        return baskets.itemsets(**arguments)

    def answer(self, baskets, info):
        whole = super().answer(baskets, info)
        if self.confidence:
            return more.trim_rules(whole, len(baskets), **self.options)
        return more.trim_itemsets(whole, **self.options)

    def __str__(self):
        return f"{super().__str__()}, {self.options}"


def trimmed(rng, question):
    options = {"kind": rng.choice(["closed", "maximal"]), "top": rng.choice([None, None, 3])}
    if question.confidence:
        options = {"min_lift": rng.choice([0, 0, 1, 1.2]), "redundant": rng.random() < 0.3}
        if rng.random() < 0.5:
            per = rng.choice([None, "lhs", "rhs"])
            options |= {"top": rng.randint(1, 4), "per": per, "rank_by": rng.choice(RANKINGS)}
    return Trimmed(question.threshold, question.confidence, question.constraint, options)


def random_shop(rng, con, load, *, rules):
    baskets, info = [random_basket(rng) for _ in range(rng.randint(15, 40))], random_info(rng)
    con.from_arrow(info_table(info)).create("products")
    question = random_question(rng, baskets, info, rules=rules, constrained=rng.random() < 0.7)
    return load(baskets, item_info="products"), baskets, info, trimmed(rng, question)


def approx(value):
    return None if value is None else pytest.approx(float(value), rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("seed", range(30))
def test_queries(seed, con, load):
    sales, baskets, info, question = random_shop(Random(seed), con, load, rules=seed % 2)
    result, expected = question.ask(sales).result(), question.answer(baskets, info)
    assert question.read(result) == expected, str(question)
    tested = len(Question.answer(question, baskets, info))
    for row in records(result) if question.confidence else []:
        values = more.measures(expected[tuple(row["lhs"]), tuple(row["rhs"])], len(baskets))
        values["p_adjusted"] = min(1, values["p_value"] * tested)
        assert {name: row[name] for name in values} == {k: approx(v) for k, v in values.items()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_views_through_changes(seed, tmp_path):
    rng = Random(seed)
    warehouse = Warehouse(rng, tmp_path, STORES[seed % 3], list(SHAPES)[seed % 4])
    try:
        follower = Follower(rng, warehouse, "trimmed")
        follower.question = trimmed(rng, follower.question)
        follower.materialize()
        for step in range(8):
            warehouse.change()
            follower.refresh()
            if step == 4:
                follower.alter()
        follower.view.verify()
    finally:
        warehouse.close()


@pytest.mark.parametrize("stored", [False, True], ids=["query", "view"])
@pytest.mark.parametrize("seed", range(8))
def test_compare(seed, stored, con, load):
    rng = Random(seed)
    sales, before, info, question = random_shop(rng, con, load, rules=seed % 2)
    after = [random_basket(rng, "GFEDCBA" if seed > 3 else "ABCDEFG") for _ in range(25)]
    sell(con, after, LATER)
    sell(con, ["ABC"] * 9, END)
    query = question.ask(sales).materialize("both") if stored else question.ask(sales)
    rows = records(query.compare(before=(START, LATER), after=(LATER, END)))
    periods = {"before": before, "after": after}
    answers = {name: question.answer(baskets, info) for name, baskets in periods.items()}
    keys = [(tuple(r["lhs"]), tuple(r["rhs"])) if seed % 2 else tuple(r["itemset"]) for r in rows]
    assert sorted(keys) == sorted(answers["before"] | answers["after"])
    for key, row in zip(keys, rows, strict=True):
        cells = []
        for name, baskets in periods.items():
            assert (key in answers[name]) == (row["found_in"] in (name, "both"))
            cells += check_period(row, name, key, baskets)
        assert row["p_value"] == approx(more.fisher_two_sided(*cells))


def check_period(row, name, key, baskets):
    """Gives the baskets that have the row, and those that could have but do not."""
    counts, size = brute.counts(baskets), len(baskets)
    if "itemset" in row:
        assert (row[f"count_{name}"], row[f"support_{name}"]) == (counts[key], counts[key] / size)
        return counts[key], size - counts[key]
    n, lhs, rhs = counts[tuple(sorted(key[0] + key[1]))], counts[key[0]], counts[key[1]]
    assert row[f"count_{name}"] == n
    assert row[f"confidence_{name}"] == (n / lhs if lhs else None)
    assert row[f"lift_{name}"] == (n * size / (lhs * rhs) if lhs * rhs else None)
    return n, lhs - n


@pytest.mark.parametrize("stored", [False, True], ids=["query", "view"])
@pytest.mark.parametrize("seed", range(6))
def test_recommend(seed, stored, con, load):
    rng = Random(seed)
    sales, baskets, info, question = random_shop(rng, con, load, rules=True)
    query, rules = question.ask(sales), question.answer(baskets, info)
    mined, wish = query.materialize("next") if stored else query.result(), {"n": 2}
    if seed % 2:
        where = draw(rng, rules=True, wanted=lambda c: any(c.on(info)(*rule) for rule in rules))
        wish |= {"where": where.text, "params": where.params}
        rules = {rule: counts for rule, counts in rules.items() if where.on(info)(*rule)}
    expected = [more.recommend(rules, len(baskets), basket, 2) for basket in baskets]

    def shown(row):
        return row["item"], tuple(row["lhs"]), tuple(row["rhs"])

    found = [(row["tid"], shown(row)) for row in records(mined.recommend(sales, **wish))]
    assert found == [(tid, row) for tid, rows in enumerate(expected, 1) for row in rows]
    assert list(map(shown, records(mined.recommend(baskets[0], **wish)))) == expected[0]
