"""From a till's raw CSV export to a report. It writes export.csv and report.html."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import shop

import incdb


def main() -> None:
    with incdb.connect() as db:
        sales = db.baskets(
            "export.csv",
            tid="Receipt",
            item="Product",
            time="Date",
            row_filter="Quantity > 0 and Product != 'POSTAGE'",
        )
        rules = sales.rules(0.005, min_confidence=0.4, redundant=False, measures=["p_adjusted"])
        may = rules.compare(before=("2025-04-01", "2025-05-01"), after=("2025-05-01", "2025-06-01"))
        rules.report("report.html", comparison=may)
    print("Wrote report.html. Open it in a browser.")


def export(path: Path) -> None:
    """The demo shop, as a till saves it: a title, semicolons, returns and postage."""
    with TemporaryDirectory() as scratch:
        warehouse = Path(scratch, "shop.duckdb")
        shop.build(warehouse)
        shop.sell(warehouse, shop.DAYS, 1_000, heat_wave=True)
        with duckdb.connect(warehouse) as connection:
            lines = connection.sql("""
                SELECT receipt AS Receipt, strftime(ts, '%d.%m.%Y %H:%M') AS Date,
                       product AS Product, quantity AS Quantity, price::DOUBLE AS Price
                FROM (FROM sales JOIN products USING (product)
                      UNION BY NAME
                      SELECT receipt, ts, 'POSTAGE' AS product, 1 AS quantity, 4.9 AS price
                      FROM sales WHERE receipt % 7 = 0)
                ORDER BY ALL
            """).df()
    table = lines.to_csv(sep=";", decimal=",", index=False, lineterminator="\n")
    path.write_text(f"Sales, spring 2025\n\n{table}", "utf-8-sig", newline="\r\n")


if __name__ == "__main__":
    if not Path("export.csv").exists():
        export(Path("export.csv"))
    main()
