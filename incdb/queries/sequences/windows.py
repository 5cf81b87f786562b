"""Slots under `within` alone, if customers repeat their items and few baskets fit in that time.

Each bit stands for a basket in which a sequence might finish, and looks back from there. An
anchor's *window* has a column `slot_d` for each distance d, in which the bit says that the next
item may be d baskets earlier. This handles all the occurrences in 63 baskets at once, where
`DeadlineSlots` has a row for each. Counting reads only the distance 0, so whole windows are made
only for the anchors that precede a new step.
"""

from functools import cached_property

from incdb.engine.engine import Table
from incdb.engine.slicing import streamed
from incdb.engine.sql import Slot, Sql, Statement, join, sql
from incdb.queries.sequences.slots import ALL_BITS, Level, Slots


class WindowSlots(Slots):
    serves_any_descendant = False

    def derive(self, anchors: Sql, parents: Level | None, *, is_last: bool) -> Level:
        ends = [f"(slot_{d} & back_{d})" if parents else f"back_{d}" for d in self._distances]
        # A new step may be at any distance that is less than that of an end.
        nearer = [" | ".join(["0::BIGINT", *ends[:d:-1]]) for d in self._distances]

        def windows(slots: list[str], *, is_new_step: bool, for_counting: bool) -> Statement:
            return self._sql(
                "windows" if parents else "first_windows",
                anchors=self._sql("chosen", anchors=anchors, kind=is_new_step, all=for_counting),
                parents=parents.tables[1] if parents else None,
                shifted=self._shifted,
                slots=join(f"{slot} AS slot_{d}" for d, slot in enumerate(slots)),
            )

        same_step = self._sql("chosen", anchors=anchors, kind=False, all=True)
        nearest = self._sql(
            "nearest_slots",
            new_step=windows(nearer[:1], is_new_step=True, for_counting=True),
            same_step=self._ends(same_step, parents),
            is_first=not parents,
        )
        tables = [self._engine.make("slots", nearest)]
        if not is_last:
            new_step = windows(nearer, is_new_step=True, for_counting=False)
            same_step = windows(ends, is_new_step=False, for_counting=False)
            tables.append(self._engine.gather("windows", [new_step, same_step]))
        return Level(tables[0], tables)

    @property
    def _distances(self) -> range:
        return range((self._batch.span or 0) + 1)

    @cached_property
    def _shifted(self) -> Table:
        select = self._sql(
            "shifted_bits",
            item_bits=self._item_bits,
            starts=self._starts,
            reaches=join(self._sql("reach", d=d) for d in self._distances),
            shifts=join(self._sql("shift", d=d) for d in self._distances),
            span=self._distances[-1],
        )
        return self._engine.make("shifted_bits", select)

    def _sql(self, statement: str, **slots: Slot) -> Statement:
        return sql(
            f"queries/sequences/windows:{statement}",
            **slots,
            streamed=streamed(),
            all_bits=ALL_BITS,
            item_ids=self._bitmaps.item_ids,
        )
