"""What users are told about their constraints, and the language's edges."""

import logging
import re

import pytest
from helpers import itemsets_of, sets

import incdb


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("S.price >= 30", "C"),
        ("not (S.price >= 30)", "A AB B BC BE E"),
        ("S.type != 'Soda'", "A C E"),
        ("S.type not in ('Soda', 'Dairy')", "C E"),
        ("not (S.type in ('Soda', 'Dairy'))", "BC BE C E"),
        ("s.TYPE = ['Soda', 'Snack']", "BC"),
        ("any(S.price >= 25 and S.type = 'Soda')", ""),
    ],
)
def test_every_item_and_some_item(where, expected, shop):
    found = {"".join(itemset) for itemset in itemsets_of(shop.itemsets(0.2, where=where))}
    assert found == set(expected.split())


def test_unknown_items_are_left_out_and_counted(con, shop):
    con.execute("delete from products where item = 'A'")
    con.execute("update products set price = null where item = 'E'")
    query = shop.itemsets(0.2, where="min(S.price) <= 20")
    assert itemsets_of(query) == sets(B=5, AB=2, BC=2, BE=2)
    assert any("2" in note for note in query.notes)
    assert itemsets_of(shop.itemsets(0.2, where="not (min(S.price) <= 20)")) == sets(C=3)


def test_a_value_that_no_item_has_suggests_the_nearest(shop):
    query = shop.itemsets(0.2, where="'soda' in S.type")
    assert query.fetchall() == []
    assert any("soda" in note and "Soda" in note for note in query.notes)


@pytest.mark.parametrize(
    "where", ["S.price > 1000", "count(S) < 1", "min(S.price) > 30 and max(S.price) < 20"]
)
def test_what_nothing_can_satisfy_is_empty_with_a_note(where, shop):
    query = shop.itemsets(0.2, where=where)
    assert query.fetchall() == []
    assert query.notes


def test_an_error_points_at_its_place(shop):
    where = "count(S) <= 3 and sum(S.prise) <= 50"
    with pytest.raises(incdb.ConstraintError) as error:
        shop.itemsets(0.2, where=where).fetchall()
    message = str(error.value).splitlines()
    [line] = [number for number, text in enumerate(message) if where in text]
    assert message[line + 1].index("^") - message[line].index("S.prise") in range(3)
    assert "price" in str(error.value)


def test_a_hundred_thousand_codes_as_a_parameter(shop):
    codes = ["B", "C", *map(str, range(99_998))]
    query = shop.itemsets(0.2, where="S <@ $codes", params={"codes": codes})
    assert itemsets_of(query) == sets(B=5, C=3, BC=2)


@pytest.mark.every_case
@pytest.mark.parametrize(
    "where",
    ["(" * 5000 + "count(S) = 1" + ")" * 5000, "not " * 5000 + "count(S) = 1", "S = S or " * 10**6],
    ids=["brackets", "nots", "length"],
)
def test_text_past_the_limits_is_refused(where, shop):
    with pytest.raises(incdb.ConstraintError):
        shop.itemsets(0.2, where=where).fetchall()


def test_explain_says_what_each_constraint_means_and_shows_the_sql(shop):
    where = "'Soda' in S.type and S.price >= 20 and sum(S.price) <= 90"
    text = shop.itemsets(0.2, where=where).explain().lower()
    for part in ["some item", "every item", "succinct", "anti-monotone", "select"]:
        assert part in text


def test_explain_does_not_mine(load):
    query = load([[str(number) for number in range(40)]]).itemsets(1)  # mining it is refused
    assert "select" in query.explain().lower()


def test_a_query_is_lazy_and_logs_its_sql(con, shop, caplog):
    query = shop.itemsets(0.5)
    con.execute("insert into sales values (8, 'B', null)")
    with caplog.at_level(logging.DEBUG, "incdb.sql"):
        assert itemsets_of(query) == sets(B=6)
    assert any("sales" in r.getMessage() for r in caplog.records if r.name == "incdb.sql")


def test_explain_shows_statements_that_run(shop, caplog):
    def shapes(text):
        return re.sub(r'"temp"."main"."incdb_(\w+)_\d+"', r"\1", text)

    query = shop.rules(0.2, min_confidence=0.5)
    shown = query.explain().split(";\n\n")
    with caplog.at_level("DEBUG", "incdb.sql"):
        query.result()
    ran = {shapes(statement) for statement in caplog.messages}
    for step in ("TABLE pairs AS", "TABLE splits AS", "TABLE answer AS"):
        assert next(text for text in shown if step in text).removesuffix(";") in ran
