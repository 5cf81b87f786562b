"""The optional columns of a basket: its customer, strata, amounts and start time.

| of a line | of a basket |
| --- | --- |
| `customer`, `stratum0`, … | the same column. All lines that have a value must have the same one |
| `amount` | `line_items` and `amounts`, two lists with an element for each line |
| `ts` | `start`, its first time |
"""

from dataclasses import dataclass, field

from incdb.engine.failures import source_error
from incdb.engine.sql import Sql, join, literal
from incdb.sources.lines.source import Source
from incdb.sources.types import Types, parts

_LISTS = ["line_items", "amounts"]
_NUMBER = literal(r"-?\d{1,100}(\.\d+)?")


@dataclass(frozen=True)
class Details:
    """Which optional columns there are, by default none. Methods return columns for a SELECT."""

    keys: dict[str, str] = field(default_factory=dict)
    """The columns that have one value in a basket, and their names in the source."""
    value_type: str | None = None
    has_start: bool = False
    tid_types: tuple[str, ...] = ()

    @staticmethod
    def of(source: Source, types: Types) -> "Details":
        keys = {key: column for key, (column, _) in source.details.items() if key != "amount"}
        return Details(keys, dict(types.details).get("amount"), source.keeps_start, types.tid)

    @property
    def columns(self) -> list[str]:
        """The names of the optional columns of a basket."""
        return [*self.keys, *self.lists, *self.start("start")]

    @property
    def lists(self) -> list[str]:
        return _LISTS if self.value_type else []

    @property
    def order(self) -> Sql:
        """The ORDER BY of a customer's baskets: by first time, and then by tid.

        Text that is a number is ordered as one, since a CSV file's ids 9 and 10 are text.
        """
        keys = ["start"] if self.tid_types else ["start", "tid.content"]
        for part, kind in zip(parts("tid", len(self.tid_types)), self.tid_types, strict=True):
            if kind == "VARCHAR":
                number = f"TRY_CAST({part} AS DOUBLE)"
                keys.append(f"if(regexp_full_match({part}, {_NUMBER}), {number}, NULL)")
            keys.append(part)
        return join(f"{key} ASC NULLS LAST" for key in keys)

    def start(self, expression: str) -> list[str]:
        """The expression for a basket's first time, in a list that is empty if none is kept."""
        return [expression] if self.has_start else []

    def listed(self) -> list[str]:
        """Aggregates that collect the item ids and the amounts of a group of lines."""
        return ["list(id) AS line_items", "list(amount) AS amounts"] if self.value_type else []

    def of_lines(self) -> list[str]:
        """Aggregates that compute a basket's columns from its lines."""
        return [*self._single_values(), *self.listed(), *self.start("min(ts) AS start")]

    def of_fragments(self) -> list[str]:
        """Aggregates that compute a basket's columns from its fragments."""
        joined = [f"flatten(list({column})) AS {column}" for column in self.lists]
        return [*self._single_values(), *joined, *self.start("min(ts) AS start")]

    def of_fragment(self) -> list[str]:
        """The columns of a basket that has only one fragment."""
        return [*self.keys, *self.lists, *self.start("ts AS start")]

    def compared(self, row: str = "") -> list[str]:
        """Expressions that compare the (item, amount) pairs of baskets or fragments, in any order.

        `row` is a prefix for the column names, such as "stored.".
        """
        return [f"list_sort(list_zip({row}line_items, {row}amounts))"] if self.value_type else []

    def _single_values(self) -> list[str]:
        """Aggregates for the `keys`, which fail if a basket has two values of one."""
        basket = f"concat_ws(', ', {', '.join(parts('tid', len(self.tid_types) or 1))})"
        values = []
        for key, column in self.keys.items():
            what = "customers" if key == "customer" else "strata for adjust"
            message = literal(f" has two {what}: column {column!r} is ")
            error = source_error(
                "'Basket '", basket, message, f"min({key})", "' and '", f"max({key})"
            )
            values.append(f"if(min({key}) != max({key}), {error}, min({key})) AS {key}")
        return values
