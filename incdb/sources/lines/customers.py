"""The check for a customer id that stands for everyone without an account."""

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.errors import SourceError

_MIN_BASKETS = 100
_MIN_PERCENT = 20
_MIN_TIMES_MEDIAN = 20


def refuse_dominant(reader: Engine, lines: Sql, column: str, anonymous: tuple[object, ...]) -> None:
    """Fail if one `customer` of the `lines` has far more baskets than a person would."""
    limits = {"baskets": _MIN_BASKETS, "percent": _MIN_PERCENT, "times": _MIN_TIMES_MEDIAN}
    dominant = sql("sources/lines:dominant_customer", lines=lines)
    for customer, baskets, total, median in reader.run(dominant, limits):
        value = customer if isinstance(customer, str | int | float) else str(customer)
        raise SourceError(
            f"Customer {value!r} in column {column!r} has {baskets:,} of the {total:,} baskets, "
            f"while the median customer has {median:,g}. If that value means an unknown customer, "
            f"give anonymous={[*anonymous, value]!r}. If it is one customer, give anonymous=[].",
            argument="customer",
        )
