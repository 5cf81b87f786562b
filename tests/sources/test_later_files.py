"""A view on a folder whose later files differ from the first: it stays exact, or names the file."""

import pytest
from helpers import item_counts, itemsets_of, records

import incdb

LINES = {"tid": "tid", "item": "item"}
LONG = "0.1234567890123456789"


def values(result):
    return {tuple(row["itemset"]): row["value"] for row in records(result)}


@pytest.mark.parametrize(
    "files",
    [
        [["1", "2"], ["2.50"]],
        [["2.50"], ["1", "2"]],
        [["", ""], ["2.50"], ["3"]],
        [["0.1"], [LONG], ["0.25"]],
        [["10000000000000001"], ["0.5"]],
        [["1.250"], ["1.250,00"]],
    ],
)
def test_the_inferred_type_of_a_value_may_change(files, db, write, tmp_path):
    def query():
        return db.baskets(tmp_path, **LINES, value="net").itemsets(min_count=1)

    def add(number):
        rows = [(f"{number}-{at}", "tea", net) for at, net in enumerate(files[number])]
        write(f"{number}.csv", ["tid", "item", "net"], rows)

    add(0)
    eager, lazy = query().materialize("eager"), query().materialize("lazy")
    for number in range(1, len(files)):
        add(number)
        eager.refresh()
        assert values(eager) == values(query())
    if files[0] == ["1", "2"]:
        assert values(eager) == {("tea",): 5.5}
    for number in range(len(files) - 1):
        (tmp_path / f"{number}.csv").unlink()
        eager.refresh()
        assert values(eager) == values(query())
    lazy.refresh()
    assert values(lazy) == values(query())


@pytest.mark.parametrize(
    ("row_filter", "first", "later"),
    [
        ("coalesce(code, 'ok') != 'void'", "", "void"),
        ("code != 'A1'", "7", "A1"),
        ("code like '1%'", "12", "B1"),
        ("code = 'NA'", "NA", "EU"),
        ("code is null or code > '2024-01-01'", "", "2023-12-31"),
    ],
)
def test_the_inferred_type_in_a_filter_may_change(row_filter, first, later, db, write, tmp_path):
    write("1.csv", ["tid", "item", "code"], [(1, "tea", first)])
    baskets = db.baskets(tmp_path, **LINES, row_filter=row_filter)
    view = baskets.itemsets(min_count=1).materialize("kept")
    write("2.csv", ["tid", "item", "code"], [(2, "jam", later)])
    view.refresh()
    assert itemsets_of(view) == {("tea",): 1}


def test_the_inferred_type_of_a_time_may_change(db, write, tmp_path):
    write("1.csv", ["tid", "item", "at"], [(1, "tea", "2024-01-01")])
    view = db.baskets(tmp_path, **LINES, time="at").itemsets(min_count=1).materialize("recent")
    write("1.csv", ["tid", "item", "at"], [(2, "jam", "2024-01-02T10:00:00Z")])
    view.refresh()
    assert itemsets_of(view) == {("jam",): 1}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_refresh_parses_only_what_changed(suffix, db, write, tmp_path, parsed):
    def save(number, item, day, net):
        write(f"{number}.{suffix}", ["tid", "item", "day", "net"], [(number, item, day, net)])

    save(1, "tea", "31/01/2024", 2.5)
    save(2, "tea", "01/02/2024", 1)
    baskets = db.baskets(
        tmp_path, **LINES, time="day", value="net", row_filter="day > '2024-01-31'"
    )
    view = baskets.itemsets(min_count=1).materialize("february")
    parsed.clear()
    save(3, "jam", "03/02/2024", 4)  # alone, it has an ambiguous date and a whole number
    view.refresh()
    save(2, "tea", "01/02/2024", 7)
    view.refresh()
    assert parsed == [f"3.{suffix}", f"2.{suffix}"]
    assert values(view) == {("tea",): 7, ("jam",): 4}
    (tmp_path / f"1.{suffix}").unlink()
    with pytest.raises(incdb.SourceError, match="two ways"):
        view.refresh()


