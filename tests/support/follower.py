"""A random view of a random warehouse, checked against brute force whenever it moves."""

from dataclasses import replace
from random import Random

import brute
from helpers import changes_of, itemsets_of
from random_queries import CONFIDENCES, random_question, random_threshold
from warehouse import SHAPES, Warehouse

SLACKS = [0, 0.1, 0.3, 0.5, 0.5, 0.7]
STRATEGIES = ["icap"] * 5 + ["nfup"] * 4 + ["auto"]
WINDOWS = [4, 7, 12]


class Follower:
    def __init__(self, rng, warehouse, name):
        self.rng, self.warehouse, self.name = rng, warehouse, name
        self.days = rng.choice([None, None, None, *WINDOWS])
        self.slack, self.strategy = rng.choice(SLACKS), rng.choice(STRATEGIES)
        self.question = random_question(
            rng,
            list(warehouse.baskets(self.days).values()),
            warehouse.info,
            rules=rng.random() < 0.5,
            constrained=rng.random() < 0.75,
        )

    def __str__(self):
        return (
            f"{self.name}: {self.question}, {self.days} days, slack {self.slack}, {self.strategy}"
        )

    def materialize(self):
        self.view = self.question.ask(self.warehouse.source()).materialize(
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
        run = self.view.refresh(strategy=forced)
        self.catch_up()
        self.check_basket_counts(run, baskets)
        self.check_changes(answer, untouched, moved=bool(run.baskets_added or run.baskets_removed))
        if forced == "remine":
            assert run.strategy == "remine"
        elif untouched:
            assert (run.strategy, run.history_passes) == ("none", 0)
        elif forced != "auto":
            assert run.strategy in (forced, "remine", "none")
        return run.strategy if run.baskets_added or run.baskets_removed else None

    def alter(self):
        """Change one setting of a view that is up to date."""
        setting = self.rng.choice(["threshold", "threshold", "window", "slack", "confidence"])
        if setting == "window":
            self.days = self.rng.choice(WINDOWS)
            self.view.alter(window=f"{self.days} days")
        elif setting == "slack":
            self.slack = self.rng.choice(SLACKS)
            self.view.alter(slack=self.slack)
        elif setting == "confidence" and self.question.confidence:
            self.question = replace(self.question, confidence=self.rng.choice(CONFIDENCES))
            self.view.alter(min_confidence=self.question.confidence)
        else:
            self.question = replace(self.question, threshold=random_threshold(self.rng))
            self.view.alter(**self.question.threshold)
        self.catch_up()
        self.changes = None

    def catch_up(self):
        """Note the warehouse as it is now, and check the view against it."""
        self.rows, self.info = list(self.warehouse.rows), self.warehouse.info
        self.baskets = self.warehouse.baskets(self.days)
        self.answer = self.question.answer(list(self.baskets.values()), self.info)
        self.check_answer()
        self.check_ceiling()

    def check_answer(self):
        assert self.question.read(self.view) == self.answer
        assert self.view.baskets == len(self.baskets)
        assert self.view.threshold == brute.threshold(len(self.baskets), **self.question.threshold)

    def check_ceiling(self):
        counts, ceiling = brute.counts(self.baskets.values()), self.view.ceiling
        tracked = itemsets_of(self.view.tracked())
        assert ceiling < self.view.threshold
        assert tracked == {itemset: counts[itemset] for itemset in tracked}
        above = [s for s, count in counts.items() if count > ceiling and s not in tracked]
        assert [s for s in above if self.question.could_return(s, self.info)] == []

    def check_basket_counts(self, run, before):
        assert run.baskets_added - run.baskets_removed == len(self.baskets) - len(before)
        if "tid" in self.warehouse.columns:
            assert run.baskets_added == sum(before.get(t) != s for t, s in self.baskets.items())

    def check_changes(self, before, untouched, moved):
        expected = dict.fromkeys(self.answer.keys() - before.keys(), "added")
        expected |= dict.fromkeys(before.keys() - self.answer.keys(), "removed")
        found = changes_of(self.view.changes())
        if moved or expected:
            assert found == expected
        elif self.changes is not None:
            # A change that this view cannot see may or may not count as the last one.
            assert found == self.changes or (not untouched and not found)
        self.changes = found


def step(rng, warehouse, followers, log):
    """Change the warehouse, refresh some views, and yield the strategies that ran."""
    log.append(warehouse.change())
    if rng.random() < 0.1:
        warehouse.close()
        warehouse.open()
        for follower in followers:
            follower.reopen()
    for follower, chance in zip(followers, [1, 0.3, 0.2], strict=False):
        if rng.random() < chance:
            yield follower.refresh()
            if rng.random() < 0.08:
                log[-1] += f", then {follower.name} is altered"
                follower.alter()
        elif rng.random() < 0.3:
            follower.check_answer()  # the others' refreshes have left it alone
    if len(followers) < 3 and rng.random() < 0.12:
        followers.append(Follower(rng, warehouse, f"view_{len(log)}"))
        followers[-1].materialize()
    elif len(followers) > 1 and rng.random() < 0.03:
        followers.pop(rng.randrange(len(followers))).view.drop()


def follow(seed, folder, stores, steps, **connecting):
    """Take views through random changes, and give the strategies that ran on changed baskets."""
    rng, log, strategies = Random(seed), [], []
    store, shape = stores[seed % len(stores)], list(SHAPES)[seed % len(SHAPES)]
    warehouse = Warehouse(rng, folder, store, shape, **connecting)
    followers = [Follower(rng, warehouse, "view_0")]
    try:
        followers[0].materialize()
        for _ in range(steps):
            strategies += filter(None, step(rng, warehouse, followers, log))
        followers[0].view.refresh()
        followers[0].view.verify()
    except Exception as error:
        error.add_note(f"seed {seed}, step {len(log)}, {store} of {shape}; changes: {log}")
        error.add_note(f"row_filter {warehouse.row_filter}, max_size {warehouse.max_size}")
        error.add_note("\n".join(map(str, followers)))
        error.add_note(f"Repeat it with INCDB_SEED={seed} INCDB_STEPS={steps}")
        raise
    finally:
        warehouse.close()
    return strategies
