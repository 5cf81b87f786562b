"""`contrast`: a comparison of the baskets that have a certain kind of line with other baskets."""

from dataclasses import dataclass
from functools import partial

from incdb.analysis.comparison import Side, compare_sides
from incdb.analysis.subject import QuerySubject, Sales
from incdb.engine.engine import Table
from incdb.engine.sql import join, name, sql
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.queries.summary import Summary
from incdb.sources.lines.line_conditions import LineConditions
from incdb.views.asked import shown_sql


@dataclass(frozen=True)
class Contrast:
    """The arguments of `contrast`. A view does not store the columns that they read."""

    group: str
    against: str | None

    heading = "in two groups of baskets, the surest difference first"

    def run(self, subject: QuerySubject) -> tuple[Table, Summary]:
        subject.require("contrast")
        given = {"group": self.group}
        if self.against is not None:
            given["against"] = self.against
        conditions = LineConditions.checked(given, subject.dataset.item_info, subject.engine)
        with subject.open(conditions=conditions) as sales:
            rest, group = self._split(sales)
        if not group.size:
            raise UsageError(
                Message("No basket has a line that satisfies {group} ({}).", self.group)
            )
        if not rest.size and self.against is None:
            raise UsageError(
                Message("Every basket has a line that satisfies {group} ({}), ", self.group)
                + "so none is left to compare with."
            )
        if not rest.size:
            raise UsageError(
                "No basket outside the group has a line that satisfies "
                + Message("{against} ({}).", self.against)
            )
        others = "all other baskets"
        if self.against is not None:
            others = f"other baskets with a line where {shown_sql(self.against)}"
        sides = (
            Side("rest", others, rest),
            Side("group", f"baskets with a line where {shown_sql(self.group)}", group),
        )
        return compare_sides(sales.scope, sides, "contrast", sales.notes)

    def _split(self, sales: Sales) -> tuple[Table, Table]:
        """The baskets of the rest, and those of the group."""
        scope = sales.scope
        basket = scope.dictionary.basket
        is_same = join(
            (f"line.{key} IS NOT DISTINCT FROM chosen.{key}" for key in basket.split(", ")), " AND "
        )

        def satisfying(argument: str) -> Table:
            slots = {"lines": sales.rows, "basket": basket, "condition": name(f"in_{argument}")}
            return scope.engine.shards.make(argument, sql("analysis/contrast:holders", **slots))

        lines = partial(sql, lines=sales.rows, group=satisfying("group"), is_same=is_same)
        against = None if self.against is None else satisfying("against")
        rest = lines("analysis/contrast:rest", against=against)
        return sales.baskets(rest), sales.baskets(lines("analysis/contrast:group"))