COLUMNS = ["tid", "item", "status"]
PAID = {**LINES, "row_filter": "status = 'paid'"}
FIRST = [(tid, item, "paid") for tid in (1, 2, 3) for item in ("tea", "jam")]
RESHAPED = {
    "first line": ([(4, "tea", "paid"), (4, "jam", None)], r"fill_down=\['status'\]"),
    "first id": (
        [(tid, "tea", "paid") for tid in (4, None, 5, None)],
        r"fill_down=\['tid', 'status'\]",
    ),
    "joined": ([(4, "tea, jam", "paid")], "separator=','"),
    "new items": ([(4, "egg|ham", "paid"), (5, "egg|oil", "paid")], r"separator='\|'"),
    "lists": ([(4, "['tea', 'jam']", "paid")], "lists.*separator=False"),
    "quantities": ([(4, "1× tea", "paid"), (4, "2× tea", "paid")], "quantities"),
}


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl", "xlsx"])
@pytest.mark.parametrize("change", RESHAPED)
def test_a_later_file_of_another_shape_is_refused(change, suffix, db, write, tmp_path):
    rows, option = RESHAPED[change]
    write(f"1.{suffix}", COLUMNS, FIRST)
    view = db.baskets(tmp_path, **PAID).itemsets(min_count=1).materialize("paid")
    write(f"2.{suffix}", COLUMNS, rows)
    write(f"3.{suffix}", COLUMNS, [(tid + 10, *rest) for tid, *rest in FIRST])
    for strategy in ("auto", "remine"):
        with pytest.raises(incdb.SourceError, match=rf"2\.{suffix}.*{option}"):
            view.refresh(strategy)
    assert itemsets_of(view)["jam", "tea"] == 3
    (tmp_path / f"2.{suffix}").unlink()
    view.refresh()
    assert itemsets_of(view)["jam", "tea"] == 6


def test_a_query_checks_a_file_beyond_the_first_rows(db, write, tmp_path):
    write("1.csv", COLUMNS, [(tid, item, "paid") for tid in range(6000) for item in ("tea", "jam")])
    write("2.csv", COLUMNS, RESHAPED["joined"][0])
    with pytest.raises(incdb.SourceError, match=r"2\.csv.*separator=','"):
        db.baskets(tmp_path, **PAID)


def test_a_small_file_that_looks_odd_by_chance_is_read(db, write, tmp_path):
    columns = ["tid", "item", "coupon"]
    write(
        "1.csv", columns, [(1, "nuts, raw", None), (1, "tea", "A"), (2, "a", None), (2, "b", None)]
    )
    view = (
        db.baskets(tmp_path, **LINES, row_filter="coupon is null").itemsets(0.01).materialize("v")
    )
    write("2.csv", columns, [(3, "tea", "A"), (3, "jam", None)])
    write("3.csv", columns, [(4, "nuts, salted", None), (5, "nuts, smoked", None)])
    view.refresh()
    assert view.baskets == 5
    assert item_counts(db.baskets(tmp_path, **LINES))["nuts, salted"] == 1


def test_rounded_ids_in_a_later_file_are_refused(db, write, tmp_path):
    write("1.csv", COLUMNS, FIRST)
    view = db.baskets(tmp_path, **LINES).itemsets(min_count=1).materialize("every")
    write("2.csv", COLUMNS, [("2.02401E+17", "tea", "paid")])
    with pytest.raises(incdb.SourceError, match=r"2\.csv has ids"):
        view.refresh()


