"""A Python list of baskets, each a list, a tuple or a set."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeGuard

import pyarrow

from incdb.errors import SourceError, UsageError
from incdb.messages import Message
from incdb.sources import frames
from incdb.sources.detect import basket_rows
from incdb.sources.rows import ITEMS


def is_sequence(source: object) -> TypeGuard[Sequence[Any]]:
    """Whether a value is a list, a tuple, a NumPy array or a pandas Series."""
    kind = type(source).__module__.partition(".")[0], type(source).__name__
    return isinstance(source, list | tuple) or kind in (("numpy", "ndarray"), ("pandas", "Series"))


def check(baskets: Sequence[Any], *, tid: object, item: object, time: object, layout: str) -> None:
    """Refuse arguments that name columns, and lists that look like tables instead of baskets.

    For example, a row such as `(1, "milk")` is probably an id and an item.
    """
    if tid or time or item not in (None, ITEMS) or layout not in ("long", "basket"):
        raise UsageError(
            "A list holds baskets, and has no columns for tid, item, time or a layout. For rows "
            "with columns, give a data frame."
        )
    rows = [
        list(row) for row in islice(baskets, basket_rows.ROWS) if is_sequence(row) and len(row) > 1
    ]
    texts = [list(map(str, row)) for row in rows]
    if nested := [row for row in rows if any(map(is_sequence, row))]:
        raise SourceError(
            f"Items must be single values, unlike those of {nested[0]!r:.80}. Give each basket as "
            "a list of its items alone."
        )
    if tid is None and len(rows) > 3 and basket_rows.begin_with_header(texts):
        raise SourceError(
            f"The list seems to begin with a header, {rows[0]!r:.80}. If so, leave it out. "
            + Message("To take every value as an item, give {tid}.", tid=False)
        )
    if tid is None and basket_rows.are_flags(texts):
        raise SourceError(
            Message(
                "The list holds flags, not items. Give a data frame with a column for each "
                "item, and {layout}. If these are the items, give {tid}.",
                layout="onehot",
                tid=False,
            )
        )
    have_ids = all(isinstance(row[0], int) and isinstance(row[1], str) for row in rows)
    have_ids |= len({row[0] for row in texts}) > 2 and basket_rows.begin_with_ids(texts)
    if tid is None and len(rows) > 1 and have_ids:
        raise SourceError(
            f"Each row of the list seems to begin with an id, as {rows[0]!r:.80} does. If so, "
            "give a data frame and its tid. "
            + Message("To take every value as an item, give {tid}.", tid=False)
        )


def as_table(baskets: Sequence[Any]) -> pyarrow.Table:
    """One column of lists. None, NaN and empty text are no items, and mixed types become text."""
    for kind in set(map(type, baskets)):
        if not (issubclass(kind, list | tuple | set | frozenset) or kind.__name__ == "ndarray"):
            odd = next(basket for basket in baskets if type(basket) is kind)
            raise SourceError(f"Each basket is a list, a tuple or a set, not {odd!r:.80}.")
    lists = [[item for item in basket if not isinstance(item, str) or item] for basket in baskets]
    try:
        column = frames.of_lists(lists)
    except (ValueError, TypeError, OverflowError, pyarrow.ArrowException) as error:
        raise SourceError(f"Cannot read the items of the list: {error}.") from error
    return pyarrow.table({ITEMS: column})
