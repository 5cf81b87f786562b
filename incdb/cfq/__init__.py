"""The constraint language of `where`, after the papers' constrained frequent set queries (CFQs).

A constraint goes through these stages, none of which reads any data. `tokens` and `grammar` parse
its text. `checker` resolves its names and checks its types, giving a `tree`. `facts` and `compile`
translate that tree to SQL. `implied`, `requirements` and `pushdown` derive the conditions that a
miner can apply while it searches.
"""

from incdb.cfq.attributes import attribute_column
from incdb.cfq.compile import Condition
from incdb.cfq.constraint import IS_NEXT, Constraint, is_item_filter, parse
from incdb.cfq.params import dump_params, load_params
from incdb.cfq.pushdown import Bounds, Pushdown, Step, push_down
from incdb.cfq.terms import ListedValues
from incdb.cfq.tree import Side

__all__ = [
    "IS_NEXT",
    "Bounds",
    "Condition",
    "Constraint",
    "ListedValues",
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
