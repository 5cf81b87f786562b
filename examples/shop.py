"""A small grocer's data, generated from a seed.

`python examples/shop.py` writes the warehouse shop.duckdb, and CSV files in the folder exports.

`products` has a row per product, and `sales` a row per line of a receipt. A customer comes with a
meal or an errand in mind, and picks up a few other things on the way. The view `loyalty_sales` adds
each line's `customer` and `amount`. The view `campaign_sales` adds a promotion and a product launch
to that, and marks the lines that were sold on promotion as `mailed`.
"""

import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

OPENING = date(2025, 3, 1)
DAYS = 90

SHELVES = {
    "bakery": {"bread": 2.2, "baguette": 1.4, "burger buns": 1.8, "croissants": 2.6, "wraps": 1.9},
    "dairy": {"milk": 1.2, "butter": 2.4, "eggs": 2.9, "cream": 1.7, "yogurt": 1.5},
    "cheese": {"cheddar": 3.8, "parmesan": 5.5, "brie": 4.6, "mozzarella": 2.1},
    "produce": {"bananas": 1.1, "tomatoes": 1.9, "basil": 1.3, "avocados": 2.5, "limes": 0.9},
    "berries": {"strawberries": 3.5, "blueberries": 3.2},
    "meat": {"bacon": 3.6, "burgers": 5.9, "sausages": 4.4, "chicken": 6.8},
    "pantry": {"pasta": 1.3, "pesto": 2.8, "olive oil": 7.5, "ketchup": 2.0, "cereal": 3.1},
    "snack": {"crisps": 1.6, "nachos": 1.9, "salsa": 2.3, "crackers": 1.7, "chocolate": 2.2},
    "soda": {"cola": 1.8, "lemonade": 1.5, "tonic": 1.3},
    "alcohol": {"beer": 6.5, "red wine": 11.0, "gin": 19.0},
    "hot drinks": {"coffee": 6.2, "tea": 2.7},
    "household": {"charcoal": 8.0, "firelighters": 2.5, "nappies": 9.5, "baby wipes": 1.9},
}
PRODUCTS = [(name, kind, price) for kind, shelf in SHELVES.items() for name, price in shelf.items()]

# For each shopping list: the percentage of customers who come with it on a usual day and in a heat
# wave, and the chance that they buy each thing on it.
ERRANDS = {
    ("milk", "cereal", "bananas"): (20, 8, 0.7),
    ("bread", "butter", "eggs", "bacon"): (16, 5, 0.65),
    ("pasta", "pesto", "parmesan"): (12, 2, 0.75),
    ("tomatoes", "mozzarella", "basil", "olive oil"): (6, 6, 0.7),
    ("nachos", "salsa", "cola"): (9, 5, 0.8),
    ("beer", "crisps"): (8, 8, 0.7),
    ("red wine", "brie", "crackers"): (6, 1, 0.75),
    ("coffee", "croissants"): (6.72, 3, 0.85),
    ("chicken", "wraps", "avocados"): (6, 2, 0.7),
    ("nappies", "baby wipes"): (4, 3, 0.95),
    ("gin", "tonic", "limes"): (2.5, 8, 0.9),
    ("tea", "chocolate"): (1.23, 0, 0.9),
    ("strawberries", "cream"): (1.2, 19, 0.88),
    ("charcoal", "burgers", "burger buns"): (1.35, 30, 0.82),
}
WHIM = 0.005  # the chance of any other product

# Forty families buy the nappies, five regulars the tea, and a tenth of the receipts have no card.
LOYALTY_SALES = """
    CREATE VIEW loyalty_sales AS
    WITH cards AS (
        SELECT receipt, CASE
            WHEN bool_or(product = 'tea') AND bool_or(product = 'chocolate') THEN receipt % 5
            WHEN bool_or(product = 'nappies') THEN 5 + receipt * 7919 % 10007 % 40
            ELSE if(receipt % 10 = 0, NULL, 5 + receipt * 7919 % 10007 % 1500)
        END AS customer
        FROM sales
        GROUP BY receipt
    )
    SELECT sales.*, customer, quantity * price AS amount
    FROM sales JOIN cards USING (receipt) LEFT JOIN products USING (product)
"""

