"""Random untidy tables give the same answers from text files as from DuckDB's own tables."""

from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

import pytest
from helpers import records
from table_files import write_table

SALES = {
    "tid": "text",
    "item": "text",
    "sold": "timestamp",
    "customer": "text",
    "store": "text",
    "net": "decimal(38, 22)",
    "quantity": "decimal(38, 22)",
    "status": "text",
}
PRODUCTS = {"item": "text", "price": "decimal(38, 22)", "kind": "text"}
ROLES = {"tid": "tid", "item": "item", "time": "sold", "customer": "customer", "value": "net"}

ITEMS = ["tea", "jam", "NA", "0", "007", "7", "crème"]
NUMBERS = {
    "none": [],
    "whole": ["0", "1", "2", "-3", "1200"],
    "cents": ["0.00", "-0.00", "0.10", "2.50", "-1.25", "1200.00"],
    "printed": ["0.0", "0.1", "0.30000000000000004", "-0.000001"],
    "long": ["0", "0.1000000000000000000001", "-12345678901.123456789", "90071992547.40993"],
}
"""Each file takes a column's numbers from one of these, so that its type varies between files."""
ID_MARKERS = [None, "NULL", r"\N", "N/A"]
NUMBER_MARKERS = [*ID_MARKERS, "NA", "NaN"]
MARKERS = {
    "tid": ID_MARKERS,
    "customer": ID_MARKERS,
    "item": [None, "NULL", r"\N"],
    **dict.fromkeys(["sold", "net", "quantity", "price"], NUMBER_MARKERS),
}
"""How a missing value may be written. In the other columns it is always an empty cell."""
FILTERS = [
    None,
    "net > 0",
    "net != 0 or quantity is null",
    "quantity > 0.1",
    "quantity <= 0 or status = 'NA'",
    "coalesce(status, 'paid') != 'void' and coalesce(net, 0) >= 0",
    "sold >= '2024-01-03'",
]
CONSTRAINTS = ["count(S) <= 2", "max(S.price) <= 0.1", "min(S.price) = 0", "'0' in S.kind"]


def numbers(rng):
    """A function that draws the numbers of one column of one file."""
    texts = NUMBERS[rng.choice(list(NUMBERS))]
    return lambda: Decimal(rng.choice(texts)) if texts and rng.random() < 0.8 else None


def random_sales(rng, first_tid):
    """The rows of one file. Its first basket has a tid and a time."""
    net, quantity, has_hours = numbers(rng), numbers(rng), rng.random() < 0.5
    statuses = rng.choice([["paid", "void", "NA"], ["0", "1"], [None]])
    rows = []
    for tid in range(first_tid, first_tid + rng.randint(3, 8)):
        sold = datetime(2024, 1, 1) + timedelta(days=rng.randrange(6), hours=has_hours * (tid % 24))
        basket = {
            "tid": str(tid) if tid == first_tid or rng.random() < 0.9 else None,
            "sold": sold if tid == first_tid or rng.random() < 0.9 else None,
            "customer": rng.choice(["0", "1", "01", "ann", None]),
            "store": rng.choice(["0", "north", "NA", None]),
            "status": rng.choice(statuses),
        }
        items = rng.sample(ITEMS, rng.randint(2, 4)) + [None] * (rng.random() < 0.2)
        rows += [basket | {"item": item, "net": net(), "quantity": quantity()} for item in items]
    return rows


def save(rng, path, columns, rows):
    """Write the rows with the columns in any order, and with markers for missing values."""

    def cell(column, value):
        if value is None:
            return rng.choice(MARKERS.get(column, [None]))
        if isinstance(value, datetime) and path.suffix != ".xlsx":
            return str(value).removesuffix(" 00:00:00")
        if isinstance(value, Decimal) and path.suffix == ".xlsx":  # Excel keeps 15 digits
            return float(value) if len(value.as_tuple().digits) <= 15 else str(value)
        return value

    columns = rng.sample(list(columns), len(columns))
    write_table(path, columns, [[cell(column, row[column]) for column in columns] for row in rows])


def insert(con, table, columns, rows):
    con.execute(f"create table if not exists {table} ({', '.join(map(' '.join, columns.items()))})")
    texts = [[None if row[c] is None else str(row[c]) for c in columns] for row in rows]
    con.executemany(f"insert into {table} values ({', '.join('?' * len(columns))})", texts)


def answer(result):
    """The rows by their segment and items. A DOUBLE may stand for a DECIMAL, so sums are near."""
    found = {}
    for row in records(result):
        key = str([row.pop(column, None) for column in ("store", "itemset", "lhs", "rhs")])
        found |= {(key, column): None if v is None else float(v) for column, v in row.items()}
    return found


@pytest.mark.parametrize(("seed", "suffix"), list(enumerate(["csv", "xlsx", "jsonl"] * 4)))
def test_files_give_the_answer_of_a_table(suffix, seed, con, db, tmp_path):
    rng = Random(seed)
    price, kinds = numbers(rng), ["0", "food", "NA", None]
    products = [{"item": item, "price": price(), "kind": rng.choice(kinds)} for item in ITEMS]
    products[0] |= {"price": Decimal("0.00"), "kind": "food"}
    save(rng, products_file := tmp_path / f"products.{suffix}", PRODUCTS, products)
    insert(con, "products", PRODUCTS, products)
    options = ROLES | {"row_filter": FILTERS[seed % len(FILTERS)], "fill_down": []}
    question = {"min_count": 1, "where": rng.choice(CONSTRAINTS), "by": rng.choice(["store", None])}

    def both():
        return (
            db.baskets(tmp_path / "sales", **options, item_info=products_file),
            db.baskets("sales", **options, item_info="products"),
        )

    views = []
    for number in range(3):
        rows = random_sales(rng, first_tid=10 * number)
        save(rng, tmp_path / "sales" / f"{number}.{suffix}", SALES, rows)
        insert(con, "sales", SALES, rows)
        views = views or [
            baskets.itemsets(**question).materialize(name, window="4 days")
            for name, baskets in zip(("from_files", "from_table"), both(), strict=True)
        ]
        for view in views:
            view.refresh()
        assert answer(views[0]) == pytest.approx(answer(views[1]))
    files, table = both()
    for ask in (
        lambda b: b.itemsets(**question),
        lambda b: b.next_rules(min_count=2, min_confidence=0),
    ):
        assert answer(ask(files)) == pytest.approx(answer(ask(table)))
    assert answer(table.itemsets(min_count=1))
