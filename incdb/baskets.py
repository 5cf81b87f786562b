"""Baskets to ask questions of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from incdb import cfq
from incdb.errors import UsageError
from incdb.mining import scope
from incdb.mining.question import Question, share, whole
from incdb.query import Query
from incdb.session import Session
from incdb.sources import item_info as infos
from incdb.sources import row_filter as filters
from incdb.sources.dataset import Dataset
from incdb.sources.item_info import ItemInfo
from incdb.sources.source import Source


class Baskets:
    """Made by `Database.baskets`, which checks the names and types but reads no baskets."""

    def __init__(
        self,
        session: Session,
        source: object,
        *,
        tid: str | Sequence[str] | None,
        item: str,
        time: str | None,
        item_info: object,
        item_key: str | None,
        row_filter: str | None,
        max_size: int | None,
    ):
        tids = () if tid is None else tuple(tid) if isinstance(tid, list | tuple) else (tid,)
        for column in (*tids, item, *(c for c in (time, item_key) if c is not None)):
            if not isinstance(column, str):
                raise UsageError(f"Columns are given by their names, as text; not {column!r}.")
        if item_key is not None and item_info is None:
            raise UsageError("item_key names a column of item_info, so give item_info too.")
        self._session, warehouse = session, session.warehouse
        with session.reading() as state:
            engine = state.engine
            described = Source(warehouse.locate(source, engine), tids, item, time)
            described, self._item_type = _checked(session, described, row_filter)
            info = None
            if item_info is not None:
                info = ItemInfo(warehouse.locate(item_info, engine), item_key or item)
            self._dataset = Dataset(described, info, whole(max_size, "max_size"))
            table = self._dataset.read_info(warehouse, engine, self._item_type)
            self._attributes = infos.attributes(engine, table)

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
        scope.parse(question, self._item_type, self._attributes)  # to fail now, not when it is run
        return Query(self._session, self._dataset, question)


def _checked(session: Session, source: Source, row_filter: str | None) -> tuple[Source, str]:
    """The source with its `row_filter`, and its items' type."""
    engine = session.engine
    if row_filter is not None and row_filter != "":
        filters.check(row_filter)
        with source.open(session.warehouse, engine) as lines:
            is_stable = filters.is_stable(row_filter, lines.rows.columns, engine)
        source = replace(source, row_filter=row_filter, is_stable=is_stable)
    with source.open(session.warehouse, engine) as lines:
        types = lines.types()
        lines.rows.reader.columns(lines.select(types))
    return source, types.item
