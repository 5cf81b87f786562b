"""Finding the baskets that a refresh of `next_rules` must derive again.

A derived basket can differ only if its own basket has changed, if one that follows it has, or if it
has become old enough for `within`. For first purchases, it can also differ if an earlier one has.
These baskets are *affected*. They and the baskets that follow them are *needed*.
"""

from incdb.engine.sql import Sql, SqlFile, Statement, sql
from incdb.storage.baskets import Snapshot
from incdb.storage.derivation import Transition

_sql = SqlFile("queries/next_changes")


class AffectedBaskets:
    def __init__(
        self, transition: Transition, derived: Sql, within: Sql | None, *, first_time: bool
    ):
        """`derived` has the derived baskets from before the transition."""
        store, before, after, self._max_size = transition.stored
        self._store, engine, every = store, store.engine, store.fragments
        touched = store.touched(before, after).fragments
        sides = {"before": self._baskets(before, touched), "after": self._baskets(after, touched)}
        changed = engine.make("changed", _sql("changed", **sides))
        self.cutoffs = moved = None
        """With `within`, each segment's last start that is now old enough."""
        if within:
            old, self.cutoffs = (self._cutoffs(snapshot, within) for snapshot in (before, after))
            moved = _sql("moved_cutoffs", old=old, new=self.cutoffs)
        slots = {"fragments": every, "changed": changed, "moved": moved, "within": within}
        nearby = _sql("near_within" if within else "near_next", **slots, derived=derived)
        fragments = engine.make("fragments", _sql("nearby", **slots, nearby=nearby))
        current = self._baskets(after, fragments)
        needed = _sql(
            "affected_within" if within else "affected_next",
            timeline=_sql("timeline", baskets=current, changed=changed),
            order=store.dictionary.details.order,
            first_time=first_time,
            **slots,
        )
        self._needed = engine.make("needed", needed)
        self.needed = _sql("needed", baskets=current, needed=self._needed)
        """The needed baskets, as they are now."""
        self.bought_earlier = _sql("bought_earlier", derived=derived, needed=self._needed)
        """The items that their customers bought before those."""

    def among(self, baskets: Sql) -> Statement:
        """The affected ones among some baskets."""
        return _sql("affected", baskets=baskets, needed=self._needed)

    def delete_from(self, baskets: Sql) -> None:
        self._store.engine.run(_sql("delete_affected", baskets=baskets, needed=self._needed))

    def _baskets(self, snapshot: Snapshot, fragments: Sql | None = None) -> Sql:
        return self._store.baskets(self._store.at(snapshot, fragments), self._max_size)

    def _cutoffs(self, snapshot: Snapshot, within: Sql) -> Sql:
        found = sql("queries/next_baskets:cutoffs", baskets=self._baskets(snapshot), within=within)
        return self._store.engine.make("cutoffs", found)
