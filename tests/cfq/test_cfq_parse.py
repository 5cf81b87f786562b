"""What `parse` reports, and what it refuses."""

import json
import random
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

from incdb.cfq import ListedValues, dump_params, load_params, parse, push_down
from incdb.errors import ConstraintError

TYPES = {"Type": "VARCHAR", "price": "INTEGER", "added": "DATE", "tags": "VARCHAR[]"}
PARAMS = {"limit": 5, "codes": ["a"], "nan": float("nan"), "holes": ["a", None], "map": {"a": 1}}


def parsed(where, params=PARAMS, rules=True):
    return parse(where, params, rules=rules, item_type="VARCHAR", attributes=TYPES)


def refusal(where, **options):
    with pytest.raises(ConstraintError) as caught:
        parsed(where, **options)
    return str(caught.value)


def test_what_a_constraint_uses():
    constraint = parsed("'Soda' in s.TYPE and lhs <@ $codes and sum(S.Price) <= $LIMIT")
    assert constraint.attributes == ("Type", "price")
    assert constraint.mentions == (
        ListedValues("info.Type", "S.Type", ("Soda",)),
        ListedValues("item", "lhs", ("a",)),
    )
    assert [constraint.facts[name] for name in constraint.summed] == ['"info.price"']
    assert not any("Soda" in sql for sql in constraint.facts.values())


def test_an_error_shows_the_place():
    assert refusal("count(S) < 3 and\nmax(S.prize) < 5") == (
        "There is no attribute prize. Did you mean price?\n"
        "  count(S) < 3 and max(S.prize) < 5\n"
        "                         ^^^^^"
    )


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("where", "place", "words"),
    [
        ("mni(S.price) > 1", "mni", "Did you mean min?"),
        ("lsh.price > 1", "lsh", "Did you mean lhs?"),
        ("price > 1", "price", "Did you mean S.price?"),
        ("S.type = soda", "soda", "'soda'"),
        ('S.type = "soda"', '"soda"', "single quotes"),
        ("S.price < $limt", "$limt", "Did you mean $limit?"),
        ("S.price < 'cheap'", "'cheap'", "S.price holds numbers"),
        ("S.price = true", "true", "S.price holds numbers"),
        ("22423 in S", "22423", "'22423'"),
        ("S.added > 'May'", "'May'", "'2024-05-31'"),
        ("'a' in S.tags", "'a'", "VARCHAR[]"),
        ("sum(S.type) > 1", "sum(S.type)", "needs numbers"),
        ("count(S.type) > 1", "count(S.type)", "count(distinct S.Type)"),
        ("count(*) > 1", "*", "count(S)"),
        ("S.price + 1 > 2", "S.price + 1 > 2", "arithmetic"),
        ("S.price < $nan", "$nan", "finite"),
        ("S.price < 1e999999", "1e999999", "finite"),
        ("avg(S.price) < 1e-30", "1e-30", "shorter number"),
        ("S <@ $holes", "$holes", "is null"),
        ("S = $map", "$map", "holds text"),
        ("S.type = null", "null", "is null"),
        ("S in ($codes)", "$codes", "no brackets"),
        ("S.type @> 'a'", "S.type @> 'a'", "needs a list"),
        ("lhs.price < rhs.price", "lhs.price < rhs.price", "min(lhs.price)"),
        ("lhs.type && rhs.price", "lhs.type && rhs.price", "cannot be compared"),
        ("any(lhs.price > 1 and rhs.price > 1)", "rhs.price > 1", "only one set"),
        ("any(count(S) > 1)", "count(S) > 1", "whole set"),
        ("S.price", "S.price", "A condition is expected"),
        ("1 = 1", "1 = 1", "two values"),
        ("S.price >", ">", "ends too soon"),
        ("S.type in and true", "in", "should follow"),
        ("S.price between 1 2", "2", "between 1 and 5"),
        ("S.price > 1 S.price < 2", "S", "not expected"),
        ("(S.price > 1", "(", "never closed"),
        ("S <@ ['a')", ")", "no matching"),
        ("S.type = 'it's'", "'", "never closed"),
        ("true; drop table sales", ";", "cannot hold"),
        ("true -- note", "--", "comments"),
        ("true /* note */", "/*", "comments"),
        ("S in (select item from sales)", "select", "query"),
        ("S in read_csv('x')", "read_csv", "no function"),
    ],
)
def test_refusals(where, place, words):
    message, line, carets = refusal(where).split("\n")
    assert words in message
    assert line[carets.index("^") : len(carets)] == place


