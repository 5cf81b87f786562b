"""The values that exports write in place of NULL. They mean the same in every kind of source.

Ids (`tid` and `customer`) lose all the `MARKERS`. Items lose only those that no product is called,
since `NA` may be sodium and `nan` a bread. Other text columns keep their text.
"""

from collections.abc import Sequence

from incdb.engine.sql import Sql, join, literal, sql
from incdb.sources.types import is_float, is_number, plain

MARKERS = ["", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", r"\N"]
ITEM_MARKERS = ["NULL", r"\N", "NaN"]

Placeholder = str | int | float | bool
"""A value that the user lists in `anonymous`."""


def nullify_id(value: Sql, kind: str) -> Sql:
    """SQL for a value of the type `kind`, or NULL if it is NaN or one of the `MARKERS`."""
    if plain(kind) != "VARCHAR":
        return _nullify_nan(value, kind)
    longest = max(map(len, MARKERS))
    return sql("sources/missing:id", value=value, markers=literal(MARKERS), longest=longest)


def nullify_item(value: Sql, kind: str) -> Sql:
    """SQL for a value of the type `kind`, or NULL if it is NaN or one of the `ITEM_MARKERS`."""
    if plain(kind) != "VARCHAR":
        return _nullify_nan(value, kind)
    return sql("sources/missing:item", value=value, markers=join(map(literal, ITEM_MARKERS)))


def nullify_anonymous(customer: Sql, kind: str, anonymous: Sequence[Placeholder]) -> Sql:
    """SQL for a customer, or NULL if it is one of the `anonymous` values.

    The values are converted to the column's type, so that 0 matches the text `0` of a CSV file.
    """
    if not anonymous:
        return customer
    values = join(exact_cast(literal(as_text(value)), kind) for value in anonymous)
    return sql("sources/missing:customer", value=customer, anonymous=values)


def as_text(value: Placeholder) -> str:
    """The value as DuckDB and the command line write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def exact_cast(value: Sql, kind: str) -> Sql:
    """SQL for a value as the type `kind`, or NULL if it has no equal there: 2.6 is not 3."""
    is_exact = is_number(kind) and not is_float(kind)
    return sql("sources/missing:exact_cast", value=value, type=Sql(kind), is_exact=is_exact)


def _nullify_nan(value: Sql, kind: str) -> Sql:
    return sql("sources/missing:number", value=value) if is_float(kind) else value
