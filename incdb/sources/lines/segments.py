"""The check that `by` names a property of baskets, such as the store, and not one of lines."""

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.sources.lines.source import Source
from incdb.sources.types import each
from incdb.wording import counted

_MAX_PERCENT_SPLIT = 5


def refuse_split_baskets(engine: Engine, lines: Sql, source: Source) -> None:
    """Fail if many baskets have `lines` in several segments, which would hide their pairs."""
    baskets, split = engine.shards.sums(sql("sources/lines:split_baskets", lines=lines))
    if 100 * split > _MAX_PERCENT_SPLIT * baskets:
        by = each(source.by)
        raise UsageError(
            f"by would split {split:,} of the {counted(baskets, 'basket')}, whose lines differ "
            f"in {' or '.join(map(repr, by))}. Items in different segments would not count as "
            "bought together. To compare whole baskets that have such a line with the rest, "
            "use contrast in place of by. "
            + Message(
                "If the parts are baskets of their own, give {tid}.",
                tid=list(dict.fromkeys([*source.tid, *by])),
            ),
            argument="by",
        )
