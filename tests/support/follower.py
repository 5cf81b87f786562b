"""The stateful test: random views of a random warehouse, checked by brute force as they move.

It uses only incdb's public interface. A test file hands `follow` its own kind of source (a
`stores.Store`) or of query (a `BaseFollower`), for each of `seeds()`. For a long run:

    INCDB_STEPS=10000 INCDB_SEED=1000 pytest -n auto tests/views/test_random_changes.py
"""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from math import ceil
from random import Random
from typing import NamedTuple

import brute
import pytest
from helpers import changes_of, itemsets_of
from random_queries import CONFIDENCES, random_question, random_threshold
from traits import Traits
from warehouse import Warehouse

import incdb

SLACKS = [0, 0.1, 0.3, 0.5, 0.5, 0.7]
STRATEGIES = ["icap"] * 5 + ["nfup"] * 4 + ["auto"]
WINDOWS = [4, 7, 12]


class Rows(NamedTuple):
    """One segment's share of a result."""

    columns: list
    rows: list

    def fetchall(self):
        return self.rows


class BaseFollower:
    """A view of any kind of query, perhaps with a window and `by`. A subclass has `draw`."""

    columns = {}  # noqa: RUF012
    """More arguments of `baskets`, such as {"customer": "customer", "value": "quantity"}."""

    def __init__(self, rng, warehouse, name):
        self.rng, self.warehouse, self.name = rng, warehouse, name
        self.days, self.settings = rng.choice([None, None, None, *WINDOWS]), warehouse.settings
        self.by = "store" if warehouse.traits.segments and rng.random() < 0.3 else None
        self.slack, self.strategy = rng.choice(SLACKS), rng.choice(STRATEGIES)
        self.question = self.draw(list(warehouse.baskets(self.days).values()))

    def draw(self, baskets):
        """A random question, which has three methods, as `random_queries.Question` does.

        `ask(source, **more)` gives the query, `read(result)` its rows as a dict, and
        `answer(baskets, info)` the right dict for one segment's list of `warehouse.Basket`.
        """
        raise NotImplementedError

    def __str__(self):
        return (
            f"{self.name}: {self.question}, by {self.by}, {self.days} days, slack {self.slack}, "
            f"{self.strategy}, {self.settings}"
        )

    def materialize(self):
        """A new view refuses a `by` that splits over 5% of the baskets, and then goes without."""
        if self.by and self.warehouse.split_share(**self.seen()) > Fraction(5, 100):
            with pytest.raises(incdb.UsageError, match="would split"):
                self.create()
            self.by = None
        self.create()

    def seen(self):
        """The arguments of `Warehouse.baskets` that select the view's lines."""
        return {"days": self.days, "by": self.by, "settings": self.settings}

    def create(self):
        source, more = self.warehouse.source(**self.columns), {"by": self.by} if self.by else {}
        self.view = self.question.ask(source, **more).materialize(
            self.name,
            slack=self.slack,
            strategy=self.strategy,
            window=self.days and f"{self.days} days",
        )
        self.catch_up()
        self.changes = None

    def reopen(self):
        self.view = self.warehouse.db.view(self.name)

    def refresh(self):
        """Gives the strategy that ran, or None if the view's baskets did not change."""
        if self.rng.random() < 0.06:
            self.strategy = self.rng.choice(STRATEGIES)
        forced = "remine" if self.rng.random() < 0.03 else self.strategy
        untouched = (self.rows, self.info) == (self.warehouse.rows, self.warehouse.info)
        baskets, answer = self.baskets, self.answer
        run = self.warehouse.store.refresh(self.view, forced)
        self.catch_up()
        self.check_run(run, forced, untouched, baskets, answer)
        return run.strategy if run.baskets_added or run.baskets_removed else None

    def alter(self):
        """Change one setting of a view that is up to date."""
        self.view.alter(**self.alteration())
        self.catch_up()
        self.changes = None

    def alteration(self):
        self.days = self.rng.choice(WINDOWS)
        return {"window": f"{self.days} days"}

    def catch_up(self):
        """Note the warehouse as it is now, and check the view against it."""
        self.rows, self.info = list(self.warehouse.rows), self.warehouse.info
        self.baskets = self.warehouse.baskets(**self.seen())
        self.segments = defaultdict(list, {} if self.by else {None: []})
        for (segment, _), basket in self.baskets.items():
            self.segments[segment].append(basket)
        self.answer = self.united(lambda some: self.question.answer(some, self.info), self.segments)
        self.check_answer()

    def united(self, rows_of, segments):
        """Each segment's rows in one dict. With `by`, a key is (segment, the row's own key)."""
        return {
            (segment, key) if self.by else key: value
            for segment, some in segments.items()
            for key, value in rows_of(some).items()
        }

    def read(self, rows_of, result):
        if not self.by:
            return rows_of(result)
        columns = [column.lower() for column in result.columns]
        segments = defaultdict(lambda: Rows(columns, []))
        for row in result.fetchall():
            segments[row[columns.index(self.by)]].rows.append(row)
        return self.united(rows_of, segments)

    def check_answer(self):
        self.result = self.view.result()
        assert self.read(self.question.read, self.result) == self.answer
        assert self.result.baskets == len(self.baskets)

    def check_run(self, run, forced, untouched, baskets, answer):
        """`baskets` and `answer` are those from before the run."""
        assert run.baskets_added - run.baskets_removed == len(self.baskets) - len(baskets)
        if forced == "remine":
            assert run.strategy == "remine"
        elif untouched:
            assert (run.strategy, run.history_passes) == ("none", 0)


