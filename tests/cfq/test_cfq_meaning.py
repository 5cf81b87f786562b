"""What each form means, on catalogs small enough to work out on paper."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
from cfq_catalog import Catalog

TYPES = {"Type": "VARCHAR", "price": "DECIMAL(6,2)"}
EVERYTHING = "A B C AB AC BC ABC"


@pytest.fixture(scope="module")
def shop():
    return Catalog(TYPES, {"A": ("soda", 10), "B": ("snack", 30), "C": (None, None)})


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (None, EVERYTHING),
        ("  ", EVERYTHING),
        ("false or not true", ""),
        ("'soda' in S.type", "A AB AC ABC"),
        ("'soda' not in S.type", "B"),
        ("'soda' ∉ x.TYPE", "B"),
        ("not 'A' ∈ S", "B C BC"),
        ("'Soda' in S.type", ""),
        ("S.type @> ['soda', 'snack']", "AB ABC"),
        ("['soda', 'snack'] <@ S.type", "AB ABC"),
        ("not S.type @> ['soda', 'snack']", "A B"),
        ("S.type not @> ['soda', 'snack']", "A B"),
        ("S.type @> []", EVERYTHING),
        ("S.type <@ []", ""),
        ("S.type ⊆ {soda, ice cream, snack}", "A B AB"),
        ("not S.type <@ ['soda']", "B AB BC ABC"),
        ("S.type && ['snack', 'x']", "B AB BC ABC"),
        ("S.type = ['soda', 'snack']", "AB"),
        ("S.type != ['soda']", "B AB BC ABC"),
        ("S = {A, C}", "AC"),
        ("S.type != 'soda'", "B"),
        ("not S.type = 'soda'", "B AB BC ABC"),
        ("S.type not in ('soda')", "B"),
        ("not S.type in ('soda')", "B AB BC ABC"),
        ("not S.type not in ('soda')", "A AB AC ABC"),
        ("S.type is null", "C"),
        ("S.type is not null", "A B AB"),
        ("not S.type is null", "A B AB AC BC ABC"),
        ("S.type like 's_d%'", "A"),
        ("S.type not like 'so%'", "B"),
        ("not S.type like 'so%'", "B AB BC ABC"),
        ("S.type ilike 'SO%'", "A"),
        ("S.type like 's!%' escape '!'", ""),
        ("S.price between 5 and 10", "A"),
        ("S.price not between 5 and 10", "B"),
        ("not S.price between 5 and 10", "B AB BC ABC"),
        ("20 < S.price", "B"),
        ("S.price > 9.999 and S.price < 10.001", "A"),
        ("S.price = 10.001", ""),
        ("S.price != 10.001", "A B AB"),
        ("S.price < 1e30 and S.price > -1e30", "A B AB"),
        ("any(S.price >= 20 and S.type = 'soda')", ""),
        ("any(S.price >= 20 or S.type is null)", "B C AB AC BC ABC"),
        ("all(S.price >= 20 or S = 'C')", "B C BC"),
        ("min(S.price) <= 10", "A AB AC ABC"),
        ("min(S.price) >= 10", "A B AB"),
        ("min(S.price) = 10", "A AB"),
        ("max(S.price) != 10", "B AB BC ABC"),
        ("max(S.price) between 20 and 30", "B AB"),
        ("sum(S.price) >= 0", "A B AB"),
        ("not sum(S.price) > 30", "A B"),
        ("avg(S.price) = 20", "AB"),
        ("avg(S.price) < 20.0000000000000000001", "A AB"),
        ("count(S) between 1.5 and 2.5", "AB AC BC"),
        ("count(distinct S.type) <= 2", "A B AB"),
        ("max(S.price) > min(S.price)", "AB"),
        ("'A' in S or 'B' in S & count(S) = 1", "A B AB AC ABC"),
        ("{X | X.Type ⊇ {soda, snack} & min(X.price) ≥ 10}", "AB"),
    ],
)
def test_itemsets(shop, where, expected):
    assert shop.itemsets(where) == set(expected.split())


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("max(lhs.price) <= min(rhs.price)", "A>B"),
        ("not max(Sa.price) <= min(Sc.price)", "B>A"),
        ("avg(lhs.price) > sum(rhs.price)", "B>A"),
        ("count(lhs) > count(rhs)", "AB>C AC>B BC>A"),
        ("lhs.type && rhs.type", ""),
        ("not lhs.type && rhs.type", "A>B B>A"),
        ("lhs.type != rhs.type", "A>B B>A"),
        ("S.type @> lhs.type", "A>B B>A"),
        ("rhs = ['C'] and 'A' in S", "A>C AB>C"),
    ],
)
def test_rules(shop, where, expected):
    assert shop.rules(where) == set(expected.split())


def test_the_queries_of_the_icap_paper():
    rows = {"A": ("snacks", 10), "B": ("sodas", 20), "C": ("beverages", 30), "D": ("snacks", 40)}
    shop = Catalog(TYPES, rows)
    assert len(shop.rules("{(S1, S2) | count(S1)=1 & count(S2)=1}")) == 12
    second = "{(S1, S2) | S1.Type ⊇ {snacks, sodas} & S2.price ≥ 30}"
    assert shop.rules(second) == {"AB>C", "AB>D", "AB>CD", "BD>C", "ABD>C", "ABC>D"}
    third = (
        "{(S1, S2) | S1.Type ⊆ {snacks} & S2.Type ⊆ {beverages} & max(S1.price) ≤ min(S2.price)}"
    )
    assert shop.rules(third) == {"A>C"}


def test_an_average_of_decimals_is_exact():
    shop = Catalog({"p": "DECIMAL(38,18)"}, {"A": ["0.1"], "B": ["0.2"], "C": ["0.3"]})
    assert shop.itemsets("avg(S.p) = $v", v=0.2) == {"B", "AC", "ABC"}
    assert shop.itemsets("avg(S.p) >= $v", v=0.1 + 0.2) == set()


def test_large_integers_are_not_rounded():
    shop = Catalog({"n": "BIGINT"}, {"A": [2**63 - 1], "B": [2**63 - 2]})
    assert shop.itemsets(f"S.n > {2**63 - 2}.5") == {"A"}
    assert shop.itemsets(f"avg(S.n) = {2**63 - 2}.5") == {"AB"}
    assert shop.rules("avg(lhs.n) > avg(rhs.n)") == {"A>B"}


@pytest.mark.parametrize(
    ("sql_type", "first", "second", "value"),
    [
        ("FLOAT", 0.1, 0.2, np.float32(0.1)),
        ("DOUBLE", 0.1, 0.2, Decimal("0.1")),
        ("UTINYINT", 1, 2, np.int64(1)),
        ("HUGEINT", 2**100, 2**100 + 1, 2**100),
        ("BOOLEAN", False, True, np.False_),
        ("ENUM('a', 'b')", "a", "b", np.str_("a")),
        ("DATE", "2024-05-01", "2024-05-02", date(2024, 5, 1)),
        ("DATE", "2024-05-01", "2024-05-02", "2024-05-01"),
        ("TIMESTAMP_NS", "2024-05-01 10:00", "2024-05-02", pd.Timestamp("2024-05-01 10:00")),
        ("TIMESTAMP", "2024-05-01", "2024-05-02", np.datetime64("2024-05-01", "ns")),
        (
            "TIMESTAMP WITH TIME ZONE",
            "2024-05-01 00:00:00+00",
            "2025-01-01",
            datetime(2024, 5, 1, tzinfo=UTC),
        ),
        ("TIME", "10:00", "11:00", time(10)),
        ("UUID", UUID(int=1), UUID(int=2**127), str(UUID(int=1))),
        ("BLOB", b"\x00\\'", b"\xff", b"\x00\\'"),
    ],
)
def test_every_type(sql_type, first, second, value):
    shop = Catalog({"a": sql_type}, {"A": [first], "B": [second]})
    assert shop.itemsets("S.a = $v", v=value) == {"A"}
    assert shop.itemsets("S.a > $v", v=value) == {"B"}
    assert shop.itemsets("S.a <@ $v", v=[value]) == {"A"}
    assert shop.rules("max(lhs.a) < min(rhs.a) and not lhs.a && rhs.a") == {"A>B"}


@pytest.mark.every_case
@pytest.mark.parametrize(
    "text", ["it's", "'; drop table catalog; --", "$w_1", "a\\", '"] ⊇ {x} & /*', "", "a\0b", "😀"]
)
def test_text_stays_text(text):
    name = 'a"b; --'
    shop = Catalog({name: "VARCHAR"}, {"A": [text], "B": ["other"]})
    literal = "'" + text.replace("'", "''") + "'"
    assert shop.itemsets(f'S."a""b; --" = {literal}') == {"A"}
    assert shop.itemsets('S."a""b; --" in $v', v=[text, *"0123456789"]) == {"A"}


def test_keywords_can_name_attributes_and_parameters():
    shop = Catalog({"order": "DATE", "in": "BOOLEAN"}, {"A": ["2024-01-01", 1], "B": [None, 0]})
    assert shop.itemsets("S.order < date '2025-01-01' and S.in = $not", **{"not": True}) == {"A"}
    assert shop.itemsets("any(not S.in)") == {"B", "AB"}


@pytest.mark.slow
def test_long_lists(shop):
    codes = np.array([f"code {n}" for n in range(100_000)] + ["A", "C"])
    assert shop.itemsets("S <@ $codes", codes=codes) == {"A", "C", "AC"}
    assert shop.itemsets("S @> $codes", codes=codes) == set()
    assert shop.itemsets("S.price in $p", p=range(11, 100_000)) == {"B"}


@pytest.mark.slow
def test_long_chains(shop):
    assert shop.itemsets(" or ".join(f"sum(S.price) = {n}" for n in range(35, 1035))) == {"AB"}
    assert shop.itemsets(" and ".join(f"S.price > {n / 50}" for n in range(1000))) == {"B"}


def test_the_deepest_nesting(shop):
    where = "count(S) = 3"
    for depth in range(19):
        where = f"count(S) > 1 and not ({where})" if depth % 2 else f"count(S) = 1 or not ({where})"
    assert shop.itemsets(where) == {"A", "B", "C", "AB", "AC", "BC"}
