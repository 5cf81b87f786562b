"""The brute-force miner and the random constraints, checked without incdb."""

from random import Random

import brute
import papers
import pytest
from helpers import sets
from random_constraints import compare_extreme, every, negate, random_info, some
from random_queries import random_basket, random_question


def icap_constraint(itemset):
    types, prices = zip(*(papers.ICAP_ITEMS[item] for item in itemset), strict=True)
    return {"Soda", "Snack"} <= set(types) and min(prices) >= 20


def test_icap_example():
    before = papers.ICAP_BEFORE.split()
    after = before + papers.ICAP_ADDED.split()
    assert brute.itemsets(before, 0.2, keep=icap_constraint) == sets(BC=2)
    assert brute.border(before, 0.2, keep=icap_constraint) == sets(BCE=1)
    assert brute.itemsets(after, 0.2, keep=icap_constraint) == sets(BC=4, BCE=2)
    assert brute.border(after, 0.2, keep=icap_constraint) == sets(BF=1, BCD=1)


def test_nfup_example():
    periods = [period.split() for period in papers.NFUP_PERIODS]
    assert brute.trends(periods, 0.5) == papers.NFUP_TRENDS
    assert brute.itemsets(" ".join(papers.NFUP_PERIODS).split(), 0.5) == papers.NFUP_ANSWER


def test_thresholds_are_exact():
    assert brute.itemsets(["AB"] * 7 + ["C"] * 18, 0.28) == sets(A=7, B=7, AB=7, C=18)
    assert brute.rules(["AB"] * 7 + ["A"] * 18, min_count=1, min_confidence=0.28) == {
        (("A",), ("B",)): (7, 25, 7),
        (("B",), ("A",)): (7, 7, 25),
    }


def test_three_valued_logic_is_sql(con):
    truths = [True, False, None]
    for a in truths:
        for b in truths:
            sql = "select $a::bool and $b::bool, $a::bool or $b::bool, not $a::bool"
            expected = con.execute(sql, {"a": a, "b": b}).fetchone()
            assert (every([a, b]), some([a, b]), negate(a)) == expected


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("name", "sign", "bound", "truth"),
    [
        ("min", "<=", 5, True),
        ("min", ">=", 5, None),
        ("min", ">", 5, False),
        ("max", ">=", 5, True),
        ("max", "=", 5, None),
        ("max", "!=", 4, True),
    ],
)
def test_extremes_with_an_unknown_value(name, sign, bound, truth):
    assert compare_extreme(name, [5, None], sign, bound) is truth


@pytest.mark.parametrize("rules", [False, True])
def test_most_random_questions_have_rows(rules):
    rng = Random(0)
    baskets, info = [random_basket(rng) for _ in range(30)], random_info(rng)
    questions = [random_question(rng, baskets, info, rules=rules) for _ in range(40)]
    assert sum(bool(question.answer(baskets, info)) for question in questions) >= 30
