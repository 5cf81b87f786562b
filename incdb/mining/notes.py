"""What a user should know about an answer: what was skipped, unknown or never found."""

from collections.abc import Iterator

from incdb import cfq
from incdb.mining.scope import Scope
from incdb.store.sql import Sql, join, name, rows_of, sql
from incdb.wording import counted

_MOST_VALUES_CHECKED = 1_000
_MOST_VALUES_NAMED = 3


def skipped_lines(lines: int) -> Iterator[str]:
    if lines:
        yield f"Skipped {counted(lines, 'line')} with a NULL tid: they belong to no basket."


def on_constraint(scope: Scope, occurring: Sql) -> Iterator[str]:
    """`occurring` has the `id` of each item that is in some basket."""
    if scope.pushdown.impossible:
        yield f"Nothing can satisfy the constraint: {scope.pushdown.impossible.rstrip('.')}."
    catalog = rows_of(scope.catalog, f"id IN ({rows_of(occurring, columns='id')})")
    if attributes := scope.constraint.attributes:
        lacking = join((f"{name(cfq.attribute_column(a))} IS NULL" for a in attributes), " OR ")
        if unknown := scope.engine.count(catalog, lacking):
            yield (
                f"The {' or '.join(attributes)} of {counted(unknown, 'item')} is unknown (NULL, or "
                "not in item_info). A row is returned only where the constraint is surely true."
            )
    for mention in scope.constraint.mentions:
        if len(mention.values) <= _MOST_VALUES_CHECKED:
            yield from _absent_values(scope, catalog, mention)


def on_no_rows(scope: Scope, counts: Sql, baskets: int, threshold: int) -> Iterator[str]:
    """Say why an answer is empty, given the items' `counts` (n)."""
    highest = scope.engine.value(rows_of(counts, columns="max(n)")) or 0
    if not baskets:
        yield "There are no baskets."
    elif highest < threshold:
        yield (
            f"Nothing reaches a count of {threshold:,}. The highest support there is "
            f"{highest / baskets:.4g} ({highest:,} of {counted(baskets, 'basket')})."
        )


def _absent_values(scope: Scope, catalog: Sql, mention: cfq.Mention) -> Iterator[str]:
    kind = scope.engine.columns(catalog)[mention.column]
    absent = sql(
        "mining/absent_values",
        catalog=catalog,
        column=name(mention.column),
        type=Sql(kind),
        most=_MOST_VALUES_NAMED,
    )
    texts = [str(value) for value in mention.values if not isinstance(value, bytes)]
    for value, nearest in scope.engine.run(absent, {"texts": texts}):
        shown = repr(value) if kind == "VARCHAR" else value
        hint = f" Did you mean {nearest!r}?" if nearest and kind == "VARCHAR" else ""
        yield f"No item in the baskets has {shown} as {mention.label}.{hint}"
