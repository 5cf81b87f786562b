"""`why` for one pair of possible substitutes."""

from incdb.engine.sql import name, sql
from incdb.errors import UsageError
from incdb.queries.inquiry import Inquiry, ratio
from incdb.queries.options import to_float
from incdb.queries.substitutes.spec import Substitutes
from incdb.queries.tallies import one_row
from incdb.queries.verdict import shown


def explain(inquiry: Inquiry[Substitutes]) -> None:
    scope, spec, ids = inquiry.scope, inquiry.scope.question, inquiry.all_ids
    if len(ids) != 2:
        raise UsageError("For substitutes, why takes a list of two items.")
    total, count = inquiry.count([], ids)
    expected = one_row.expected(inquiry, ids[:1], ids[1:])
    lift, most = count / expected if expected else None, to_float(spec.max_lift)
    inquiry.figures.update(count=count, support=ratio(count, total), expected=expected, lift=lift)
    slots = {"given": inquiry.given, "info": scope.info, "attribute": name(spec.within)}
    if not scope.engine.value(sql("queries/why:share_attribute", **slots)):
        inquiry.reasons["within"] = f"the items do not have the same {spec.within}"
    inquiry.check_minimum("expected", expected)
    if most * expected * (1 + 1e-12) < count:
        inquiry.reasons["max_lift"] = f"its lift is {shown(lift)}, above {most:g}"
    inquiry.check_where()
