"""SQL that turns text cells into items. A cell may hold a whole basket, as `milk, bread` does."""

import re

from incdb.engine.sql import Sql, literal, sql
from incdb.sources.types import element_of

QUANTITY = r"^\d+(\.\d+)? *(× *|[xX*] +)|( *×| +[xX*]) *\d+$"
"""The quantity in `2× tea`, `2 x tea` or `tea x2`."""
ODD_SPACES = "[\u00a0\u2000-\u200a\u202f\u205f]"
"""No-break and typographic spaces, which look like a plain one."""

_INVISIBLE = "[\u200b\u2060\ufeff]"


def plain_spaces(text: str) -> str:
    """The text with a plain space in place of each of the `ODD_SPACES`."""
    return text if text.isascii() else re.sub(ODD_SPACES, " ", text)


def tidy(cell: str) -> Sql:
    """SQL for trimmed text with plain spaces and composed accents. Blank text becomes NULL."""
    visible = f"regexp_replace({cell}, '{_INVISIBLE}', '', 'g')"
    plain = f"nfc_normalize(regexp_replace({visible}, '{ODD_SPACES}', ' ', 'g'))"
    is_ascii = f"strlen({cell}) = length({cell})"
    return Sql(f"nullif(trim(CASE WHEN {is_ascii} THEN {cell} ELSE {plain} END), '')")


def tidy_list(cells: str) -> Sql:
    """SQL for a list of text with each element tidied, and the blank ones removed."""
    return Sql(f"[part FOR part IN [{tidy('part')} FOR part IN {cells}] IF part IS NOT NULL]")


def texts(value: Sql, kind: str) -> Sql:
    """SQL for a cell, or a list of cells, as a list of text."""
    return Sql(f"{value}::VARCHAR[]" if element_of(kind) else f"[{value}::VARCHAR]")


def split(cells: Sql, separator: str) -> Sql:
    """SQL for the items that `separator` joins in a list of text `cells`."""
    return tidy_list(f"flatten([string_split(cell, {literal(separator)}) FOR cell IN {cells}])")


def parsed(cells: Sql, separator: str, *, are_r_vectors: bool) -> Sql:
    """SQL for the items of a list that is written as text, such as `['tea', 'milk']`.

    The `cells` are joined first, because a CSV reader may have split the list at its commas.
    """
    text = Sql(f"replace(array_to_string({cells}, ','), {literal(separator)}, ',')")
    return tidy_list(sql("sources/items:printed_list", text=text, is_r=are_r_vectors))


def without_quantities(items: Sql) -> Sql:
    """SQL that takes the quantity off each of a list of items."""
    return tidy_list(f"[regexp_replace(part, {literal(QUANTITY)}, '') FOR part IN {items}]")
