"""The sales of three shops in one schema, so that any query can be asked of any of them.

Sales have `tid`, `item`, `store`, `customer`, `amount` and `day`. They are split into one file of
history and one file for each of the last days. Products have `item`, `category`, `subcategory`,
`price` and `type`. `price` is spread evenly from 1 to 100, and 5% of the items have the type soda.
"""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import Data, connect, public_files
from benchmarks.job import Files, Job

STORES = 42
DAYS = 14
RETAIL_DAYS = 60

# Each copy of the Coop data is a store, with the real basket sizes, popularity and seasons. Three
# lines in ten take the item of another line sold at about that time, so that counts are not mere
# multiples. Two products in three come in up to 16 variants, which makes the catalogue as wide as
# a chain's. The seven years are laid over one.
CHAIN_SALES = """
WITH numbered AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY tid, item) AS line FROM lines
), copied AS (
    SELECT
        tid,
        store,
        (customer * 8 + year(day) - 2007) * {stores} + store AS customer,
        DATE '2025-01-01' + least(dayofyear(day) - 1, 364)::INTEGER AS day,
        if(hash(line, store) % 10 < 3, line + (hash(store, line, 1) % 4000)::BIGINT - 2000, line)
            AS donor
    FROM numbered, range({stores}) AS stores(store)
)
SELECT
    dense_rank() OVER (ORDER BY copied.day, copied.tid, store) AS tid,
    (item * 16 + if(item % 3 = 0, 0, floor(16 * pow(hash(item, copied.customer) % 1000 / 1000, 3))))
        ::INTEGER AS item,
    store::INTEGER AS store,
    copied.customer::INTEGER AS customer,
    ((50 + hash(item) % 950) / 100)::DECIMAL(9, 2) AS amount,
    copied.day
FROM copied JOIN numbered ON line = donor
"""
CHAIN_PRODUCTS = """
SELECT (item * 16 + variant)::INTEGER AS item, category, subcategory
FROM lines, range(16) AS variants(variant)
WHERE variant = 0 OR item % 3 != 0
"""
COOP_SALES = """
SELECT *, customer % 4 AS store, ((50 + hash(item) % 950) / 100)::DECIMAL(9, 2) AS amount FROM lines
"""
COOP_PRODUCTS = "SELECT item, category, subcategory FROM lines"
RETAIL_SALES = """
SELECT invoice AS tid, stock_code AS item, country = 'United Kingdom' AS store,
    customer_id AS customer, (quantity * unit_price)::DECIMAL(12, 2) AS amount, ts::DATE AS day
FROM lines
"""
RETAIL_PRODUCTS = """
SELECT stock_code AS item, stock_code[:3] AS category, stock_code[:4] AS subcategory FROM lines
"""
WITH_ATTRIBUTES = """
SELECT *, (1 + md5_number('price' || item) % 100)::INTEGER AS price,
    if(md5_number('type' || item) % 100 < 5, 'soda', 'other') AS type
FROM ({products})
"""


@dataclass(frozen=True)
class Shop:
    files: Files
    products: Path

    def ask(self, kind: str, /, **arguments: object) -> Job:
        """A query of the sales. An `item_info` of True stands for the products."""
        if arguments.get("item_info"):
            arguments["item_info"] = str(self.products)
        return Job(self.files).ask(kind, **arguments)


def chain(data: Data) -> Shop:
    """A supermarket chain's year: 3.1 million baskets of 36,000 products, in 42 stores."""
    sales = CHAIN_SALES.format(stores=max(round(STORES * data.scale), 1))
    return _shop(data, "coop", "sales.parquet", sales, CHAIN_PRODUCTS, DAYS)


def four_stores(data: Data) -> Shop:
    """The chain's stores 0 to 3."""
    whole = chain(data)
    return Shop(data.rewrite(whole.files, "FROM lines WHERE store < 4"), whole.products)


def coop(data: Data) -> Shop:
    return _shop(data, "coop", "sales.parquet", COOP_SALES, COOP_PRODUCTS, DAYS)


def online_retail(data: Data) -> Shop:
    return _shop(data, "online_retail", "sales/*", RETAIL_SALES, RETAIL_PRODUCTS, RETAIL_DAYS)


def _shop(data: Data, name: str, pattern: str, sales: str, products: str, days: int) -> Shop:
    lines = public_files(f"{name}/{pattern}")

    def write(folder: Path) -> None:
        with connect() as connection:
            connection.execute("SET memory_limit = '3GB'")
            connection.read_parquet(list(map(str, lines))).create_view("lines")
            connection.execute(f"CREATE TABLE sales AS {sales}")
            table = connection.table("sales")
            last = table.select("day").distinct().order("day DESC").limit(days).fetchall()
            parts = {f"day-{day}": f"day = '{day}'" for (day,) in last}
            parts["before"] = f"day < '{last[-1][0]}'"
            for part, condition in parts.items():
                table.filter(condition).order("tid").write_parquet(str(folder / f"{part}.parquet"))

    catalogue = public_files(f"{name}/products.parquet")
    return Shop(
        data.cached((lines, sales, days), write),
        data.select("products", WITH_ATTRIBUTES.format(products=products), catalogue),
    )
