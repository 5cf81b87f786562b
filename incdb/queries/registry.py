"""The list of all kinds of query. The command line, `views.toml` and stored views read it."""

from collections.abc import Collection

from incdb.errors import UsageError
from incdb.queries.itemsets.spec import Itemsets
from incdb.queries.next_rules.spec import NextRules
from incdb.queries.related.spec import Related
from incdb.queries.rules.spec import Rules
from incdb.queries.sequences.spec import Sequences
from incdb.queries.spec import Spec
from incdb.queries.substitutes.spec import Substitutes
from incdb.wording import alternatives

SPECS: dict[str, type[Spec]] = {
    spec.query: spec for spec in (Itemsets, Rules, Related, Substitutes, NextRules, Sequences)
}
DEFAULT = Itemsets.query
"""The kind of a query whose options imply none."""
FOR_EVALUATION = Related.query
"""The same, where suggestions are evaluated."""
FOR_TRENDS = Itemsets
"""The kind whose options the command `trends` takes."""


def find(query: object) -> type[Spec]:
    if not (isinstance(query, str) and query in SPECS):
        message = f"There is no query {query!r}.{alternatives(str(query), SPECS)}"
        raise UsageError(message, argument="query", value=query)
    return SPECS[query]


def infer(given: Collection[str], default: str = DEFAULT) -> type[Spec]:
    """The kind of query that the `given` options imply, where the user named none."""
    implied = (spec for spec in SPECS.values() if set(spec.implied_by) & set(given))
    return next(implied, SPECS[default])