class Follower(BaseFollower):
    """A view of itemsets or rules."""

    def draw(self, baskets):
        rules, constrained = self.rng.random() < 0.5, self.rng.random() < 0.75
        info, items = self.warehouse.info, self.warehouse.catalog
        return random_question(
            self.rng, baskets, info, rules=rules, constrained=constrained, items=items
        )

    def alteration(self):
        setting = self.rng.choice(["threshold", "threshold", "window", "slack", "confidence"])
        if setting == "window":
            return super().alteration()
        if setting == "slack":
            self.slack = self.rng.choice(SLACKS)
            return {"slack": self.slack}
        if setting == "confidence" and self.question.confidence:
            self.question = replace(self.question, confidence=self.rng.choice(CONFIDENCES))
            return {"min_confidence": self.question.confidence}
        threshold = random_threshold(self.rng)
        while self.by and threshold.keys() != self.question.threshold.keys():
            threshold = random_threshold(self.rng)  # a view with segments would keep both
        self.question = replace(self.question, threshold=threshold)
        return threshold

    def catch_up(self):
        super().catch_up()
        if not self.by and self.rng.random() < 0.25:  # a wrong count would still be there later
            self.check_ceiling()

    def check_answer(self):
        super().check_answer()
        if sizes := list(map(len, self.segments.values())):
            assert self.result.threshold == brute.threshold(min(sizes), **self.question.threshold)

    def check_ceiling(self):
        counts, ceiling = brute.counts(self.baskets.values()), self.view.ceiling
        tracked = itemsets_of(self.view.tracked())
        assert ceiling < self.view.threshold
        assert tracked == {itemset: counts[itemset] for itemset in tracked}
        above = [s for s, count in counts.items() if count > ceiling and s not in tracked]
        assert [s for s in above if self.question.could_return(s, self.info)] == []

    def check_run(self, run, forced, untouched, baskets, answer):
        super().check_run(run, forced, untouched, baskets, answer)
        if "tid" in self.warehouse.columns:
            assert run.baskets_added == sum(baskets.get(t) != s for t, s in self.baskets.items())
        if forced != "auto":
            assert run.strategy in (forced, "remine", "none")
        self.check_changes(answer, untouched, moved=bool(run.baskets_added or run.baskets_removed))

    def check_changes(self, before, untouched, moved):
        expected = dict.fromkeys(self.answer.keys() - before.keys(), "added")
        expected |= dict.fromkeys(before.keys() - self.answer.keys(), "removed")
        found = self.read(changes_of, self.view.changes())
        if moved or expected:
            assert found == expected
        elif self.changes is not None:
            # A change that this view cannot see may or may not count as the last one.
            assert found == self.changes or (not untouched and not found)
        self.changes = found


