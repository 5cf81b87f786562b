"""Puts the names of incdb's arguments into words, for readers who do not write the queries."""

import re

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
    "NULL tid": "missing basket id",
    "NULL time": "missing time",
    "satisfies where": "satisfies the constraint",
    "shorter within": "shorter time limit",
}
_SHARES = {"min_support", "max_support", "min_confidence"}
_QUOTED_OR_NAME = re.compile(rf"(?<!\w)'[^']*'|\b({'|'.join(_WORDS)})\b(?:=(\d+(?:\.\d+)?))?")


def in_words(note: str) -> str:
    """For example, "min_confidence=0.25" becomes "a minimum confidence of 25%".

    Quoted text is the user's own, and stays as it is.
    """
    return _QUOTED_OR_NAME.sub(_replacement, note)


def _replacement(match: re.Match[str]) -> str:
    name, number = match.groups()
    if name is None:
        return match[0]
    if number is None:
        return _WORDS[name]
    value = f"{100 * float(number):g}%" if name in _SHARES else number
    return f"a {_WORDS[name].removeprefix('a ')} of {value}"
