"""Reading a source for one query: a first look at its lines, then its baskets as lists."""

from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.mining import space
from incdb.mining.budget import Budget
from incdb.mining.counting import rank_type
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.sources import window as windows
from incdb.sources.dataset import Dataset
from incdb.sources.source import Lines
from incdb.sources.warehouse import Warehouse
from incdb.storage import encoding

_MOST_DIRECT_BASKETS = 2**24


@dataclass(frozen=True)
class Survey:
    """A source's lines, and the question bound to its items."""

    lines: Sql
    scope: Scope
    size: int
    baskets: int
    skipped: int

    def all_baskets(self, max_size: int | None, columns: str = "items") -> Table:
        """Every basket up to `max_size`, those without items too."""
        engine, dictionary = self.scope.engine, self.scope.dictionary
        return encoding.baskets(
            engine, self.lines, dictionary, size=self.size, max_size=max_size, columns=columns
        )

    def useful_baskets(self, threshold: int) -> Table:
        """Leave out the items that cannot matter, and the baskets that lack a rare required one."""
        scope, lines = self.scope, self.lines
        useful = sql(
            "mining/useful_items",
            dictionary=scope.dictionary,
            classes=space.classify(scope, ()),
            threshold=threshold,
            type=rank_type(scope.engine.count(scope.dictionary)),
        )
        items = scope.engine.make("useful", useful, scope.constraint.values)
        if not scope.question.is_rules:  # the sides of a rule are counted in all baskets
            for group in scope.pushdown.s.required[:2]:
                wanted = sql("mining/group_items", items=items, facts=scope.facts, group=Sql(group))
                if (scope.engine.value(rows_of(wanted, columns="sum(lines)")) or 0) < self.baskets:
                    lines = sql("mining/lines_with", lines=lines, every=self.lines, required=wanted)
        return encoding.baskets(scope.engine, lines, items, size=self.size, every=False)

    def commonest(self) -> Table:
        """Item counts that include the highest, which `useful_baskets` may have lost."""
        engine, dictionary = self.scope.engine, self.scope.dictionary

        def counts(items: Sql) -> Sql:
            return engine.shards.total(sql("mining/item_baskets", lines=self.lines, items=items))

        most_lines = counts(rows_of(dictionary, columns="arg_max(item, lines) AS item"))
        least = engine.value(rows_of(most_lines, columns="n")) or 0
        return engine.held("commonest", counts(rows_of(dictionary, f"lines >= {least}")))


def survey(
    lines: Lines,
    warehouse: Warehouse,
    dataset: Dataset,
    question: Question,
    budget: Budget,
    window: str | None = None,
) -> Survey:
    engine, types = lines.rows.engine, lines.types()
    rows = lines.bring_all(types)
    rows = rows_of(rows, windows.after(windows.cutoff(engine, rows, window), types.time))
    size, skipped = engine.shards.sums(sql("mining/count_lines", lines=rows))
    with engine.direct_grouping(min(size // 4, _MOST_DIRECT_BASKETS)):
        (baskets,) = engine.shards.sums(sql("mining/count_baskets", lines=rows))
    rows = rows_of(rows, "tid IS NOT NULL") if skipped else rows
    items = encoding.occurring_items(engine, rows)
    numbered = sql("mining/dictionary", items=items, threshold=question.threshold(baskets))
    dictionary = engine.make("dictionary", numbered)
    info = dataset.read_info(warehouse, engine, types.item)
    return Survey(rows, Scope(engine, question, dictionary, info, budget), size, baskets, skipped)
