"""The number of baskets in which chance would put both sides of a rule, within strata.

It is a sum with one term for each stratum. A view stores that sum, and a refresh replaces only the
terms of the strata that changed. With `adjust="week"`, these are usually the latest week's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from incdb.engine.engine import Table
from incdb.engine.sql import NULL, Sql, SqlFile, Statement, join, literal, sql
from incdb.mining.measures.sums import SIZE, Sums
from incdb.mining.scope import Scope
from incdb.storage.details import Details

_sql = SqlFile("mining/expected")


def measure(adjust: tuple[str, ...], details: Details) -> Sums:
    """The measure that counts sets within the strata that `adjust` names."""
    keys = {column: key for key, column in details.keys.items() if key != "customer"}
    strata = {"size": SIZE} | keys
    return Sums(
        "counts",
        tuple(strata.get(each) or f"date_trunc({literal(each)}, start)" for each in adjust),
    )


def empty_sets(scope: Scope) -> Statement:
    """Each segment's set of no items, whose count is the number of baskets."""
    segments = scope.dictionary.segments or Statement("SELECT 0 AS segment")
    return _sql("empty_sets", segments=segments)


def in_strata(scope: Scope, sets: Sql, spare: Sql | None = None) -> Table:
    """Each of the `sets`' `key` and count `n` in each `stratum`, which has so many `baskets`."""
    wanted = sql("storage/tallies:both", sets=sets, others=empty_sets(scope))
    return _strata(scope, scope.tallies.sums("counts", wanted, spare), sets)


def with_expected(scope: Scope, rules: Sql, strata: Table) -> Table:
    """`rules` has each side's key and size. `expected` is NULL if the sides share no stratum."""
    return _joined(scope, rules, _sql("totals", rules=rules, strata=strata))


def of_rules(scope: Scope, rules: Table, known: Sql, spare: Sql) -> Table:
    """Give rules `expected`. Their sides are among the `known` sets."""
    stored, missing = scope.tallies.expected, rules
    if stored:
        unknown = _sql("unknown", rules=rules, stored=stored)
        missing = scope.engine.make("rules", unknown)
    if missing.size or not stored:
        strata = in_strata(scope, _sql("sides", known=known, rules=missing), spare)
        if not stored:
            return with_expected(scope, rules, strata)
        totals = _sql("totals", rules=missing, strata=strata)
        scope.engine.insert(stored, _sql("to_store", rules=missing, totals=totals))
    return _joined(scope, rules, stored)


@dataclass(frozen=True)
class StoredExpected:
    """Owns a view's table of the expected counts of rules whose sides both have a tally."""

    scope: Scope
    table: Sql

    def clear(self) -> None:
        self.scope.engine.create(self.table, _sql("none"))

    @contextmanager
    def following(self, change: Table) -> Iterator[None]:
        """Keep the table exact while the block adds a `change` to the counts."""
        engine, counts = self.scope.engine, self.scope.tallies.counts["counts"]
        columns = join(self.scope.measures["counts"].columns)
        strata = _sql(
            "is_local",
            sums=counts.sums,
            change=change,
            empty_sets=empty_sets(self.scope),
            strata=columns,
        )
        if not engine.value(strata):
            self.clear()
            yield
            return
        changed = _sql(
            "in_changed_strata",
            sums=counts.sums,
            change=change,
            strata=columns,
            same=_same_stratum(self.scope),
        )
        old = self._totals(changed, counts.sets)
        yield
        new = self._totals(changed, counts.sets)
        engine.run(_sql("replace_terms", stored=self.table, old=old, new=new))

    def drop_stale(self) -> None:
        """Delete the rules of which a side has lost its tally."""
        sets = self.scope.tallies.counts["counts"].sets
        self.scope.engine.run(_sql("drop_stale", stored=self.table, sets=sets))

    def _totals(self, sums: Statement, sets: Sql) -> Table:
        engine = self.scope.engine
        strata = _strata(self.scope, engine.make("sums", sums), sets)
        return engine.make("totals", _sql("totals", rules=self.table, strata=strata))


def _same_stratum(scope: Scope, *more: str) -> Sql:
    columns = [*more, *scope.measures["counts"].columns]
    return join((f"own.{c} IS NOT DISTINCT FROM whole.{c}" for c in columns), " AND ")


def _strata(scope: Scope, sums: Sql, sets: Sql) -> Table:
    counts = scope.measures["counts"]
    size = dict(zip(counts.strata, counts.columns, strict=True)).get(SIZE, NULL)
    select = _sql(
        "strata",
        sums=sums,
        sets=sets,
        empty_sets=empty_sets(scope),
        same=_same_stratum(scope, "segment"),
        size=Sql(size),
    )
    return scope.engine.make("strata", select)


def _joined(scope: Scope, rules: Sql, totals: Sql) -> Table:
    select = _sql("with_expected", rules=rules, totals=totals)
    return scope.engine.make("rules", select)
