"""Cuts an answer down to the rows that a page can hold, and says where the cut fell."""

from duckdb import DuckDBPyRelation

from incdb.engine.sql import Sql, name, sql
from incdb.presentation import Presentation
from incdb.wording import counted

MOST_ROWS = 100_000
MOST_RANKED_ROWS = 400_000


def to_fit(
    rows: DuckDBPyRelation, shown: Presentation, sides: dict[str, Sql]
) -> tuple[DuckDBPyRelation, str | None]:
    """The rows to keep, in their own order, and a note if they are not all.

    `sides` has an expression for the list of items in each item column. Rows with fewer items are
    kept first, or those with a better rank if the answer ranks each product's rows.
    """
    total, most = len(rows), MOST_RANKED_ROWS if shown.rank_column else MOST_ROWS
    if total <= most:
        return rows, None
    length = " + ".join(f"len({items})" for items in sides.values()) or "1"
    measure = next((c for c in ("q_value", "support", "count") if c in rows.columns), None)
    ranked = sql(
        "report/cut:ranked",
        tier=name(shown.rank_column) if shown.rank_column else Sql(length),
        measure=name(measure) if measure else None,
        direction=Sql("ASC" if measure == "q_value" else "DESC"),
    )
    boundary = rows.query("incdb_report", sql("report/cut:boundary", ranked=ranked, most=most))
    [(tier, value, has_shorter, is_tier_split, is_tie_split)] = boundary.fetchall()
    down_to = _down_to(measure, value, is_tie_split) if is_tier_split else ""
    if shown.rank_column:
        held = _by_rank(tier, down_to)
    else:
        held = _by_length(shown.noun, tier, has_shorter, down_to)
    note = (
        f"This report holds {most:,} of {counted(total, shown.noun)}: {held}. "
        f"It leaves out the other {total - most:,}."
    )
    return rows.query("incdb_report", sql("report/cut:kept", ranked=ranked, most=most)), note


def _by_length(noun: str, length: int, has_shorter: bool, down_to: str) -> str:
    if not down_to:
        return f"all {noun}s of up to {counted(length, 'item')}"
    last = f"those of {counted(length, 'item')} {down_to}"
    return f"all of up to {counted(length - 1, 'item')}, and {last}" if has_shorter else last


def _by_rank(rank: int, down_to: str) -> str:
    if not down_to:
        return f"each product's {counted(rank, 'best partner')}"
    last = f"the partners of rank {rank:,} {down_to}"
    return f"each product's {counted(rank - 1, 'best partner')}, and {last}" if rank > 1 else last


def _down_to(measure: str | None, value: float, is_tie_split: bool) -> str:
    if measure is None:
        return "that come first"
    limit = f"down to a count of {value:,}"
    if measure == "q_value":
        limit = f"up to a q value of {value:.3g}"
    elif measure == "support":
        limit = f"down to a support of {100 * value:.4g}%"
    return f"{limit} (only some of those with exactly that)" if is_tie_split else limit
