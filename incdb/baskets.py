"""Baskets to ask questions of."""

from collections.abc import Mapping

from incdb import cfq
from incdb.errors import UsageError
from incdb.mining import scope
from incdb.mining.question import Question, share, whole
from incdb.query import Query
from incdb.session import Session
from incdb.sources.describe import Described


class Baskets:
    """Made by `Database.baskets`, which checks the names and types but reads no baskets."""

    def __init__(self, session: Session, described: Described):
        self._session, self._described, self._dataset = session, described, described.dataset

    def itemsets(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
    ) -> Query:
        """The itemsets that are in a share (or a number) of the baskets and satisfy `where`."""
        return self._query(min_support, min_count, None, where, params)

    def rules(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        min_confidence: float,
        where: str | None = None,
        params: Mapping[str, object] | None = None,
    ) -> Query:
        """The rules `lhs => rhs` that reach both thresholds and satisfy `where`."""
        confidence = share(min_confidence, "min_confidence", zero=True)
        if confidence is None:
            raise UsageError("Rules need min_confidence, a number from 0 to 1.")
        return self._query(min_support, min_count, confidence, where, params)

    def _query(
        self,
        min_support: float | None,
        min_count: int | None,
        confidence: str | None,
        where: str | None,
        params: Mapping[str, object] | None,
    ) -> Query:
        if params is not None and not isinstance(params, Mapping):
            raise UsageError(f"params must map names to values, not be a {type(params).__name__}.")
        support, count = share(min_support, "min_support"), whole(min_count, "min_count")
        question = Question(support, count, confidence, where, cfq.dump_params(params))
        scope.parse(
            question, self._described.item_type, self._described.attributes
        )  # to fail now, not when it is run
        return Query(self._session, self._dataset, question)
