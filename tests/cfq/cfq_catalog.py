"""Runs a constraint's SQL over every set or rule of a few items, as the miner would."""

import re
from itertools import combinations, product

import duckdb

from incdb.cfq import attribute_column, parse


class Catalog:
    """`rows` maps each item, a letter, to its attributes in the order of `types`."""

    def __init__(self, types, rows):
        self.types, self.items = types, "".join(rows)
        self.db = duckdb.connect(config={"threads": 1})
        columns = "".join(f", {quoted(attribute_column(n))} {kind}" for n, kind in types.items())
        self.db.execute(f"CREATE TABLE catalog (item VARCHAR{columns})")
        marks = ", ".join("?" * (len(types) + 1))
        self.db.executemany(f"INSERT INTO catalog VALUES ({marks})", [(i, *rows[i]) for i in rows])
        sizes = range(1, len(rows) + 1)
        self.sets = ["".join(s) for size in sizes for s in combinations(self.items, size)]
        self.db.execute("CREATE TABLE sets AS SELECT unnest(?) AS id", [self.sets])
        pairs = [(a, b) for a, b in product(self.sets, repeat=2) if not set(a) & set(b)]
        self.db.execute(
            "CREATE TABLE rules AS SELECT unnest(?) AS lhs, unnest(?) AS rhs, unnest(?) AS s",
            [*zip(*pairs, strict=True), ["".join(sorted(a + b)) for a, b in pairs]],
        )

    def load(self, where, params=None, rules=False):
        self.constraint = parse(
            where, params, rules=rules, item_type="VARCHAR", attributes=self.types
        )
        facts = "".join(f", {sql} AS {name}" for name, sql in self.constraint.facts.items())
        self.run(f"CREATE OR REPLACE TABLE facts AS SELECT item AS letter{facts} FROM catalog")
        return self.constraint

    def run(self, sql):
        used = set(re.findall(r"\$(w_\d+)", sql))
        values = {name: self.constraint.values[name] for name in used}
        return self.db.execute(sql, values).fetchall()

    def passing(self, test):
        """The items that pass a test of one row of facts, which must never be NULL."""
        rows = self.run(f"SELECT letter, {test} FROM facts")
        assert all(passes is not None for _, passes in rows)
        return {item for item, passes in rows if passes}

    def satisfying(self, condition, rules=False):
        """Each (s, lhs, rhs), or each (s,), on which the condition is true."""
        sides = ("s", "lhs", "rhs") if rules else ("s",)
        source = "rules" if rules else "(SELECT id AS s FROM sets)"
        for side in sides:
            aggregates = condition.aggregates.get(side, {}) if condition else {}
            columns = "".join(f", {sql} AS {name}" for name, sql in aggregates.items())
            source += f"""
                JOIN (SELECT id AS {side}, count(*) AS {side}_size{columns}
                      FROM sets JOIN facts ON contains(id, letter) GROUP BY id) USING ({side})"""
        test = condition.test if condition else "true"
        return set(self.run(f"SELECT {', '.join(sides)} FROM {source} WHERE {test}"))

    def itemsets(self, where, **params):
        return {s for (s,) in self.satisfying(self.load(where, params).condition)}

    def rules(self, where, **params):
        rows = self.satisfying(self.load(where, params, rules=True).condition, rules=True)
        return {f"{lhs}>{rhs}" for _, lhs, rhs in rows}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'