@pytest.mark.parametrize(
    ("row_filter", "before", "after"),
    [
        ("meta.status = 'paid'", {"status": "paid"}, {"state": "paid"}),
        ("meta['a']['b'] > 0", {"a": {"b": 1}}, {"a": {"c": 1}}),
        ("(meta ->> 'status') = 'paid'", {"status": "paid"}, {"state": "paid"}),
        ("meta[1].n > 0", [{"n": 1}], [{"qty": 1}]),
    ],
)
def test_a_renamed_nested_key_is_refused(row_filter, before, after, db, write, tmp_path):
    write("1.jsonl", ["tid", "item", "meta"], [(1, "tea", before)])
    baskets = db.baskets(tmp_path, **LINES, row_filter=row_filter)
    view = baskets.itemsets(min_count=1).materialize("paid")
    write("2.jsonl", ["tid", "item", "meta"], [(2, "tea", after)])
    with pytest.raises(incdb.SourceError, match=r"'meta\..* in .*2\.jsonl"):
        view.refresh()
    write("2.jsonl", ["tid", "item", "meta"], [(2, "tea", before)])
    view.refresh()
    assert itemsets_of(view) == {("tea",): 2}


BASKETS = [("tea", "jam"), ("jam", "egg"), ("egg", "tea"), ("tea", "jam")]
ODD_BASKETS = {
    "header": (["a", "b"], [("Item 1", "Item 2"), *BASKETS], "header=False"),
    "lost header": (["tea", "jam"], BASKETS, "header=True"),
    "ids": (["a", "b"], [(f"T{n}", row[0]) for n, row in enumerate(BASKETS)], "tid='a'"),
}


@pytest.mark.parametrize("change", ODD_BASKETS)
def test_basket_files_that_arrive_together_are_each_checked(change, db, write, tmp_path):
    columns, rows, option = ODD_BASKETS[change]
    write("1.parquet", ["a", "b"], BASKETS)
    view = db.baskets(tmp_path, layout="basket").itemsets(min_count=1).materialize("every")
    write("2.parquet", ["a", "b"], BASKETS)
    write("3.parquet", columns, rows)
    for call in (view.refresh, lambda: db.baskets(tmp_path, layout="basket")):
        with pytest.raises(incdb.SourceError, match=rf"3\.parquet.*{option}"):
            call()
    write("3.parquet", ["a", "b"], BASKETS)
    view.refresh()
    assert itemsets_of(view)["jam", "tea"] == 6


def test_a_later_file_with_another_separator_is_refused(db, write, tmp_path):
    write("1.csv", ["tid", "item"], [(1, "tea,jam"), (2, "tea")])
    view = db.baskets(tmp_path, **LINES, separator=",").itemsets(min_count=1).materialize("every")
    write("2.csv", ["tid", "item"], [(3, "tea;jam"), (4, "tea;egg"), (5, "jam;tea")])
    with pytest.raises(incdb.SourceError, match=r"2\.csv join items with ';'"):
        view.refresh()
    write("2.csv", ["tid", "item"], [(3, "nuts; raw"), (4, "nuts; salted")])
    view.refresh()
    assert itemsets_of(view)["nuts; raw",] == 1


def test_a_time_that_turns_into_numbers_asks_for_a_new_view(db, write, tmp_path):
    write("1.csv", ["tid", "item", "at"], [(1, "tea", None)])
    view = db.baskets(tmp_path, **LINES, time="at").itemsets(min_count=1).materialize("every")
    write("2.csv", ["tid", "item", "at"], [(2, "tea", 1)])
    with pytest.raises(incdb.SourceError, match=r"now holds numbers.*replace=True"):
        view.refresh()


@pytest.mark.parametrize(("anonymous", "is_noted"), [(None, True), ([], False), ([0], False)])
def test_guests_that_arrive_later_are_noted(anonymous, is_noted, db, write, tmp_path):
    columns = ["tid", "item", "who", "visit"]
    write("1.csv", columns, [(n, "tea", 1 + n // 2, n) for n in range(40)])
    baskets = db.baskets(tmp_path, **LINES, customer="who", time="visit", anonymous=anonymous)
    view = baskets.next_rules(min_count=1, min_confidence=0.1).materialize("next")
    write("2.csv", columns, [(n, "jam", 0, n) for n in range(40, 200)])
    view.refresh()
    assert any("anonymous=[" in note for note in view.notes) == is_noted
