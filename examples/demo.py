"""`make demo`: mine a shop's rules and partners, let a day of sales arrive, refresh and report."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import shop
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Column, Table

import incdb

WHERE = "count(S) = 2 and max(rhs.price) <= min(lhs.price)"
LAST_WEEK = shop.OPENING + timedelta(shop.DAYS - 7)

console = Console(highlight=False, width=min(Console().width, 100))


def main(folder: Path, receipts: int, page: Path) -> None:
    path = folder / "shop.duckdb"
    step("1. A grocer's warehouse")
    with console.status("Ringing up sales"):
        shop.build(path, receipts)
    with connected(path) as db:
        describe(db)
        mine(db)
        suggest(db)
    step("4. A hot Saturday")
    shop.sell(path, shop.DAYS + 1, receipts, heat_wave=True)
    console.print("One more day of sales is loaded into the table.")
    with connected(path) as db:
        run = refresh(db.view("cross_sell"))
        compare(db, run)
        report(db, page)
    console.print("\nTo ask your own questions, start with [bold]docs/tutorial.md[/].")


def describe(db: incdb.Database) -> None:
    [(lines, receipts)] = db.sql("SELECT count(*), count(DISTINCT receipt) FROM sales").fetchall()
    console.print(
        f"{shop.DAYS} days of generated sales: [bold]{receipts:,} receipts[/], "
        f"{lines:,} lines, {len(shop.PRODUCTS)} products."
    )


def sales(db: incdb.Database) -> incdb.Baskets:
    columns = {"tid": "receipt", "item": "product", "time": "ts"}
    return db.baskets("sales", **columns, item_info="products", row_filter="quantity > 0")


def question(db: incdb.Database) -> incdb.Query:
    return sales(db).rules(min_support=0.01, min_confidence=0.5, where=WHERE)


def mine(db: incdb.Database) -> None:
    step("2. Which cheaper product goes with each one?")
    code(
        "view = sales.rules(",
        "    min_support=0.01, min_confidence=0.5,",
        f'    where="{WHERE}",',
        ').materialize("cross_sell", append_only=True)',
    )
    view = question(db).materialize("cross_sell", append_only=True)
    console.print(f"{view.result().heading()}. The strongest:")
    show(view.df().assign(change="").nlargest(6, "lift"))
    console.print("Any SQL client can now read them from the table [bold]incdb.cross_sell[/].")


def suggest(db: incdb.Database) -> None:
    step("3. What should the page for basil suggest, and does that work?")
    code("partners = sales.related(n=5)", f'partners.evaluate(since="{LAST_WEEK}", n=3)')
    partners = sales(db).related(n=5)
    stored = partners.materialize("partners", append_only=True).df()
    rows = table("who buys", "also buys", "receipts", "confidence", text_columns=2)
    for pair in stored.query("item == 'basil' and rank <= 3").to_dict("records"):
        rows.add_row(
            pair["item"], pair["related"], f"{pair['count']:,}", f"{pair['confidence']:.0%}"
        )
    console.print("Every product gets its best partners, with no threshold to choose:")
    console.print(Padding(rows, (1, 0, 1, 2), expand=False))
    model, bestsellers = partners.evaluate(since=LAST_WEEK, n=3).df().to_dict("records")
    console.print(
        f"With one product hidden from each of the last week's {model['baskets']:,} receipts of "
        f"two or more, three suggestions find it [bold]{model['hit_rate']:.0%}[/] of the time. "
        f"Three bestsellers find it {bestsellers['hit_rate']:.0%} of the time."
    )


def refresh(view: incdb.View) -> incdb.Run:
    code("view.refresh()", "view.changes()")
    run = view.refresh()
    console.print(f"incdb found [bold]{run.baskets_added:,} new receipts[/]. What they changed:")
    show(view.changes().df())
    return run


def compare(db: incdb.Database, run: incdb.Run) -> None:
    step("5. What that cost")
    query, started = question(db), time.perf_counter()
    fresh = query.result()
    seconds = time.perf_counter() - started
    costs = table("", "seconds", "recounts of old receipts", text_columns=1)
    costs.add_row(f"refresh ({run.strategy})", f"{run.seconds:.2f}", str(run.history_passes))
    costs.add_row("mining again", f"{seconds:.2f}", "1")
    console.print(Padding(costs, (0, 0, 1, 2), expand=False))
    db.view("cross_sell").verify()
    console.print(
        f"[green]✓[/] Both give the same {len(fresh)} rules, count for count. Mining again took "
        f"[bold]{seconds / run.seconds:.1f} times[/] as long."
    )


def report(db: incdb.Database, page: Path) -> None:
    step("6. A page to send round")
    code(f'view.report("{page.name}", related=partners, digest=view.digest("day"))')
    view, partners = db.view("cross_sell"), db.view("partners")
    partners.refresh()
    view.report(page, related=partners, digest=view.digest("day"))
    console.print("It is one file, and works offline. Open it in a browser:")
    console.print(page.absolute().as_uri(), style="bold", markup=False, soft_wrap=True)


@contextmanager
def connected(path: Path) -> Iterator[incdb.Database]:
    with (
        console.status("") as status,
        incdb.connect(path, memory_limit="1GB", progress=status.update) as db,
    ):
        yield db


def step(title: str) -> None:
    if console.is_interactive:
        time.sleep(1)  # to read the step before
    console.print()
    console.rule(f"[bold]{title}", align="left", style="cyan")


def code(*lines: str) -> None:
    source = Syntax("\n".join(lines), "python", theme="ansi_dark", word_wrap=True)
    console.print(Padding(source, (1, 0, 1, 2), expand=False))


def table(*headers: str, text_columns: int) -> Table:
    columns = [
        Column(header, justify="left" if at < text_columns else "right")
        for at, header in enumerate(headers)
    ]
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def show(rules) -> None:
    rows = table("", "who buys", "also buys", "receipts", "confidence", "lift", text_columns=3)
    for rule in rules.to_dict("records"):
        sign, style = {"added": ("+", "green"), "removed": ("-", "red")}.get(
            rule["change"], ("", "")
        )
        sides = ", ".join(rule["lhs"]), ", ".join(rule["rhs"])
        figures = f"{rule['count']:,}", f"{rule['confidence']:.0%}", f"{rule['lift']:.1f}"
        rows.add_row(sign, *sides, *figures, style=style)
    console.print(Padding(rows, (1, 0, 1, 2), expand=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--receipts", type=int, default=50_000, help="a day")
    parser.add_argument("--report", type=Path, default="demo.html", help="the file to write")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(Path(scratch), options.receipts, options.report)
