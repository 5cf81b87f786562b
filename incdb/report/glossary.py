"""Puts the names of incdb's arguments into words, for readers who do not write the queries."""

from incdb.messages import Mention, spelled

_WORDS = {
    "min_support": "minimum support",
    "min_confidence": "minimum confidence",
    "min_count": "minimum count",
    "min_customers": "minimum number of customers",
    "min_expected": "minimum expected count",
    "min_lift": "minimum lift",
    "min_steps": "minimum number of steps",
    "max_support": "maximum support",
    "max_lift": "maximum lift",
    "max_steps": "maximum number of steps",
    "max_gap": "maximum gap between steps",
    "max_size": "a limit on the size of baskets",
    "item_info": "the product list",
    "row_filter": "the filter on lines",
    "p_value": "the p value",
    "q_value": "q value",
    "fdr": "the share of false alarms allowed",
    "lhs": "the left side",
    "rhs": "the right side",
    "NULL_TID": "missing basket id",
    "NULL_TIME": "missing time",
    "where": "the constraint",
    "within": "time limit",
}
_SHARES = {"min_support", "max_support", "min_confidence"}


def in_words(note: str) -> str:
    """For example, "min_confidence=0.25" becomes "a minimum confidence of 25%"."""
    return spelled(note, _in_words)


def _in_words(mention: Mention) -> str:
    name, value = mention.name, mention.value
    if name not in _WORDS or not isinstance(value, str):
        return _WORDS.get(name, str(mention))
    number = f"{100 * float(value):g}%" if name in _SHARES else value
    return f"a {_WORDS[name].removeprefix('a ')} of {number}"
