"""What the columns that several kinds of answer share mean to a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from duckdb.sqltypes import DuckDBPyType

from incdb.presentation import Term

SEGMENT = Term("segment", "each is counted on its own")

_PARTS = {"before": "before", "after": "after", "rest": "in the rest", "group": "in the group"}
"""The suffixes of the columns of a comparison or a contrast, and their meanings."""

_TERMS = {
    "lhs": Term("items", "the left side", "baskets with"),
    "rhs": Term("items", "the right side", "also have"),
    "itemset": Term("items", "in the same basket", "items"),
    "count": Term("count", "baskets with both sides"),
    "support": Term("share", "share of all baskets"),
    "confidence": Term("share", "how often the left comes with the right"),
    "lift": Term("ratio", "times as often as by chance"),
    "lhs_count": Term("count", "baskets with the left side", "left count"),
    "rhs_count": Term("count", "baskets with the right side", "right count"),
    "customers": Term("count", "different customers behind the count"),
    "value": Term("money", "what these items came to, in those baskets"),
    "expected": Term("amount", "baskets that chance would give"),
    "launch": Term("time", "first day on which all the items had been sold"),
    "baskets": Term("count", "all baskets since the launch"),
    "antecedent support": Term("share", "share of baskets with the left side"),
    "consequent support": Term("share", "share of baskets with the right side"),
    "representativity": Term("ratio", "share of baskets with no value missing"),
    "leverage": Term("ratio", "support, less that by chance"),
    "conviction": Term("ratio", "times as often as chance would break the rule"),
    "zhangs_metric": Term("ratio", "from −1, apart, to 1, together"),
    "jaccard": Term("ratio", "baskets with both, over those with either"),
    "certainty": Term("ratio", "how far confidence is from chance towards 100%"),
    "kulczynski": Term("ratio", "mean confidence of both directions"),
    "odds_ratio": Term("ratio", "odds of the right with the left, over those without"),
    "chi_squared": Term("ratio", "distance from chance"),
    "p_value": Term("p", "chance of so many by luck"),
    "p_adjusted": Term("p", "p value, allowing for the number of rules"),
    "q_value": Term("p", "share of false alarms among rows this sure"),
    "change": Term("class", "entered or left the answer"),
}
_IN_SEGMENTS = {"support": Term("share", "share of its segment's baskets")}
_SINCE_LAUNCH = {"support": Term("share", "share of the baskets since the launch")}
_ADJUSTED = {
    "lift": Term("ratio", "times as often as in similar baskets"),
    "plain_lift": Term("ratio", "lift against all baskets"),
    "p_value": Term("p", "chance of so many by luck, in similar baskets"),
    "expected": Term("amount", "count that similar baskets would give"),
}


def of_columns(
    types: Mapping[str, DuckDBPyType], own: Mapping[str, Term], by: Sequence[str]
) -> dict[str, Term]:
    """A term for each column, given the answer's `own` terms and its segment columns."""
    known = dict(_TERMS)
    if by:
        known |= _IN_SEGMENTS
    if "launch" in types and "launch" not in by:
        known |= _SINCE_LAUNCH
    known |= own
    if "plain_lift" in types:
        known |= _ADJUSTED
    for measure, term in list(known.items()):
        for suffix, words in _PARTS.items():
            known[f"{measure}_{suffix}"] = replace(term, meaning=f"{term.meaning}, {words}")
    known |= dict.fromkeys(by, SEGMENT)
    return {column: known.get(column) or _from_type(types[column]) for column in types}


def _from_type(sql_type: DuckDBPyType) -> Term:
    styles = {"list": "items", "double": "ratio", "integer": "count", "bigint": "count"}
    return Term(styles.get(sql_type.id, "text"), "")
