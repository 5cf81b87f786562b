"""A merchandiser's five questions, asked of the demo shop after a week of hot weather."""

import tempfile
from pathlib import Path

import shop

import incdb

PAIRS = "count(S) = 2"


def show(title: str, answer: incdb.Query | incdb.Result, *columns: str) -> None:
    print(f"\n{title}\n{answer.df()[list(columns)].head(5).round(2).to_string(index=False)}")


with tempfile.TemporaryDirectory() as folder:
    warehouse = Path(folder) / "shop.duckdb"
    shop.build(warehouse)
    for day in range(shop.DAYS, shop.DAYS + 10):
        shop.sell(warehouse, day, heat_wave=day >= shop.DAYS + 3)

    with incdb.connect(warehouse) as db:
        sales = db.baskets(
            "loyalty_sales",
            tid="receipt",
            item="product",
            time="ts",
            customer="customer",
            value="amount",
            item_info="products",
            row_filter="quantity > 0",
        )
        together = sales.rules(0.005, min_lift=2, adjust="size", min_customers=20, where=PAIRS)
        show("What sells together?", together, "lhs", "rhs", "customers", "lift", "plain_lift")

        earners = sales.itemsets(0.005, where=PAIRS, top=5, rank_by="value")
        show("What earns most?", earners, "itemset", "count", "value")

        rivals = sales.substitutes("type", adjust="size")
        show("What replaces what?", rivals, "itemset", "count", "expected")

        later = sales.next_rules(0.002, min_confidence=0.3, where=PAIRS)
        show("What comes next?", later, "lhs", "rhs", "confidence", "lift")

        news = sales.itemsets(0.01, where=PAIRS).digest(period="week", against=4)
        show("What changed?", news, "itemset", "support_before", "support_after", "excess")
