"""Cuts an answer down to the rows that a page can hold, and says which rows were kept."""

from duckdb import DuckDBPyRelation

from incdb.engine.sql import Sql, name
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
    direction = "ASC" if measure == "q_value" else "DESC"
    ranked = rows.project(
        f"*, {name(shown.rank_column) if shown.rank_column else length} AS incdb_tier, "
        f"{measure or 0} AS incdb_measure, row_number() OVER () AS incdb_position"
    ).order(f"incdb_tier ASC, incdb_measure {direction}, incdb_position ASC")
    keys = ranked.project("incdb_tier, incdb_measure")
    [(first_tier, _)] = keys.limit(1).fetchall()
    [(tier, value), (next_tier, next_value)] = keys.limit(2, offset=most - 1).fetchall()
    down_to = _down_to(measure, value, value == next_value) if tier == next_tier else ""
    if shown.rank_column:
        held = _by_rank(tier, down_to)
    else:
        held = _by_length(shown.noun, tier, first_tier < tier, down_to)
    note = (
        f"This report holds {most:,} of {counted(total, shown.noun)}: {held}. "
        f"It leaves out the other {total - most:,}."
    )
    kept = ranked.limit(most).order("incdb_position ASC")
    return kept.project("* EXCLUDE (incdb_tier, incdb_measure, incdb_position)"), note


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
