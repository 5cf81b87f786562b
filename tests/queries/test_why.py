"""`why` gives a row's figures, and names every argument that the row fails."""

import json
from datetime import timedelta
from fractions import Fraction
from itertools import permutations
from random import Random

import brute
import brute_analysis
import brute_related
import pytest
from helpers import START, records, sell
from random_constraints import info_table, random_info
from random_queries import random_basket, random_question
from typer.testing import CliRunner

import incdb
from incdb.cli import app

BASKETS = "ABC ABC AB AB AC A BC D"


@pytest.mark.parametrize("seed", range(6))
def test_thresholds_agree_with_brute_force(seed, con, load):
    rng = Random(seed)
    baskets, info = [random_basket(rng) for _ in range(30)], random_info(rng)
    con.from_arrow(info_table(info)).create("products")
    question = random_question(rng, baskets, info, rules=True)
    query = question.ask(load(baskets, item_info="products"), min_lift=1.1, max_support=0.4)
    subject = query.materialize("v") if seed % 2 else query
    counts, least = brute.counts(baskets), brute.threshold(30, **question.threshold)
    answer = [(tuple(row[0]), tuple(row[1])) for row in subject.fetchall()]
    rules = [rule for itemset in counts for rule in brute.splits(itemset)]
    for lhs, rhs in [*answer[:2], *rng.sample(rules, 8)]:
        count = counts[tuple(sorted(lhs + rhs))]
        confidence = Fraction(count, counts[lhs])
        lift = confidence * 30 / counts[rhs]
        fails = {
            next(iter(question.threshold)): count < least,
            "max_support": count > 12,
            "min_confidence": confidence < Fraction(str(question.confidence)),
            "min_lift": lift < Fraction("1.1"),
            "where": not question.keep(info)(lhs, rhs),
        }
        verdict = subject.why(lhs, rhs)
        assert verdict.failed == [name for name in fails if fails[name]]
        assert verdict.in_answer == ((lhs, rhs) in answer)
        assert (verdict.count, verdict.confidence) == (count, float(confidence))
        assert (verdict.support, verdict.lift) == (count / 30, float(lift))


@pytest.mark.parametrize(
    ("options", "row", "failed"),
    [
        ({"redundant": False}, ("BC", "A"), ["redundant"]),
        ({"redundant": False}, ("B", "A"), []),
        ({"one_per_itemset": True}, ("A", "B"), ["one_per_itemset"]),
        (
            {"one_per_itemset": True, "redundant": False},
            ("AB", "C"),
            ["redundant", "one_per_itemset"],
        ),
        ({"top": 1}, ("A", "C"), ["top"]),
        ({"top": 1}, ("A", "B"), []),
        ({"top": 1}, ("A", "D"), ["min_count", "min_confidence", "top"]),
        ({"top": 1, "per": "lhs", "rank_by": "confidence"}, ("A", "C"), ["top"]),
        ({"top": 1, "rank_by": "p_value", "min_lift": 1.1}, ("A", "C"), ["min_lift", "top"]),
        ({"top": 1, "per": "lhs", "max_support": 0.4}, ("B", "A"), ["max_support", "top"]),
        ({"top": 9, "per": "lhs", "max_support": 0.4}, ("B", "A"), ["max_support"]),
    ],
)
def test_options_that_compare_rules(options, row, failed, load):
    query = load(BASKETS).rules(min_count=2, min_confidence=0.1, **options)
    lhs, rhs = map(list, row)
    assert query.why(lhs, rhs).failed == failed
    assert ((lhs, rhs) in [row[:2] for row in query.fetchall()]) == (not failed)


