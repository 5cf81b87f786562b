"""Finding the baskets that a refresh of `next_rules` must derive again.

A derived basket can differ only if its own basket has changed, if one that follows it has, or if it
has become old enough for `within`. For first purchases, it can also differ if an earlier one has.
These baskets are *affected*. They and the baskets that follow them are *needed*.
"""

from typing import NamedTuple

from incdb.engine.sql import NULL, TRUE, Sql, Statement, rows_of, sql
from incdb.storage.baskets import Snapshot
from incdb.storage.derivation import Transition


class WeightedSnapshot(NamedTuple):
    """What is needed of the snapshot before a change (weight -1), or of the one after it (1)."""

    weight: int
    needed: Sql
    earlier: Sql
    """For first purchases, the baskets that the same customers had before the needed ones."""
    cutoffs: Sql
    """With `within`, each segment's last start that is old enough."""


class AffectedBaskets:
    def __init__(self, transition: Transition, within: Sql | None, *, first_time: bool):
        store, before, after, self._max_size = transition
        self._store, engine, every = store, store.engine, store.fragments
        touched = store.touched(before, after).fragments
        changed = seeds = engine.make("changed", rows_of(touched, columns="tid, customer, ts"))
        old = new = moved = NULL
        is_recent = TRUE
        if within:
            old, new = (self._cutoffs(snapshot, within) for snapshot in (before, after))
            moved = _sql("moved_cutoffs", old=old, new=new)
            seeds = engine.make(
                "changed", _sql("with_moved", fragments=every, changed=changed, moved=moved)
            )
            if not first_time:
                is_recent = Sql(_sql("is_recent", changed=seeds, within=within))
        theirs = _sql("of_customers", fragments=every, changed=seeds, is_recent=is_recent)
        current = self._baskets(after, theirs)
        timeline = _sql(
            "timeline", after=current, before=self._baskets(before, touched), changed=changed
        )
        needed = _sql(
            "affected_within" if within else "affected_next",
            timeline=timeline,
            order=store.dictionary.details.order,
            within=within,
            first_time=first_time,
            old=old,
            new=new,
            moved=moved,
        )
        self._needed = engine.make("needed", needed)
        fragments = engine.make("fragments", _sql("needed", fragments=every, needed=self._needed))
        earlier = _sql("earlier", baskets=current, needed=self._needed)
        self.sides = [
            WeightedSnapshot(
                weight,
                _sql("among", baskets=self._baskets(snapshot, fragments), chosen=self._needed),
                earlier,
                cutoffs,
            )
            for weight, snapshot, cutoffs in ((-1, before, old), (1, after, new))
        ]

    def among(self, baskets: Sql) -> Statement:
        """The affected ones among some baskets."""
        return _sql("among", baskets=baskets, chosen=rows_of(self._needed, "is_affected"))

    def _baskets(self, snapshot: Snapshot, fragments: Sql | None = None) -> Sql:
        return self._store.baskets(self._store.at(snapshot, fragments), self._max_size)

    def _cutoffs(self, snapshot: Snapshot, within: Sql) -> Sql:
        found = sql("queries/next_baskets:cutoffs", baskets=self._baskets(snapshot), within=within)
        return self._store.engine.make("cutoffs", found)


def _sql(statement: str, **slots: Sql | int | None) -> Statement:
    return sql(f"queries/next_changes:{statement}", **slots)