def test_an_itemset_has_no_sides():
    assert "Use S for an itemset" in refusal("'a' in lhs", rules=False)


def test_attributes_need_item_info():
    with pytest.raises(ConstraintError, match="Pass item_info"):
        parse("S.price > 1", None, rules=False, item_type="VARCHAR", attributes={})


@pytest.mark.parametrize(
    ("where", "params", "words"),
    [
        pytest.param("S = '" + "a" * 100_000 + "'", None, "100,000 characters", id="length"),
        pytest.param("(" * 21 + "true" + ")" * 21, None, "20 deep", id="brackets"),
        pytest.param("not " * 5000 + "true", None, "20 deep", id="nots"),
        pytest.param("S.price > " + "- " * 5000 + "1", None, "20 deep", id="signs"),
        pytest.param("S.price" + " = 1" * 5000, None, "is expected", id="comparisons"),
        pytest.param(" or ".join(["true"] * 1001), None, "1,000 conditions", id="conditions"),
        ("S.price in $v", {"v": range(1_000_001)}, "1,000,000 values"),
        (5, None, "must be text"),
        ("true", [1], "params must map"),
    ],
)
def test_limits(where, params, words):
    message = refusal(where, params=params)
    assert words in message
    assert len(message) < 500


@pytest.mark.slow
def test_damaged_text_is_understood_or_refused():
    words = (  # noqa: SIM905
        "{ ( S1 , S2 ) | not any ( S . price between - 1 and $ limit or S . type not like 'a' "
        "escape '!' ) & count ( distinct lhs . type ) >= 2.5 or 'a' ∉ rhs and S . type ⊇ { a , b } "
        "and S . added is not null and S in ( 'a' , 'b' ) and lhs && [ 'a' ] and true }"
    ).split()
    rng, refused = random.Random(1), 0
    for _ in range(1500):
        damaged = list(words)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 2)] = rng.sample(words, rng.randint(0, 2))
        try:
            push_down(parsed(" ".join(damaged)), ())
        except ConstraintError as error:
            assert "^" in str(error)
            refused += 1
    assert 0 < refused < 1500


def test_params_survive_json():
    params = {
        "plain": [1, 2**100, 0.1, float("inf"), "a", True, None, {"x"}, frozenset({1, 2})],
        "typed": (Decimal("1.10"), date(2024, 5, 1), time(1, 2), UUID(int=5), b"\x00\xff"),
        "moments": [datetime(2024, 5, 1), datetime(2024, 5, 1, 1, 2, 3, 4, UTC)],
    }
    loaded = load_params(json.loads(json.dumps(dump_params(params), allow_nan=False)))
    assert repr(loaded) == repr(params)


def test_numpy_and_pandas_params_become_plain():
    params = {
        "a": np.array([0.1], dtype="float32"),
        "b": pd.Series(["x"]),
        "c": np.int8(3),
        "d": pd.to_datetime(["2024-05-01"]),
        "e": pd.Series([0.1], dtype="float32"),
    }
    expected = {"a": [0.1], "b": ["x"], "c": 3, "d": [datetime(2024, 5, 1)], "e": [0.1]}
    assert repr(load_params(dump_params(params))) == repr(expected)


def test_a_param_that_cannot_be_stored():
    with pytest.raises(ConstraintError, match=r"\$v holds a dict"):
        dump_params({"v": {}})
