"""A kind of query needs only a spec, a miner and an entry in the registry."""

import inspect
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import incdb
from incdb.api import definition
from incdb.engine.sql import Statement, rows_of
from incdb.maintenance.maintainer import Maintainer, Outcome
from incdb.maintenance.planner import Figures, Plan
from incdb.mining.notes import Note
from incdb.queries import registry
from incdb.queries.itemsets.miner import ItemsetMiner
from incdb.queries.itemsets.spec import Itemsets
from incdb.queries.miner import Mined, Miner
from incdb.queries.options import COUNT, REQUIRED, option
from incdb.queries.spec import Spec
from incdb.storage.derivation import Derivation


@dataclass(frozen=True, kw_only=True)
class Sizes(Spec):
    """A toy kind that mines no itemsets: the number of baskets of each size."""

    query = "sizes"
    help = "Count the baskets of each size."
    miner = f"{__name__}:SizeMiner"
    noun = "size"
    item_columns = ("size",)

    shortest: int = option(COUNT, "The lowest size to show.", 1, alterable=True)

    def describe_plan(self):
        yield f"Baskets of {self.shortest} or more items are counted by size."


def size_rows(scope, counts):
    rows = f"""
        SELECT size, sum(n)::BIGINT AS count FROM {counts} WHERE size >= {scope.question.shortest}
        GROUP BY size HAVING count > 0 ORDER BY size
    """
    return scope.engine.make("answer", Statement(rows))


class SizeMiner(Miner):
    def mine(self, scope, read):
        rows = size_rows(scope, f"(SELECT len(items) AS size, 1 AS n FROM {read.baskets})")
        note = Note("empty answer", "No basket is that large.")
        return Mined(rows, scope.question.thresholds(read.sizes), lambda: [note])

    def maintainer(self, scope, view):
        return SizeMaintainer(scope, view)


@dataclass
class SizeMaintainer(Maintainer):
    scope: object
    view: object

    def plan(self, change, requested):
        added, removed = change.increment.added, change.increment.removed
        figures = Figures((self.view.baskets or 0) + added - removed, added, removed)
        is_new = self.view.baskets is None or requested == "remine"
        return Plan("remine" if is_new else "add", "sizes add up", figures)

    def run(self, change, plan, requested, history):
        engine, counts = self.scope.engine, self.view.table("counts")
        if plan.strategy == "remine":
            rows = history.baskets(plan.figures.baskets).rows
            engine.create(counts, Statement(f"SELECT len(items) AS size, 1 AS n FROM ({rows})"))
        elif change.increment.changed:
            rows = change.increment.rows
            engine.insert(counts, Statement(f"SELECT len(items) AS size, weight AS n FROM {rows}"))
        baskets = engine.value(f"SELECT sum(n) FROM {counts}")
        return Outcome(plan, baskets, 1, size_rows(self.scope, counts))


def test_a_new_kind_needs_no_other_change(con, db, load, tmp_path, monkeypatch):
    monkeypatch.setitem(registry.SPECS, "sizes", Sizes)
    monkeypatch.chdir(tmp_path)
    baskets = load(["A", "AB", "BC", "ABC"])
    query = baskets.query("sizes", shortest=2)
    assert query.fetchall() == [(2, 2), (3, 1)]
    assert "2 or more items are counted" in query.explain()
    assert baskets.query("sizes", shortest=9).notes == ("No basket is that large.",)

    view = query.materialize("v", publish="v.parquet")
    con.execute("insert into sales (tid, item) values (90, 'A'), (90, 'C')")
    con.execute(
        "delete from sales where tid in (select tid from sales group by 1 having count(*) = 3)"
    )
    run = view.refresh()
    assert (view.fetchall(), run.history_passes) == ([(2, 3)], 0)
    assert view.changes().fetchall() == [("removed", 3, 1)]
    view.verify()
    view.alter(shortest=1)
    assert con.sql("select size, count from 'v.parquet'").fetchall() == [(1, 1), (2, 3)]

    table = "[views.w]\nsource = 'sales'\ntid = 'tid'\nitem = 'item'\nquery = 'sizes'\nshortest = "
    for shortest, action, rows in ((3, "created", []), (2, "altered", [(2, 3)])):
        Path("views.toml").write_text(f"{table}{shortest}")
        assert db.apply("views.toml") == {"w": action}
        assert (db.view("w").fetchall(), db.view("w").definition["shortest"]) == (rows, shortest)

    view.report("v.html")
    assert "2 sizes from 4 baskets" in Path("v.html").read_text("utf-8")


