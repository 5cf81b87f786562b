"""A view on a folder of Parquet files, through an arrival, a correction and a deletion."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import incdb


def write(path: Path, receipts: dict[int, str]) -> None:
    lines = [(receipt, item) for receipt, items in receipts.items() for item in items.split()]
    pd.DataFrame(lines, columns=["receipt", "product"]).to_parquet(path)


def follow(view: incdb.View, event: str) -> None:
    run = view.refresh()
    print(f"{event}: {run.baskets_added} baskets added, {run.baskets_removed} removed")
    for change, itemset, *_ in view.changes().fetchall():
        print(f"  {change} {', '.join(itemset)}")


with TemporaryDirectory() as scratch, incdb.connect(state=Path(scratch, "views.duckdb")) as db:
    folder = Path(scratch, "sales")
    folder.mkdir()
    write(folder / "monday.parquet", {1: "gin tonic", 2: "gin tonic limes", 3: "tea milk"})
    sales = db.baskets(folder, tid="receipt", item="product")
    view = sales.itemsets(min_count=2, where="count(S) = 2").materialize("pairs")

    write(folder / "tuesday.parquet", {4: "tea milk", 5: "gin"})
    follow(view, "Tuesday arrives")

    write(folder / "tuesday.parquet", {4: "tea milk", 5: "gin limes"})
    follow(view, "Tuesday is corrected")

    (folder / "monday.parquet").unlink()
    follow(view, "Monday is deleted")