class Walk:
    """Up to three views of one warehouse, which are refreshed more or less often."""

    def __init__(self, rng, warehouse, kinds):
        self.rng, self.warehouse, self.kinds = rng, warehouse, kinds
        self.followers, self.log, self.strategies, self.notes = [], [], [], 0

    def add_view(self):
        kind, rng = self.rng.choice(self.kinds), Random(self.rng.random())
        self.followers.append(
            kind(rng, self.warehouse, f"view_{len(self.log)}_{len(self.followers)}")
        )
        self.followers[-1].materialize()

    def step(self):
        rng, followers = self.rng, self.followers
        self.log.append(self.warehouse.change())
        if rng.random() < 0.08:
            self.reopen()
        elif rng.random() < 0.1:
            self.warehouse.configure()
        if self.warehouse.traits.has_rivals:
            with ThreadPoolExecutor(4) as pool:
                writer = pool.submit(self.write_notes)
                list(pool.map(self.visit, followers))
                writer.result()
        else:
            list(map(self.visit, followers))
        if len(followers) < 3 and rng.random() < 0.08:
            self.add_view()
        elif len(followers) > 1 and rng.random() < 0.03:
            followers.pop(rng.randrange(len(followers))).view.drop()

    def visit(self, follower):
        if follower.rng.random() < (0.75 if follower is self.followers[0] else 0.15):
            self.strategies += filter(None, [follower.refresh()])
            if follower.rng.random() < 0.08:
                self.log[-1] += f", then {follower.name} is altered"
                follower.alter()
        elif follower.rng.random() < 0.15:
            follower.check_answer()  # the others' refreshes have left it alone

    def write_notes(self):
        for _ in range(5):
            self.warehouse.db.sql("create table if not exists notes (n int)")
            self.warehouse.db.sql("insert into notes values (1)")
            self.notes += 1

    def reopen(self):
        self.warehouse.close()
        self.warehouse.open()
        for follower in self.followers:
            follower.reopen()
        if self.notes:
            assert len(self.warehouse.db.sql("from notes")) == self.notes

    def resume(self, steps):
        """Go on from files that another version has left at the same step."""
        self.reopen()
        for follower in self.followers:
            follower.check_answer()
            follower.rows = None  # the first refresh may have work to do though nothing has changed
        self.go(steps)

    def go(self, steps):
        """Take so many steps and close. Gives the strategies that ran on changed baskets."""
        warehouse = self.warehouse
        try:
            if not self.followers:
                self.add_view()
            for _ in range(steps):
                self.step()
            if self.notes:
                self.reopen()
            self.followers[0].refresh()
            self.followers[0].view.verify()
        except Exception as error:
            error.add_note(f"{type(warehouse.store).__name__}, {warehouse.columns}: {self.log}")
            error.add_note("\n".join(map(str, [warehouse.traits, *self.followers])))
            raise
        finally:
            warehouse.close()
        return self.strategies


def seeds(steps, each=20):
    """Gives a test the arguments `seed` and `steps`, for so many steps in all."""
    first, total = int(os.environ.get("INCDB_SEED", 0)), int(os.environ.get("INCDB_STEPS", steps))
    each = 40 if "INCDB_STEPS" in os.environ else each
    runs = [pytest.param(first + n, each, id=str(first + n)) for n in range(ceil(total / each))]
    return pytest.mark.parametrize(("seed", "steps"), runs)


def begin(seed, folder, stores, *, kinds=(Follower,), traits=None, **connecting):
    """The seed picks one of `stores`, and draws the `traits` that are not given in that dict."""
    rng, store = Random(seed), stores[seed % len(stores)]
    shape, drawn = rng.choice(store.shapes), replace(Traits.draw(rng), **traits or {})
    print(f"Repeat it with INCDB_SEED={seed} INCDB_STEPS=1")
    return Walk(rng, Warehouse(rng, folder, store, shape, drawn, **connecting), kinds)


def follow(seed, folder, stores, steps, **options):
    """Take views through random changes, and give the strategies that ran on changed baskets."""
    return begin(seed, folder, stores, **options).go(steps)
