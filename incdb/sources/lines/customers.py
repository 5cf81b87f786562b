"""The check for a customer id that stands for everyone without an account."""

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.messages import Message
from incdb.sources.lines.shape import Shape

_MIN_BASKETS = 100
_MIN_PERCENT = 20
_MIN_TIMES_MEDIAN = 20


def find_dominant(reader: Engine, lines: Sql, source: Shape, at_least: int = 0) -> str | None:
    """A message, if one `customer` of the `lines` has far more baskets than a person would.

    There is none if the user has accepted every customer with `anonymous=[]`. If the lines are
    known to make `at_least` some baskets, a quick count can rule out a large share.
    """
    if not source.customer or source.anonymous == ():
        return None
    most = sql("sources/lines:most_lines_of_a_customer", lines=lines)
    if at_least and 100 * reader.value(most) < _MIN_PERCENT * at_least:
        return None
    limits = {"baskets": _MIN_BASKETS, "percent": _MIN_PERCENT, "times": _MIN_TIMES_MEDIAN}
    dominant = sql("sources/lines:dominant_customer", lines=lines)
    for customer, baskets, total, median in reader.run(dominant, limits):
        value = customer if isinstance(customer, str | int | float) else str(customer)
        return (
            f"Customer {value!r} in column {source.customer!r} has {baskets:,} of the "
            f"{total:,} baskets, while the median customer has {median:,g}. "
            + Message(
                "If that value means an unknown customer, give {anonymous}. ",
                anonymous=[*(source.anonymous or ()), value],
            )
            + Message("If it is one customer, give {anonymous}.", anonymous=[])
        )
    return None