@dataclass(frozen=True, kw_only=True)
class StockedItemsets(Itemsets):
    """Itemsets in derived baskets, which have only the items that are in stock."""

    query = "stocked"
    miner = f"{__name__}:StockedMiner"


class InStock(Derivation):
    def __init__(self, stored, info):
        super().__init__(stored)
        ids = f"SELECT id FROM {stored.items} JOIN {info} USING (item) WHERE stocked ORDER BY id"
        self.ids = [each for (each,) in stored.engine.run(ids)]

    def derive(self, baskets):
        items = f"[id FOR id IN items IF id IN {self.ids}]"
        return Statement(f"SELECT * REPLACE ({items} AS items) FROM ({rows_of(baskets)})")

    def is_same_as(self, earlier):
        return self.ids == earlier.ids


class StockedMiner(ItemsetMiner):
    def bind(self, spec, dataset, warehouse, engine):
        return replace(spec, attributes=("item", "stocked")), dataset.source

    def derivation(self, spec, dictionary, info):
        return InStock(dictionary, info)


def test_queries_and_views_share_a_derivation(con, load, monkeypatch):
    monkeypatch.setitem(registry.SPECS, "stocked", StockedItemsets)
    con.execute("create table stock as select unnest(['A', 'B', 'C']) item, item != 'C' stocked")
    query = load(["AB", "AC", "BC"], item_info="stock").query("stocked", min_count=2)
    view = query.materialize("v")

    def counts(strategy):
        assert view.refresh("icap").strategy == strategy
        assert view.fetchall() == query.fetchall()
        return {"".join(itemset): count for itemset, count, _ in view.fetchall()}

    con.execute("insert into sales (tid, item) values (90, 'A'), (90, 'B'), (90, 'C')")
    assert counts("icap") == {"A": 3, "B": 3, "AB": 2}
    con.execute("update stock set stocked = item != 'A'")
    assert counts("remine") == {"B": 3, "C": 3, "BC": 2}


def defaults_of(method):
    parameters = inspect.signature(method).parameters.values()
    return {p.name: p.default for p in parameters if p.name not in ("self", "name", "replace")}


@pytest.mark.every_case
@pytest.mark.parametrize("spec", registry.SPECS.values(), ids=list(registry.SPECS))
def test_a_method_has_the_options_of_its_spec(spec):
    defaults, options = defaults_of(getattr(incdb.Baskets, spec.query)), spec.options()
    assert defaults.keys() == options.keys()
    for name, default in defaults.items():
        if options[name].default is REQUIRED:
            assert default is inspect.Parameter.empty
        else:
            assert options[name].is_default(options[name].check(default, name))


def test_a_definition_has_the_arguments_of_baskets_and_materialize():
    assert defaults_of(incdb.Database.baskets) | {"source": None} == definition.BASKETS_DEFAULTS
    assert defaults_of(incdb.Query.materialize) == definition.VIEW_DEFAULTS


def test_the_command_line_reads_the_registry_without_duckdb():
    code = "import sys, incdb.cli; print({'duckdb', 'sqlglot', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("query", "arguments", "argument", "value"),
    [
        ("rule", {}, "query", "rule"),
        ("itemsets", {"min_support": 2}, "min_support", 2),
        ("itemsets", {"top": 1, "per": "lhs"}, "per", None),
        ("itemsets", {"top": 1, "by": "shop"}, "by", "shop"),
        ("rules", {"top": 1, "min_lift": 1, "adjust": "shop"}, "adjust", "shop"),
        ("rules", {"top": 1, "min_lift": 1, "measures": ["luck"]}, "measures", "luck"),
        ("related", {"damping": 3}, "damping", 3),
        ("substitutes", {}, "within", None),
    ],
)
def test_an_error_carries_its_argument_and_value(query, arguments, argument, value, load):
    with pytest.raises(incdb.Error) as error:
        load(["AB"]).query(query, **arguments)
    assert (error.value.argument, error.value.value) == (argument, value)
