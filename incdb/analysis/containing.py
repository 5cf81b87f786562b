"""`containing`: the baskets that have all the items of an itemset or a rule."""

from incdb.analysis import reading
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, name
from incdb.mining import notes
from incdb.queries.summary import Summary
from incdb.sources.dataset import Dataset
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import LeftOut

_sql = SqlFile("analysis/containing")


def containing(
    engine: Engine, warehouse: Warehouse, dataset: Dataset, items: object
) -> tuple[Table, Summary]:
    with dataset.source.open(warehouse, engine) as opened:
        types = opened.types()
        lines = opened.bring_all(types)
        remarks = notes.texts(notes.on_left_out(LeftOut(engine.shards.size(lines, "tid IS NULL"))))
        items = reading.listed(items)
        wanted = reading.given_items(engine, items, types.item)
        whole = _sql(
            "baskets", lines=lines, wanted=wanted, size=wanted.size, max_size=dataset.max_size
        )
        found = engine.held("found", engine.shards.gather(whole))
        info = dataset.read_info(warehouse, engine, types.item) if dataset.label else None
        if dataset.label and not found.size:
            labelled = _sql("labelled_items", info=info, label=name(dataset.label))
            remarks += reading.on_labels(engine, items, labelled)
        summary = Summary(_count_baskets(engine, lines, dataset.max_size), 1, remarks)
    return engine.make("baskets", _result_rows(found, dataset, info)), summary


def _result_rows(baskets: Sql, dataset: Dataset, info: Sql | None) -> Statement:
    source, labels = dataset.source, None
    if dataset.label:
        labels = _sql("labels", baskets=baskets, info=info, label=name(dataset.label))
    return _sql(
        "rows",
        baskets=baskets,
        tid=reading.tid_columns(source),
        time=name(source.time) if source.time else None,
        has_dates=source.has_dates,
        has_order=bool(source.time) and not source.has_dates,
        labels=labels,
    )


def _count_baskets(engine: Engine, lines: Sql, max_size: int | None) -> int:
    return engine.shards.size(_sql("ids", lines=lines, max_size=max_size))