@pytest.mark.parametrize("seed", range(4))
def test_a_row_that_fails_a_threshold_is_still_compared_with_others(seed, load):
    rng = Random(seed)
    baskets = [set(rng.sample("ABCDE", rng.randint(1, 4))) for _ in range(14)]
    counts, kind = brute.counts(baskets), ["closed", "maximal"][seed % 2]
    sales, launch = load(baskets), {"since_launch": seed % 4 > 1}
    limits = {"min_count": 3, "max_support": 0.4, "where": "count(S) <= 3", **launch}
    itemsets = sales.itemsets(kind=kind, **limits)
    rules = sales.rules(min_confidence=0.6, redundant=False, one_per_itemset=True, **limits)

    def confidence(rule):
        return Fraction(counts[tuple(sorted(rule[0] + rule[1]))], counts[rule[0]])

    def failures(itemset):
        count = counts[itemset]
        fails = {"min_count": count < 3, "max_support": count > 5, "where": len(itemset) > 3}
        return {name for name in fails if fails[name]}

    for itemset in rng.sample([s for s in sorted(counts) if len(s) > 1], 4):
        failed, count = failures(itemset), counts[itemset]
        rivals = {s: n for s, n in counts.items() if len(s) <= 3 or "where" in failed}
        rivals = {s: n for s, n in rivals.items() if n >= min(count, 3)}
        is_kept = itemset in brute_analysis.of_kind(rivals, kind)
        assert set(itemsets.why(itemset).failed) == failed | (set() if is_kept else {"kind"})

        rule = rng.choice(list(brute.splits(itemset)))
        failed |= {"min_confidence"} if confidence(rule) < Fraction("0.6") else set()
        passing = {
            other: (counts[s], counts[other[0]], 0)
            for s in brute.subsets(itemset)
            for other in brute.splits(s)
            if failures(s) <= failed
            if confidence(other) >= Fraction("0.6") or "min_confidence" in failed
        }
        simplest = brute_analysis.without_redundant(passing)
        same = [
            r for r in (simplest if rule in simplest else passing) if r in brute.splits(itemset)
        ]
        best = min(same, key=lambda r: (-confidence(r), len(r[1]), r[0]))
        failed |= set() if rule in simplest else {"redundant"}
        failed |= set() if rule == best else {"one_per_itemset"}
        assert set(rules.why(*rule).failed) == failed


def test_a_rare_row_in_a_huge_basket(load):
    sales = load([[f"i{n}" for n in range(40)], ["i0"], ["i0"]])
    assert sales.itemsets(min_count=2, kind="closed").why("i1").failed == ["min_count", "kind"]
    verdict = sales.itemsets(min_count=2, kind="closed", where="count(S) != 2").why("i1")
    assert verdict.failed == ["min_count"]
    assert "too many rows to compare it with, to check kind" in str(verdict)


def test_a_label_given_as_an_item(con, load):
    con.execute("create table products as select 'A' as item, 'Apple Pie ' as name")
    sales = load(BASKETS, item_info="products", label="name")
    hint = "That is a label: give the item itself, 'A'."
    assert f"No basket has 'apple pie'. {hint}" in str(sales.itemsets(0.25).why("apple pie"))
    assert hint in sales.itemsets(0.25, where="'Apple Pie' in S").notes[0]
    for ask in (sales.containing, sales.rules(0.25, min_confidence=0).recommend):
        assert f"There is no item 'apple pie'. {hint}" in ask(iter(["apple pie"])).notes
    related = sales.related().materialize("v")
    assert f"There is no item 'apple pie'. {hint}" in related.recommend("apple pie").notes
    assert related.recommend("A").notes == ()


def test_an_item_that_is_also_a_label_gets_no_hint(con, load):
    con.execute("create table products as select 'A' as item, 'a' as name")
    assert load(["A", "B"], item_info="products", label="name").containing(["A", "B"]).notes == ()


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_closed_and_maximal_itemsets(kind, load):
    baskets = ["ABC", "ABC", "AB", "AB", "AD", "AD", "A"]
    frequent = brute.frequent(baskets, min_count=2)
    kept = brute_analysis.of_kind(frequent, kind)
    view = load(baskets).itemsets(min_count=2, kind=kind).materialize("v")
    for itemset in [("A",), ("B",), ("A", "B"), ("A", "D"), ("B", "C")]:
        assert view.why(itemset).failed == ([] if itemset in kept else ["kind"])


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("itemsets", {"min_count": 2, "measures": "lift"}),
        ("rules", {"min_count": 2, "min_confidence": 0.5, "measures": "all"}),
        ("rules", {"min_count": 2, "min_lift": 0.5, "adjust": "size", "measures": ["p_value"]}),
        ("next_rules", {"min_count": 1, "min_confidence": 0.5, "where": "count(S) = 2"}),
        ("related", {"n": 2}),
        ("substitutes", {"within": "type", "min_expected": 0.1, "max_lift": 2}),
    ],
)
def test_figures_are_those_of_the_answer(query, options, con, db):
    sell(con, BASKETS)
    sell(con, BASKETS[::-1] + " AB", START + timedelta(1))
    con.execute("create table products as select distinct item, 'food' as type from sales")
    source = "select *, tid % 3 as who, tid * 0.5 as price, tid > 7 as late from sales"
    roles = {"tid": "tid", "item": "item", "time": "ts", "customer": "who", "value": "price"}
    sales = db.baskets(source, **roles, item_info="products")
    view = sales.query(query, **options, by="late").materialize("v")
    rows = records(view)
    for row in (rows[0], rows[-1]):
        names = row.keys() & {"itemset", "lhs", "rhs", "item", "related"}
        verdict = view.why(**{name: row.pop(name) for name in names}, segment=row.pop("late"))
        if query == "substitutes":
            del row["p_value"]
        assert verdict.in_answer
        assert {name: getattr(verdict, name) for name in row} == pytest.approx(row)


