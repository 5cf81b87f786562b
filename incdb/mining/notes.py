"""What a user should know about an answer: what was skipped, unknown or never found."""

from collections.abc import Iterator

from incdb import cfq
from incdb.engine.engine import Engine
from incdb.engine.sql import TRUE, Sql, join, name, rows_of, sql
from incdb.mining.scope import Scope
from incdb.wording import counted

_MOST_VALUES_CHECKED = 1_000
_MOST_VALUES_NAMED = 3

HUGE = 50
"""A basket of up to this many items is never called huge."""
HUGE_BASKETS = "A few huge baskets"
"""How the note on them begins."""


def skipped_lines(lines: int) -> Iterator[str]:
    if lines:
        yield f"Skipped {counted(lines, 'line')} with a NULL tid: they belong to no basket."


def histogram(engine: Engine, baskets: Sql, size: str = "len(items)") -> Sql:
    """The number `n` of baskets of each `size`."""
    return engine.shards.total(sql("mining/histogram", baskets=baskets, size=Sql(size)))


def on_huge_baskets(engine: Engine, sizes: Sql, baskets: int | None = None) -> Iterator[str]:
    """Say so if a twentieth of the baskets make most of the pairs. `sizes` is their `histogram`.

    Give the number of `baskets` if the sizes are of what was left once infrequent items had gone.
    """
    found = engine.run(sql("mining/huge_baskets", sizes=sizes, baskets=baskets, huge=HUGE))
    for size, of_baskets, of_pairs in found:
        items = "items" if baskets is None else "frequent items"
        few = f"{of_baskets:.0%}" if of_baskets >= 0.01 else "under 1%"
        yield (
            f"{HUGE_BASKETS} make most of the pairs: {few} of the baskets, those with more than "
            f"{size:,} {items}, make {of_pairs:.0%}. They slow mining and may drown the other "
            "baskets' patterns; max_size leaves them out."
        )


def on_constraint(scope: Scope, occurring: Sql) -> Iterator[str]:
    """`occurring` has the `id` of each item that is in some basket."""
    if scope.pushdown.impossible:
        yield f"Nothing can satisfy the constraint: {scope.pushdown.impossible.rstrip('.')}."
    catalog = rows_of(scope.catalog, f"id IN ({rows_of(occurring, columns='id')})")
    yield from on_unknown(scope, catalog)
    for mention in scope.constraint.mentions:
        if len(mention.values) <= _MOST_VALUES_CHECKED:
            yield from _absent_values(scope, catalog, mention)


def on_unknown(scope: Scope, catalog: Sql) -> Iterator[str]:
    if attributes := scope.constraint.attributes:
        lacking = join((f"{name(cfq.attribute_column(a))} IS NULL" for a in attributes), " OR ")
        if unknown := scope.engine.count(catalog, lacking):
            yield (
                f"The {' or '.join(attributes)} of {counted(unknown, 'item')} is unknown (NULL, or "
                "not in item_info). A row is returned only where the constraint is surely true."
            )


def on_no_rows(scope: Scope, counts: Sql, baskets: int, threshold: int) -> Iterator[str]:
    """Say why an answer is empty, given the items' `counts` (n)."""
    highest = scope.engine.value(rows_of(counts, columns="max(n)")) or 0
    if not baskets:
        yield "There are no baskets."
    elif obstacle := next(_without_items(scope), None):
        yield obstacle
    elif highest < threshold:
        yield (
            f"Nothing reaches a count of {threshold:,}. The highest support there is "
            f"{highest / baskets:.4g} ({highest:,} of {counted(baskets, 'basket')})."
        )


def _without_items(scope: Scope) -> Iterator[str]:
    """The constraint's item filters and required groups that no item meets."""
    pushdown = scope.pushdown
    if pushdown.impossible:
        return
    sides = {"": pushdown.s, " on the left": pushdown.lhs, " on the right": pushdown.rhs}
    for place, bounds in sides.items():
        if bounds.keep and not scope.engine.count(scope.facts, bounds.keep):
            yield f"No item in the baskets meets what the constraint asks of every item{place}."
        for group in bounds.required:
            if not scope.engine.count(scope.facts, f"({bounds.keep or TRUE}) AND ({group})"):
                yield f"The constraint requires an item{place} of a kind that no basket has."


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
