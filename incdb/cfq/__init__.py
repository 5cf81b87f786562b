"""The constraint language: text -> checked tree -> what to push down. It touches no data."""

from incdb.cfq.attributes import attribute_column
from incdb.cfq.compile import Condition
from incdb.cfq.constraint import IS_NEXT, Constraint, is_item_filter, parse
from incdb.cfq.params import dump_params, load_params
from incdb.cfq.pushdown import Bounds, Pushdown, Step, push_down
from incdb.cfq.terms import Mention
from incdb.cfq.tree import Side

__all__ = [
    "IS_NEXT",
    "Bounds",
    "Condition",
    "Constraint",
    "Mention",
    "Pushdown",
    "Side",
    "Step",
    "attribute_column",
    "dump_params",
    "is_item_filter",
    "load_params",
    "parse",
    "push_down",
]
