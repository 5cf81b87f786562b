"""Counting in clickstreams, where a basket has one item and there is no limit on time.

Few customers support any one sequence there, so a bitmap of a customer's baskets is nearly empty.
Here each bit is a customer instead. It is enough to follow a sequence's earliest occurrence. Its
*state* says at which occurrence of its last item that ends, such as the second visit to the cart.
A *transition* has the customers for whom that occurrence is followed by a given one of the next
item. One AND then extends a sequence for 63 customers.
"""

from functools import cached_property

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import streamed
from incdb.engine.sql import Slot, Sql, Statement, sql
from incdb.queries.sequences.slots import BatchCounter, Level


class PathCounter(BatchCounter):
    def __init__(self, engine: Engine, events: Sql, item_ids: int, tree: Sql | None):
        """With a `tree`, it counts only the candidates whose pairs are expanded in that."""
        self._engine, self._events, self._item_ids, self._tree = engine, events, item_ids, tree

    def derive(self, anchors: Sql, parents: Level | None, *, is_last: bool) -> Level:
        sequences = self._sql("sequences", anchors=anchors)
        if parents:
            select = self._matches(parents, sequences)
        else:
            select = self._sql("first_states", sequences=sequences, events=self._events)
        states = self._engine.make("states", select)
        return Level(states, [states])

    def count(self, level: Level, candidates: Sql | None) -> Statement:
        if candidates is None:
            return self._sql("count_successors", states=level.countable, events=self._events)
        level.matches = self._engine.make("matches", self._matches(level, candidates))
        level.tables.append(level.matches)
        return self._sql("count", matches=level.matches)

    def _matches(self, level: Level, candidates: Sql) -> Statement:
        tables = {"states": level.countable, "transitions": self._transitions}
        return self._sql("matches", candidates=candidates, **tables)

    @cached_property
    def _transitions(self) -> Table:
        select = self._sql("transitions", events=self._events, tree=self._tree)
        return self._engine.make("transitions", select)

    def _sql(self, statement: str, **tables: Slot) -> Statement:
        return sql(
            f"queries/sequences/paths:{statement}",
            **tables,
            streamed=streamed(),
            item_ids=self._item_ids,
        )