# A leaflet advertises burgers in the week of 5 May, and many who take them buy ketchup too.
# Oat milk is launched on 22 May, and half of the coffee drinkers try it.
NEW_PRODUCT = ("oat milk", "dairy", 1.9)
CAMPAIGN_SALES = """
    CREATE VIEW campaign_sales AS
    WITH receipts AS (
        SELECT
            receipt,
            ts,
            customer,
            receipt * 7919 % 10007 % 100 AS luck,
            ts::DATE BETWEEN '2025-05-05' AND '2025-05-11' AS has_leaflet,
            ts >= '2025-05-22' AND bool_or(product = 'coffee') AS may_try
        FROM loyalty_sales
        GROUP BY receipt, ts, customer
    ), extra AS (
        SELECT *, 'burgers' AS product, true AS mailed FROM receipts WHERE has_leaflet AND luck < 15
        UNION ALL
        SELECT *, 'ketchup', false FROM receipts WHERE has_leaflet AND luck < 9
        UNION ALL
        SELECT *, 'oat milk', false FROM receipts WHERE may_try AND luck < 50
    )
    SELECT *, false AS mailed FROM loyalty_sales
    UNION ALL
    SELECT receipt, ts, product, 1, customer, price, mailed FROM extra JOIN products USING (product)
"""


def build(path: Path, receipts_a_day: int = 200) -> None:
    """Make a warehouse with 90 days of sales."""
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE products (product TEXT, type TEXT, price DECIMAL(5, 2))")
        connection.executemany("INSERT INTO products VALUES (?, ?, ?)", [*PRODUCTS, NEW_PRODUCT])
        connection.execute(
            "CREATE TABLE sales (receipt BIGINT, ts TIMESTAMP, product TEXT, quantity INTEGER)"
        )
        days = pa.concat_tables(_day(day, receipts_a_day, False) for day in range(DAYS))
        connection.from_arrow(days).insert_into("sales")
        connection.execute(LOYALTY_SALES)
        connection.execute(CAMPAIGN_SALES)


def sell(path: Path, day: int, receipts: int = 200, *, heat_wave: bool = False) -> None:
    """Add the sales of one more day, counted from the opening."""
    with duckdb.connect(path) as connection:
        connection.from_arrow(_day(day, receipts, heat_wave)).insert_into("sales")


def export(folder: Path) -> None:
    """Write CSV files: the warehouse's 90 days, and the two weeks of heat wave that follow."""
    folder.mkdir(exist_ok=True)
    with duckdb.connect() as connection:
        for name, days in (("spring", range(DAYS)), ("summer", range(DAYS, DAYS + 14))):
            lines = pa.concat_tables(_day(day, 200, name == "summer") for day in days)
            connection.from_arrow(lines).write_csv(str(folder / f"{name}.csv"))


def _day(day: int, receipts: int, heat_wave: bool) -> pa.Table:
    random = np.random.default_rng(day)
    names = [name for name, _, _ in PRODUCTS]
    usual, hot, keen = np.array(list(ERRANDS.values())).T
    chances = np.where([np.isin(names, errand) for errand in ERRANDS], keen[:, None], WHIM)
    shares = hot if heat_wave else usual
    errands = random.choice(len(ERRANDS), receipts, p=shares / shares.sum())
    receipt, product = np.nonzero(random.random((receipts, len(names))) < chances[errands])
    opens = np.datetime64(OPENING + timedelta(day)) + np.timedelta64(8, "h")
    return pa.table(
        {
            "receipt": day * 1_000_000 + receipt,
            "ts": opens + (receipt * 12 * 3600 // receipts).astype("timedelta64[s]"),
            "product": pa.array(names).take(product),
            "quantity": random.choice([-1, 1, 2, 3], len(receipt), p=[0.01, 0.79, 0.15, 0.05]),
        }
    )


if __name__ == "__main__":
    warehouse = Path("shop.duckdb")
    if warehouse.exists():
        sys.exit(f"{warehouse} is already there. Remove it to start again.")
    build(warehouse)
    export(Path("exports"))
    print(f"Wrote {warehouse}, with the tables sales and products, and CSV files in exports/.")