def test_the_rank_of_a_partner(load):
    view = load(BASKETS).related(n=1, min_count=2).materialize("v")
    assert brute_related.related(BASKETS.split(), n=1, min_count=2).keys() >= {("A", "B")}
    assert [view.why("A", partner).rank for partner in "BCD"] == [1, 2, None]
    assert [view.why("A", partner).failed for partner in "BCD"] == [[], ["n"], ["min_count"]]


def test_substitutes(shop):
    query = shop.substitutes("type", min_expected=0.5, max_lift=0.9)
    answer = {tuple(row[0]) for row in query.fetchall()}
    verdicts = {pair: query.why(pair) for pair in permutations("ABCD", 2) if pair[0] < pair[1]}
    assert all(verdict.in_answer == (pair in answer) for pair, verdict in verdicts.items())
    assert any("within" in verdict.failed for verdict in verdicts.values())


def test_a_view_answers_as_of_its_last_refresh(con, load):
    query = load(BASKETS).itemsets(0.25)
    view = query.materialize("v")
    sell(con, "D D D")
    assert (view.why("D").failed, query.why("D").failed) == (["min_support"], [])


def test_an_item_that_was_never_sold(load):
    verdict = load(BASKETS).rules(0.25, min_confidence=0.5, where="count(S) = 2").why("Z", "A")
    assert (verdict.count, verdict.confidence) == (0, None)
    assert str(verdict).splitlines()[:4] == [
        "{Z} => {A} is not in the answer.",
        "  It fails min_support: its count is 0, and 0.25 of 8 takes 2.",
        "  It fails min_confidence: its confidence is undefined, and the least allowed is 0.5.",
        "  No basket has 'Z'.",
    ]


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("by", "row", "named", "message"),
    [
        (None, ["A"], {}, r"call why\(lhs, rhs\)"),
        (None, ["A", []], {}, "at least one item"),
        (None, ["A", ["A", "B"]], {}, "cannot share an item"),
        (None, ["A", "B"], {"segment": 1}, "segment is for a query with by"),
        ("tid", ["A", "B"], {}, "give segment"),
        ("tid", ["A", "B"], {"segment": 99}, "No basket has the tid 99"),
    ],
)
def test_mistakes(by, row, named, message, load):
    with pytest.raises(incdb.UsageError, match=message):
        load(BASKETS).rules(0.25, min_confidence=0.5, by=by).why(*row, **named)


def test_in_shards(con, tmp_path, sharded):
    sell(con, BASKETS)
    con.sql("from sales").write_parquet(str(tmp_path / "sales.parquet"))
    with incdb.connect(state=tmp_path / "state.duckdb", **sharded) as db:
        sales = db.baskets(tmp_path / "sales.parquet", tid="tid", item="item")
        view = sales.rules(0.25, min_confidence=0.1, redundant=False).materialize("v")
        assert view.why(["B", "C"], "A").failed == ["redundant"]
        assert sales.related().why("A", "C").rank == 2


def test_the_command(shop_file):
    asked = f"why sales A,B C --db {shop_file} --tid tid --item item --min-count 9 --min-lift 0"
    printed = CliRunner().invoke(app, [*asked.split(), "--format", "table"]).stdout
    assert printed.startswith("{A, B} => {C} is not in the answer.\n  It fails min_count")
    (row,) = json.loads(CliRunner().invoke(app, [*asked.split(), "--format", "json"]).stdout)
    assert (row["in_answer"], row["failed"]) == (False, ["min_count"])
    unsold = CliRunner().invoke(app, [*asked.replace("A,B", "Z").split(), "--format", "json"])
    assert "No basket has 'Z'." in unsold.stderr
