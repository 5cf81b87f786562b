"""The baskets that rules across levels are mined from, such as product => category.

A basket holds its items' values of the left level and of the right level, under different ids. The
constraint keeps each kind of id on its side, as it does for next rules. If both sides have the same
level, there is one kind of id.
"""

from dataclasses import replace

from incdb import cfq
from incdb.engine.sql import NULL, Sql, Statement, join, name, rows_of, sql, union
from incdb.queries.launches.baskets import dated
from incdb.queries.rules.spec import Rules
from incdb.sources.lines.item_info import KEY, attributes, shared_value
from incdb.storage.derivation import Derivation
from incdb.storage.dictionary import Dictionary, lookup


class LevelBaskets(Derivation):
    def __init__(self, spec: Rules, stored: Dictionary, info: Sql):
        engine = stored.engine
        self._spec, self._item_info = spec, info
        self._columns = attributes(engine, info)
        types = spec.item_types(engine.columns(stored.items)["item"], self._columns)
        self._type = Sql(types["s"])
        self._levels = [spec.lhs_level, spec.rhs_level][: 2 if spec.has_separate_sides else 1]
        sides = range(len(self._levels))
        self._mapping = engine.make("mapping", union(self._map(stored, side) for side in sides))
        items = sql(
            "queries/levels:dictionary",
            mapping=self._mapping,
            is_right=name(cfq.IS_NEXT),
            lhs_type=Sql(types.get("lhs", self._type)),
            rhs_type=Sql(types.get("rhs", self._type)),
        )
        super().__init__(stored, replace(stored, items=engine.make("dictionary", items)))
        left, right = (
            lookup(rows_of(self._mapping, test, "id, level_id AS value"))
            for test in ("NOT is_right", "is_right")
        )
        self._ids = engine.make("level_ids", sql("queries/levels:ids", left=left, right=right))
        self.info = union(self._describe(side) for side in sides)
        if spec.has_separate_sides:
            lhs, rhs = (self._value(level) for level in self._levels)
            pairs = sql(
                "queries/levels:conflicts", info=info, mapping=self._mapping, lhs=lhs, rhs=rhs
            )
            self.conflicts = engine.make("conflicts", pairs)

    def derive(self, baskets: Sql) -> Sql:
        levels = {"left_ids": self._spec.lhs_level, "right_ids": self._spec.rhs_level}
        left, right = (
            sql("queries/levels:distinct", ids=Sql(ids)) if level else Sql(ids)
            for ids, level in levels.items()
        )
        values = ""
        if self.stored.details.lists:
            values = sql("queries/levels:with_values", ids=self._ids)
        return sql(
            "queries/levels:baskets",
            baskets=dated(baskets) if self._spec.since_launch else baskets,
            ids=self._ids,
            left=left,
            right=right,
            with_values=Sql(values),
        )

    def is_same_as(self, earlier: Derivation) -> bool:
        assert isinstance(earlier, LevelBaskets)
        tables = [(self._mapping, earlier._mapping), (self.conflicts, earlier.conflicts)]
        return not any(
            self.stored.engine.value(sql("mining/scope:differ", new=new, old=old))
            for new, old in tables
            if new
        )

    def _value(self, level: str | None) -> Sql:
        """A row of the item info's value of a level, in the type in which it is mined."""
        return Sql(f"{name('info', level or KEY)}::{self._type}")

    def _map(self, stored: Dictionary, side: int) -> Statement:
        level = self._levels[side]
        value = self._value(level) if level else Sql(f"stored.item::{self._type}")
        slots = {"items": stored.items, "info": self._item_info, "value": value}
        return sql("queries/levels:mapping", **slots, is_right=bool(side))

    def _describe(self, side: int) -> Statement:
        """The info of one side's values. A level has the attributes that all its items share."""
        level, label = self._levels[side], self._spec.label
        used = {each.casefold() for each in self._spec.attributes}
        columns = [column for column in self._columns if column.casefold() in used]
        slots: dict[str, Sql | int] = {
            "info": self._item_info,
            "value": self._value(level),
            "is_right": bool(side),
            "side": name(cfq.IS_NEXT),
            "label": name("info", label) if label else NULL,
        }
        if level is None:
            own = join(name("info", column) for column in columns)
            return sql("queries/levels:item_info", **slots, attributes=own)
        return sql(
            "queries/levels:level_info", **slots, attributes=join(map(shared_value, columns))
        )
