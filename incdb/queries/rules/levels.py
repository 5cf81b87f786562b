"""The baskets that rules across levels are mined from, such as product => category.

A basket holds its items' values of the left level and of the right level, under different ids. The
constraint keeps each kind of id on its side, as it does for next rules. If both sides have the same
level, there is one kind of id.
"""

from dataclasses import replace

from incdb import cfq
from incdb.engine.sql import Sql, SqlFile, Statement, join, name, sql, union
from incdb.queries.launches.baskets import dated
from incdb.queries.rules.spec import Rules
from incdb.sources.lines.item_info import KEY, attributes, shared_value
from incdb.storage.derivation import Derivation
from incdb.storage.dictionary import Dictionary, lookup

_sql = SqlFile("queries/levels")


class LevelBaskets(Derivation):
    def __init__(self, spec: Rules, stored: Dictionary, info: Sql):
        engine = stored.engine
        self._spec, self._item_info = spec, info
        self._columns = attributes(engine, info)
        types = spec.item_types(engine.columns(stored.items)["item"], self._columns)
        mined, lhs_type, rhs_type = (Sql(types.get(key, types["s"])) for key in ("s", "lhs", "rhs"))
        self._type = mined
        self._levels = [spec.lhs_level, spec.rhs_level][: 2 if spec.has_separate_sides else 1]
        sides = range(len(self._levels))
        self._mapping = engine.make("mapping", union(self._map(stored, side) for side in sides))
        slots = {"is_right": name(cfq.IS_NEXT), "lhs_type": lhs_type, "rhs_type": rhs_type}
        items = _sql("dictionary", mapping=self._mapping, **slots)
        super().__init__(stored, replace(stored, items=engine.make("dictionary", items)))
        left, right = (lookup(self._mapping, "level_id", on) for on in ("NOT is_right", "is_right"))
        self._ids = engine.make("level_ids", _sql("ids", left=left, right=right))
        self.info = union(self._describe(side) for side in sides)
        if spec.has_separate_sides:
            lhs, rhs = (name("info", level or KEY) for level in self._levels)
            tables = {"info": info, "mapping": self._mapping}
            pairs = _sql("conflicts", **tables, lhs=lhs, rhs=rhs, type=mined)
            self.conflicts = engine.make("conflicts", pairs)

    def derive(self, baskets: Sql) -> Sql:
        return _sql(
            "baskets",
            baskets=dated(baskets) if self._spec.since_launch else baskets,
            ids=self._ids,
            has_lhs_level=bool(self._spec.lhs_level),
            has_rhs_level=bool(self._spec.rhs_level),
            has_values=bool(self.stored.details.lists),
        )

    def is_same_as(self, earlier: Derivation) -> bool:
        assert isinstance(earlier, LevelBaskets)
        tables = [(self._mapping, earlier._mapping), (self.conflicts, earlier.conflicts)]
        return not any(
            self.stored.engine.value(sql("mining/scope:differ", new=new, old=old))
            for new, old in tables
            if new
        )

    def _map(self, stored: Dictionary, side: int) -> Statement:
        level = self._levels[side]
        value = name("info", level) if level else name("stored", "item")
        slots = {"items": stored.items, "info": self._item_info, "value": value, "type": self._type}
        return _sql("mapping", **slots, is_right=bool(side))

    def _describe(self, side: int) -> Statement:
        """The item info of one side. A level has the attributes that all its items share."""
        level, label = self._levels[side], self._spec.label
        used = {each.casefold() for each in self._spec.attributes}
        columns = [column for column in self._columns if column.casefold() in used]
        own = (name("info", column) for column in columns)
        return _sql(
            "level_info" if level else "item_info",
            info=self._item_info,
            value=name("info", level or KEY),
            type=self._type,
            is_right=bool(side),
            side=name(cfq.IS_NEXT),
            label=name("info", label) if label else None,
            attributes=join(map(shared_value, columns) if level else own),
        )
